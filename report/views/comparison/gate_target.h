/* gate_target: what one name in a --fail-if stands for, and whether there is such a thing at all.
 */
#pragma once

#include "report/profile/profile.h"
#include "report/views/table/sort_keys.h"

struct gate_target;

/* `name` must outlive it. */
struct gate_target *gate_target_create(struct workspace *workspace, const struct sort_key *key,
				       const char *name);
void gate_target_destroy(struct gate_target *target);
/* `frame` is the cell's own, an inlined one, or one in its stack. */
bool gate_target_matches(struct gate_target *target, const struct cell_key *cell,
			 const struct code_frame *frame);
/*
 * Call this after all cells were offered. Gives NULL if the target matched, or if a
 * binary has it; or else a clause that says what is wrong, which the caller frees.
 */
char *gate_target_doubt(struct gate_target *target);

enum hiding {
	CANNOT_HIDE,
	MAY_HIDE,
	LIKELY_HIDES, /* the cell's binary is one that the target may well be in */
};

/* Whether a cell that didn't match could be the target's all the same. */
enum hiding gate_target_hiding(const struct gate_target *target, const struct cell_key *cell,
			       bool is_out_of_sight);
