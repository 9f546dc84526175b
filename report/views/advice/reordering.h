/* reordering: chooses a new order for a struct's members, and leaves alone those that must stay. */
#pragma once

#include "report/views/advice/separation.h"

/* Joins the members that its ties cover into blocks. It must be in the declared order. */
void reordering_tie(struct arrangement *arrangement, const tie_vector *ties);
/* The index past the block that begins at `first`, and has at least that bond. */
size_t reordering_block_end(const struct arrangement *arrangement, size_t first, enum bond bond);
/* Gives the first part of a split, which has the declared order, its pointer to the second. */
void reordering_add_link(struct arrangement *part);
/* By the members' ranks, or else for size alone. `separation` may be NULL. */
void reorder(const struct arrangement *from, bool by_use, const struct separation *separation,
	     struct arrangement *to);
