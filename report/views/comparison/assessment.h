/* assessment: what the gates make of a workspace. It is the model of gates_view. */
#pragma once

#include "report/views/comparison/gates.h"

struct assessment {
	struct workspace *base; /* NULL without --diff */
	VECTOR(struct gate_outcome) gates;
	bool has_failed;
	bool is_in_doubt; /* some gate can't be judged, and so has failed */
};

/* A note for each gate that failed, or that passed with nothing to weigh. */
void assessment_note_gates(const struct assessment *assessment, struct workspace *workspace);
