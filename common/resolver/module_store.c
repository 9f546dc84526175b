#include "common/resolver/module_store.h"

#include <xxhash.h>

#include "common/base/text.h"

#define DELETED " (deleted)"

struct module *module_store_keep(struct module_store *store, struct binary *binary)
{
	return *vector_push(&store->permanent, module_create(binary));
}

struct module *module_store_add(struct module_store *store, struct binary *binary)
{
	return *vector_push(&store->files, module_create(binary));
}

void module_store_init(struct module_store *store, struct binary_source source)
{
	*store = (struct module_store){ .source = source };
	store->unknown =
		module_store_keep(store, binary_create(BINARY_UNKNOWN, "[unknown]", "", NULL));
	store->anonymous =
		module_store_keep(store, binary_create(BINARY_ANONYMOUS, "[anon]", "", NULL));
}

void module_store_free(struct module_store *store)
{
	vector_each(module, &store->files)
		module_destroy(*module);
	vector_each(module, &store->permanent)
		module_destroy(*module);
	vector_free(&store->files);
	vector_free(&store->permanent);
	key_table_free(&store->current);
}

bool mapping_is_file(const char *path)
{
	return path[0] == '/' && strcmp(path, "//anon") && !text_starts_with(path, "/dev/zero") &&
	       !text_starts_with(path, "/anon_hugepage") && !text_starts_with(path, "/SYSV");
}

size_t mapping_path_length(const struct mapping_record *record)
{
	return strlen(record->path) - (text_ends_with(record->path, DELETED) ? strlen(DELETED) : 0);
}

struct file_key mapping_file_key(const struct mapping_record *record)
{
	/* 32-bit processes have another vDSO. */
	uint64_t number =
		strcmp(record->path, "[vdso]") ? record->inode : record->start > UINT32_MAX;

	return (struct file_key){
		XXH3_64bits_withSeed(record->path, mapping_path_length(record), record->device),
		XXH3_64bits_withSeed(record->build_id, strlen(record->build_id), number)
	};
}

static struct module *find_or_open(struct module_store *store, const struct mapping_record *record,
				   enum binary_kind kind)
{
	struct stored_module *stored = key_table_get(&store->current, mapping_file_key(record));
	const struct elf_file *file = stored->module ? stored->module->binary->file : NULL;
	bool is_current = file && elf_file_is_unchanged(file);

	/* Without a build-id, a file that is rewritten in place keeps its key. */
	if (is_current && (!record->inode || record->time >= stored->valid_from))
		return stored->module;
	AUTO_FREE char *path = must_strndup(record->path, mapping_path_length(record));
	AUTO(binary_destroy_at)
	struct binary *binary = store->source.open(store->source.context, record, kind, path);

	if (is_current && !binary->file)
		return module_store_add(store, TAKE(binary));
	if (!is_current && (!stored->module || file || binary->file))
		stored->module = module_store_add(store, TAKE(binary));
	stored->valid_from = record->time;
	return stored->module;
}

struct module *module_store_get(struct module_store *store, const struct mapping_record *record)
{
	bool is_vdso = !strcmp(record->path, "[vdso]");

	if (!is_vdso && !mapping_is_file(record->path))
		return store->anonymous;
	struct module *module = find_or_open(store, record, is_vdso ? BINARY_VDSO : BINARY_FILE);

	module->in_use = true;
	/* Some JIT compilers write their code to a memfd or a shared file, to map it twice. */
	if (module->unread && !*record->build_id &&
	    (record->is_shared || text_starts_with(record->path, "/memfd:")))
		return store->anonymous;
	return module;
}

void module_store_sweep(struct module_store *store)
{
	size_t kept = 0;

	key_table_retain(stored, &store->current, stored->module->in_use);
	vector_each(module, &store->files) {
		if (!(*module)->in_use) {
			module_destroy(*module);
			continue;
		}
		(*module)->in_use = false;
		module_grow_older(*module);
		store->files.at[kept++] = *module;
	}
	store->files.count = kept;
	vector_each(module, &store->permanent)
		module_grow_older(*module);
}
