#include "report/binaries/binary_set.h"

#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/binary/binary_search.h"
#include "common/binary/debug_file.h"
#include "common/binary/kernel/code_marks.h"
#include "common/binary/kernel/vmlinux.h"

/* Marks an id as the index of a code_copy. */
#define COPY_ID (UINT32_C(1) << 31)
/* Marks a type's origin as an id in the catalog of a set that may lend it. */
#define LENDERS_ID (UINT32_C(1) << 30)

void binary_set_free(struct binary_set *set)
{
	vector_each(opened, &set->opened) {
		debug_info_destroy(opened->debug_info);
		binary_destroy(opened->binary);
		string_vector_free(&opened->problems);
	}
	vector_free(&set->opened);
	code_copies_free(&set->copies);
}

static struct elf_file *find_file(const struct binary_set *set,
				  const struct catalog_binary *recorded)
{
	struct elf_file *file = NULL;

	vector_each(path, &recorded->paths)
		file = file
			       ?: binary_search(set->search.symfs, recorded->kind, *path,
						recorded->key.build_id);
	if (!file && recorded->kind == BINARY_FILE)
		file = debuginfod_fetch(set->search.servers, WANT_BINARY, recorded->key.build_id,
					recorded->key.name);
	return file;
}

static struct elf_file *find_vmlinux(const struct binary_set *set, const char *build_id)
{
	struct vmlinux_search search = { .build_id = build_id,
					 .path = set->search.vmlinux,
					 .root = set->search.symfs,
					 .access = ELF_MAPPED };
	struct elf_file *file = vmlinux_find(search);

	vector_each(recording, &set->profile->recordings) {
		search.path = property_find(&recording->properties, PROPERTY_KERNEL_CODE);
		search.release = property_find(&recording->properties, "kernel");
		if (search.path && !strcmp(search.path, "/proc/kcore"))
			search.path = NULL;
		file = file ?: vmlinux_find(search);
	}
	return file
		       ?: vmlinux_if_usable(debuginfod_fetch(set->search.servers, WANT_DEBUG_FILE,
							     build_id, "vmlinux"));
}

/*
 * A binary that ran in a chroot has two paths, such as /bin/a and /srv/jail/bin/a. Its debug file
 * is then under /srv/jail too.
 */
static void adopt_root(struct binary *binary, const struct catalog_binary *recorded)
{
	const char *found = binary->file ? binary->file->path : "";

	vector_each(path, &recorded->paths) {
		if (binary->root || !text_ends_with(found, *path) || !strcmp(found, *path))
			continue;
		binary->root = must_strndup(found, strlen(found) - strlen(*path));
		free(binary->path);
		binary->path = must_strdup(*path);
	}
}

static struct binary *make_binary(const struct binary_set *set,
				  const struct catalog_binary *recorded)
{
	const char *build_id = recorded->key.build_id;
	struct elf_file *vmlinux = recorded->kind == BINARY_KERNEL && set->profile
					   ? find_vmlinux(set, build_id)
					   : NULL;
	struct binary *binary = vmlinux ? vmlinux_binary(vmlinux, build_id)
					: binary_create(recorded->kind, recorded->paths.at[0],
							build_id, find_file(set, recorded));

	binary->access = ELF_MAPPED;
	binary->root = set->search.symfs ? must_strdup(set->search.symfs) : NULL;
	adopt_root(binary, recorded);
	/* A module's debug file has addresses that only its loader could make sense of. */
	binary->debug_file_sought = binary_is_kernel(recorded->kind);
	return binary;
}

/* NO_ID unless `to` has that very file too. */
static uint32_t id_in(const struct catalog *to, const struct catalog_binary *binary)
{
	if (binary->kind != BINARY_FILE || !*binary->key.build_id)
		return NO_ID;
	const struct catalog_binary *same = key_table_find(
		&to->binaries, { string_table_find(&to->strings, binary->key.name),
				 string_table_find(&to->strings, binary->key.build_id), 0 });

	return same && same->kind == BINARY_FILE ? same - to->binaries.at : NO_ID;
}

static struct opened_binary *open_binary(struct binary_set *set, uint32_t id)
{
	while (set->opened.count <= id)
		vector_push(&set->opened, { .lender_id = NO_ID });
	struct opened_binary *opened = &set->opened.at[id];
	const struct catalog_binary *recorded = &set->catalog->binaries.at[id];
	GElf_Shdr header;

	if (opened->binary)
		return opened;
	if (set->lender && opened->lender_id == NO_ID)
		opened->lender_id = id_in(set->lender->catalog, recorded);
	struct opened_binary *lent = !set->lender || opened->lender_id == NO_ID
					     ? NULL
					     : open_binary(set->lender, opened->lender_id);

	if (lent && lent->binary->file)
		return lent;
	opened->binary = make_binary(set, recorded);
	opened->origin = set->lender || recorded->kind != BINARY_FILE ? id : LENDERS_ID | id;
	opened->has_dwarf = opened->binary->file &&
			    elf_file_section(opened->binary->file, ".debug_info", &header);
	return opened;
}

uint32_t binary_set_id_of_type(const struct binary_set *set, const struct type *type)
{
	uint32_t id = type->origin & ~LENDERS_ID;

	return set->lender && type->origin & LENDERS_ID
		       ? id_in(set->catalog, &set->lender->catalog->binaries.at[id])
		       : id;
}

