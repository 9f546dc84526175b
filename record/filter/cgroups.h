/* cgroups: the ids of version 2 control groups, which are the inode numbers of their folders. */
#pragma once

#include "common/base/error.h"
#include "common/base/key_table.h"

/* Which cgroup is in which. A zeroed tree is ready for use. */
struct cgroup_tree {
	KEY_TABLE(struct {
		uint64_t key;
		uint64_t parent; /* or 0 */
	}) groups;
};

/* `path` is as in /proc/PID/cgroup, or that of the folder. */
struct error *cgroup_find(const char *path, uint64_t *id);
/* 0 if the thread is gone. */
uint64_t cgroup_of_thread(uint32_t tid);
/* Whether PERF_SAMPLE_CGROUP gives these ids, and not those of a version 1 hierarchy. */
bool cgroups_are_sampled(void);

/* 0 at the root, and for a cgroup that was gone before it was first asked about. */
uint64_t cgroup_tree_parent(struct cgroup_tree *tree, uint64_t id);
void cgroup_tree_free(struct cgroup_tree *tree);
