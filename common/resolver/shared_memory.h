/*
 * shared_memory: tells which MAP_SHARED mappings are of the same memory, wherever processes put
 * them. Owns the objects, each of which lasts while some task maps it. A zeroed table is empty.
 */
#pragma once

#include "common/resolver/records.h"
#include "common/resolver/tasks.h"

struct shared_object {
	char *name;
	char *identity; /* as the build-id of struct batch_binary */
	bool was_there_before;
	bool is_mapped;
	struct batch_mark mark;
};

struct shared_entry {
	uint64_t key; /* a hash of the identity */
	struct shared_object *object;
};

struct shared_memory {
	KEY_TABLE(struct shared_entry) objects;
	size_t sweep_at; /* that many objects */
};

void shared_memory_free(struct shared_memory *memory);
/*
 * NULL if the mapping is private, or of something that other processes can't be seen to share.
 * May free the objects that none of `tasks` has mapped.
 */
struct shared_object *shared_memory_find(struct shared_memory *memory, const struct tasks *tasks,
					 const struct mapping_record *record);
/* Whether it is a System V segment, whose "inode" is its id in some IPC namespace. */
bool mapping_is_segment(const struct mapping_record *record);
