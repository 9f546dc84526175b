/* gates: the conditions under which prep exits 1. A gate that passes has looked at its subject. */
#pragma once

#include "report/views/comparison/comparison.h"
#include "report/views/comparison/measures.h"
#include "report/views/comparison/share_gate.h"
#include "report/workspace/counts.h"

#define DOUBT_FEW_SAMPLES "a recording has too few samples, as when a program quits at once"

static inline const char *doubt_of_nothing(const struct workspace *workspace)
{
	return counts_are_all(workspace) ? "no counts are left to judge"
					 : "no samples are left to judge";
}

struct offender {
	char *name;
	double percent;
};

/* Strings are printable. */
struct gate_outcome {
	char *gate; /* as typed */
	bool failed;
	bool tells_of_passing; /* as when what it names has no samples */
	double least_visible;  /* the slowdown, in percent, that would have tripped it; or 0 */
	char *doubt;	       /* why it can't be judged, or NULL */
	char *message;
	VECTOR(struct offender) rows;
};

/* --fail-on-growth. */
struct gate_outcome gate_on_growth(const struct comparison *comparison, double limit);
/* --fail-on-slowdown. */
struct gate_outcome gate_on_slowdown(struct comparison *comparison, double limit);
/* --fail-if. The workspace must have an event. */
struct gate_outcome gate_on_share(struct workspace *workspace, const struct share_gate *gate);
