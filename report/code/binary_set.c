#include "report/code/binary_set.h"

#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/binary/binary_search.h"

void binary_set_free(struct binary_set *set)
{
	vector_each(opened, &set->opened) {
		debug_info_destroy(opened->debug_info);
		binary_destroy(opened->binary);
	}
	vector_free(&set->opened);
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
		opened->binary->root = set->search.symfs ? must_strdup(set->search.symfs) : NULL;
	}
	return opened;
}

struct binary *binary_set_get(struct binary_set *set, uint32_t id)
{
	return open_binary(set, id)->binary;
}

struct elf_file *binary_set_debug_file(struct binary_set *set, uint32_t id)
{
	struct opened_binary *opened = open_binary(set, id);
	struct binary *binary = opened->binary;
	GElf_Shdr header;

	if (!opened->debug_file_sought && binary->kind == BINARY_FILE &&
	    !binary_debug_file(binary) &&
	    !(binary->file && elf_file_section(binary->file, ".debug_info", &header)))
		binary->debug_file =
			debuginfod_fetch(set->search.servers, WANT_DEBUG_FILE, binary->build_id,
					 text_base_name(binary->path));
	opened->debug_file_sought = true;
	return binary->debug_file;
}

struct debug_info *binary_set_debug_info(struct binary_set *set, uint32_t id)
{
	struct opened_binary *opened = open_binary(set, id);

	if (!opened->debug_info_sought) {
		binary_set_debug_file(set, id);
		opened->debug_info = debug_info_open(opened->binary, id, set->search.servers);
	}
	opened->debug_info_sought = true;
	return opened->debug_info;
}

struct reading_ahead {
	struct binary_set *set;
	const u32_vector *ids;
	bool with_types;
};

static void read_one_ahead(void *context, size_t index)
{
	const struct reading_ahead *ahead = context;
	struct debug_info *info = binary_set_debug_info(ahead->set, ahead->ids->at[index]);

	if (info && ahead->with_types)
		debug_info_index(info);
}

void binary_set_read_ahead(struct binary_set *set, const u32_vector *ids, bool with_types)
{
	/* After this the set itself stays as it is, and each thread has a binary to itself. */
	vector_each(id, ids)
		open_binary(set, *id);
	parallel_for(ids->count, read_one_ahead, &(struct reading_ahead){ set, ids, with_types });
}
