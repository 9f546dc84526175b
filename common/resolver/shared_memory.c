#include "common/resolver/shared_memory.h"

#include <inttypes.h>
#include <xxhash.h>

#include "common/base/text.h"

bool mapping_is_segment(const struct mapping_record *record)
{
	return text_starts_with(record->path, "/SYSV");
}

/*
 * A device may give each opener its own memory at one offset. So do perf_event and io_uring, whose
 * descriptors ("anon_inode:...") have one inode for all.
 */
static bool inode_tells_memory(const char *path)
{
	static const char *const memory_devices[] = { "/dev/zero", "/dev/shm/", "/dev/hugepages",
						      "/dev/dax" };

	for (size_t i = 0; i < ARRAY_SIZE(memory_devices); i++)
		if (text_starts_with(path, memory_devices[i]))
			return true;
	return text_starts_with(path, "[anon_shmem:") ||
	       (path[0] == '/' && !text_starts_with(path, "/dev/"));
}

/* Segments are on the device of anonymous shared memory, but are numbered apart from it. */
static char *identity_of(const struct mapping_record *record, uint64_t generation)
{
	return must_format(
		"%" PRIu64 ":%" PRIu64 ":%" PRIu64 ".%" PRIu64 "%.*s", record->device & UINT32_MAX,
		record->device >> 32, record->inode, generation,
		mapping_is_segment(record) ? (int)strcspn(record->path, " ") : 0, record->path);
}

static char *name_of(const struct mapping_record *record)
{
	if (mapping_is_file(record->path))
		return must_strndup(record->path, mapping_path_length(record));
	return must_format("[%s:%" PRIu64 "]", mapping_is_segment(record) ? "sysv" : "shared",
			   record->inode);
}

static struct file_key key_of(const struct mapping_record *record, uint64_t generation)
{
	AUTO_FREE char *identity = identity_of(record, generation);

	return (struct file_key){ .identity_hash = XXH3_64bits(identity, strlen(identity)) };
}

struct module *shared_memory_of(struct module_store *store, const struct mapping_record *record)
{
	if (!record->is_shared || !record->device || !inode_tells_memory(record->path))
		return NULL;
	/* What was mapped before the recording is known from /proc, which gives no generation. */
	struct stored_module *stored = key_table_find(&store->current, key_of(record, 0));

	stored = stored ?: key_table_get(&store->current, key_of(record, record->generation));
	if (!stored->module) {
		AUTO_FREE char *name = name_of(record);
		AUTO_FREE char *identity = identity_of(record, record->generation);

		stored->module = module_store_add(
			store, binary_create(BINARY_UNKNOWN, name, identity, NULL));
		stored->module->is_shared_memory = true;
	}
	stored->module->in_use = true;
	return stored->module;
}
