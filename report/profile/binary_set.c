#include "report/profile/binary_set.h"

#include "common/base/parallel.h"

#include "report/profile/demangle.h"

void binary_set_free(struct binary_set *set)
{
	vector_each(opened, &set->opened) {
		debug_info_destroy(opened->debug_info);
		binary_destroy(opened->binary);
	}
	vector_free(&set->opened);
}

/* Takes `file`. */
static struct elf_file *if_recorded(const struct catalog_binary *recorded, struct elf_file *file)
{
	if (file && elf_file_has_identity(file, recorded->key.build_id))
		return file;
	elf_file_destroy(file);
	return NULL;
}

static struct elf_file *find_file(const struct binary_set *set,
				  const struct catalog_binary *recorded)
{
	const char *roots[] = { set->symfs, "" };
	struct elf_file *file = NULL;

	if (recorded->kind == BINARY_VDSO)
		return if_recorded(recorded, binary_own_vdso());
	for (size_t i = 0; i < ARRAY_SIZE(roots) && recorded->kind == BINARY_FILE; i++) {
		vector_each(path, &recorded->paths) {
			AUTO_FREE char *full = must_format("%s%s", roots[i] ?: "", *path);

			if (roots[i] && !file)
				file = if_recorded(recorded, elf_file_open(full, ELF_MAPPED));
		}
	}
	return file;
}

static struct opened_binary *open_binary(struct binary_set *set, uint32_t id)
{
	while (set->opened.count <= id)
		vector_push(&set->opened, { 0 });
	struct opened_binary *opened = &set->opened.at[id];
	const struct catalog_binary *recorded = &set->catalog->binaries.at[id];

	if (!opened->binary) {
		opened->binary = binary_create(recorded->kind, recorded->paths.at[0],
					       recorded->key.build_id, find_file(set, recorded));
		opened->binary->access = ELF_MAPPED;
		opened->binary->root = set->symfs ? must_strdup(set->symfs) : NULL;
	}
	return opened;
}

struct binary *binary_set_get(struct binary_set *set, uint32_t id)
{
	return open_binary(set, id)->binary;
}

void binary_set_name_functions(struct binary_set *set, struct catalog *catalog)
{
	vector_each(function, &catalog->functions) {
		if (*function->key.name || !function->key.start)
			continue;
		struct binary *binary = binary_set_get(set, function->key.binary);
		const struct symbol *symbol =
			binary_debug_file(binary) ? binary_function_at(binary, function->key.start)
						  : NULL;

		if (symbol && *symbol->name) {
			AUTO_FREE char *name = demangle(symbol->name);

			function->shown = catalog_printable(catalog, name);
		}
	}
}

struct debug_info *binary_set_debug_info(struct binary_set *set, uint32_t id)
{
	struct opened_binary *opened = open_binary(set, id);

	if (!opened->debug_info_sought)
		opened->debug_info = debug_info_open(opened->binary, id);
	opened->debug_info_sought = true;
	return opened->debug_info;
}

struct reading_ahead {
	struct binary_set *set;
	const u32_vector *ids;
};

static void read_one_ahead(void *context, size_t index)
{
	const struct reading_ahead *ahead = context;
	struct debug_info *info = binary_set_debug_info(ahead->set, ahead->ids->at[index]);

	if (info)
		debug_info_index(info);
}

void binary_set_read_ahead(struct binary_set *set, const u32_vector *ids)
{
	/* After this the set itself stays as it is, and each thread has a binary to itself. */
	vector_each(id, ids)
		open_binary(set, *id);
	parallel_for(ids->count, read_one_ahead, &(struct reading_ahead){ set, ids });
}
