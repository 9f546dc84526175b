/*
 * shared_memory: tells which MAP_SHARED mappings are of the same memory, wherever processes put
 * them. Each such object is a module with no code, and its identity stands for a build-id.
 */
#pragma once

#include "common/resolver/module_store.h"

/* NULL if the mapping is private, or of something that other processes can't be seen to share. */
struct module *shared_memory_of(struct module_store *store, const struct mapping_record *record);
/* Whether it is a System V segment, whose "inode" is its id in some IPC namespace. */
bool mapping_is_segment(const struct mapping_record *record);