/* A copy has the code that really ran, so only better types are a reason to prefer a vmlinux. */
static bool prefers_vmlinux(struct binary_set *set, uint32_t id, uint32_t copy)
{
	const struct opened_binary *opened = open_binary(set, id);

	return copy == NO_ID || opened->has_dwarf ||
	       (opened->binary->file && !binary_set_debug_info(set, COPY_ID | copy));
}

struct code_place binary_set_locate(struct binary_set *set, uint32_t id, uint64_t address)
{
	enum binary_kind kind = set->catalog->binaries.at[id].kind;

	if ((!binary_is_kernel(kind) && kind != BINARY_ANONYMOUS) || !set->profile)
		return (struct code_place){ id, address, 0 };
	code_copies_update(&set->copies, set->profile);
	uint32_t copy = code_copies_find(&set->copies, id, address);

	id = prefers_vmlinux(set, id, copy) ? id : COPY_ID | copy;
	uint64_t origin = binary_set_get(set, id)->origin;

	return (struct code_place){ id, address + origin, origin };
}

const struct jit_lines *binary_set_jit_lines(struct binary_set *set, uint32_t id)
{
	if (set->catalog->binaries.at[id].kind != BINARY_ANONYMOUS || !set->profile)
		return NULL;
	code_copies_update(&set->copies, set->profile);
	return code_copies_lines(&set->copies, id);
}

struct binary *binary_set_get(struct binary_set *set, uint32_t id)
{
	return id & COPY_ID ? set->copies.all.at[id & ~COPY_ID].binary
			    : open_binary(set, id)->binary;
}

struct elf_file *binary_set_debug_file(struct binary_set *set, uint32_t id)
{
	struct opened_binary *opened = open_binary(set, id);
	struct binary *binary = opened->binary;

	if (!opened->debug_file_sought && binary->kind == BINARY_FILE &&
	    !binary_debug_file(binary) && !opened->has_dwarf)
		binary->debug_file =
			debuginfod_fetch(set->search.servers, WANT_DEBUG_FILE, binary->build_id,
					 text_base_name(binary->path));
	opened->debug_file_sought = true;
	return binary->debug_file;
}

static struct debug_info *types_of_copy(struct code_copy *copy)
{
	if (!copy->debug_info_sought && binary_is_kernel(copy->binary->kind))
		copy->debug_info = running_kernel_types(copy->binary, copy->id);
	copy->debug_info_sought = true;
	return copy->debug_info;
}

static void note_stale_debug_file(struct opened_binary *opened)
{
	const struct binary *binary = opened->binary;
	AUTO_FREE char *stale =
		binary->file && !binary->debug_file ? debug_file_find_stale(binary->file) : NULL;

	if (stale)
		vector_push(&opened->problems,
			    must_format("was not read: %s is from another build", stale));
}

static struct debug_info *debug_info_for(struct binary_set *set, uint32_t id, enum debug_use use)
{
	if (id & COPY_ID)
		return types_of_copy(&set->copies.all.at[id & ~COPY_ID]);
	struct opened_binary *opened = open_binary(set, id);

	if (!opened->debug_info_sought) {
		binary_set_debug_file(set, id);
		opened->debug_info = debug_info_open(opened->binary, opened->origin, use,
						     set->search.servers, &opened->problems);
		if (!opened->debug_info && !opened->problems.count)
			note_stale_debug_file(opened);
		if (!opened->debug_info && opened->binary->is_unpatched)
			opened->debug_info = running_kernel_types(opened->binary, id);
	}
	opened->debug_info_sought = true;
	return opened->debug_info;
}

struct debug_info *binary_set_debug_info(struct binary_set *set, uint32_t id)
{
	return debug_info_for(set, id, DEBUG_FOR_ALL);
}

static void explain(const struct opened_binary *opened, const char *problem, string_vector *notes)
{
	if (problem)
		vector_push(notes,
			    must_format("the debug info of %s %s", opened->binary->path, problem));
}

void binary_set_explain_refusals(const struct binary_set *set, string_vector *notes)
{
	vector_each(opened, &set->opened) {
		vector_each(problem, &opened->problems)
			explain(opened, *problem, notes);
		explain(opened, opened->debug_info ? opened->debug_info->late_problem : NULL,
			notes);
	}
}

struct reading_ahead {
	struct binary_set *set;
	const u32_vector *ids;
	enum debug_use use;
};

static void read_one_ahead(void *context, size_t index)
{
	const struct reading_ahead *ahead = context;

	alloc_expect_megabytes();
	debug_info_for(ahead->set, ahead->ids->at[index], ahead->use);
	if (ahead->use == DEBUG_FOR_LINES)
		return;
	struct binary *binary = binary_set_get(ahead->set, ahead->ids->at[index]);

	binary_read_tables(binary);
	binary_marks(binary);
}

void binary_set_read_ahead(struct binary_set *set, const u32_vector *ids, enum debug_use use)
{
	/* After this the set itself stays as it is, and each thread has a binary to itself. */
	vector_each(id, ids)
		open_binary(set, *id);
	parallel_for(ids->count, read_one_ahead, &(struct reading_ahead){ set, ids, use });
}
