/*
 * new_mounts: keeps prec from holding files on what the workload mounts, since it could then not
 * unmount that again.
 */
#pragma once

#include "common/base/vector.h"

struct new_mounts {
	u32_vector at_start; /* the ids of prec's own mounts, sorted */
};

void new_mounts_init(struct new_mounts *mounts);
void new_mounts_free(struct new_mounts *mounts);
/*
 * If thread `tid`'s file `*fd` is on a new mount, and has at most `room` bytes, replaces it by a
 * copy in memory. Returns the bytes that this took.
 */
uint64_t new_mounts_let_go(const struct new_mounts *mounts, uint32_t tid, int *fd, uint64_t room);
