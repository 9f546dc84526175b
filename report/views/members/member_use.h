/* member_use: a source line that touches a member. Strings are printable, and the catalog's. */
#pragma once

#include "report/workspace/workspace.h"

struct member_use {
	const char *function;
	const char *routine; /* what that line called, if the access was made there; or NULL */
	const char *file;    /* NULL if not known */
	uint32_t line;
	struct cost *costs;
};

/* With no costs. `routine` is as from typing_routine_name(). */
struct member_use member_use_of_cell(struct workspace *workspace, const struct cell_key *cell,
				     const char *routine);
