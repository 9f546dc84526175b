/* gates: the conditions under which prep exits 1. */
#pragma once

#include "report/findings/comparison.h"

struct offender {
	char *name;
	double percent;
};

/* Strings are printable. */
struct gate_outcome {
	char *gate; /* as typed */
	bool failed;
	bool is_vacuous;   /* its pattern matched nothing */
	const char *doubt; /* why it can't be judged, or NULL */
	char *message;
	VECTOR(struct offender) rows;
};

typedef VECTOR(struct gate_outcome) gate_outcome_vector;

/* `comparison` is NULL without --diff. */
void gates_judge(struct report *report, const struct comparison *comparison,
		 gate_outcome_vector *outcomes);
void gate_outcomes_free(gate_outcome_vector *outcomes);
