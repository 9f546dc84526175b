/*
 * line_set: the cache lines that some samples were on, from which to estimate how many there are in
 * all. Past some thousands, it keeps only those with the least hashes, which are a fair sample of
 * the lines. So its size is bounded, and its estimate doesn't depend on the order of adding.
 * NULL is an empty one, and free() releases it.
 */
#pragma once

#include "common/base/macros.h"

struct line_set;

/* `line` is as from line_of_place(). */
void line_set_add(struct line_set **set, uint64_t line, uint32_t recording);
void line_set_merge(struct line_set **set, const struct line_set *more);
/*
 * The bytes of all lines that the accesses range over, sampled or not; 0 if too few tell.
 * Recordings don't share a cache, so this is for a typical one.
 */
uint64_t line_set_reach(struct line_set *set);
