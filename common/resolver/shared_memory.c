#include "common/resolver/shared_memory.h"

#include <inttypes.h>
#include <xxhash.h>

#include "common/base/text.h"
#include "common/resolver/module_store.h"

enum {
	FEWEST_TO_SWEEP = 1024,
	MAPPINGS_AN_OBJECT = 16, /* that a sweep may look at, for each object that was added */
};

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

static uint64_t key_of(const struct mapping_record *record, uint64_t generation)
{
	AUTO_FREE char *identity = identity_of(record, generation);

	return XXH3_64bits(identity, strlen(identity));
}

static void destroy_object(struct shared_object *object)
{
	free(object->name);
	free(object->identity);
	free(object);
}

void shared_memory_free(struct shared_memory *memory)
{
	vector_each(entry, &memory->objects)
		destroy_object(entry->object);
	key_table_free(&memory->objects);
}

/* A program may make tens of thousands a second. */
static void sweep(struct shared_memory *memory, const struct tasks *tasks)
{
	size_t work = 0;

	vector_each(entry, &memory->objects)
		entry->object->is_mapped = false;
	vector_each(thread, &tasks->threads) {
		work += thread->process->space.mappings.count;
		vector_each(mapping, &thread->process->space.mappings)
			if (mapping->shared)
				mapping->shared->is_mapped = true;
	}
	vector_each(entry, &memory->objects)
		if (!entry->object->is_mapped && !entry->object->was_there_before)
			destroy_object(TAKE(entry->object));
	key_table_retain(entry, &memory->objects, entry->object);
	memory->sweep_at = 2 * memory->objects.count + FEWEST_TO_SWEEP + work / MAPPINGS_AN_OBJECT;
}

struct shared_object *shared_memory_find(struct shared_memory *memory, const struct tasks *tasks,
					 const struct mapping_record *record)
{
	if (!record->is_shared || !record->device || !inode_tells_memory(record->path))
		return NULL;
	if (memory->objects.count >= memory->sweep_at)
		sweep(memory, tasks);
	/* It may have been mapped before the recording too, and /proc gives no generation. */
	struct shared_entry *entry =
		record->time ? key_table_find(&memory->objects, key_of(record, 0)) : NULL;

	entry = entry ?: key_table_get(&memory->objects, key_of(record, record->generation));
	if (!entry->object) {
		entry->object = NEW(struct shared_object);
		entry->object->name = name_of(record);
		entry->object->identity = identity_of(record, record->generation);
		entry->object->was_there_before = !record->time;
	}
	return entry->object;
}
