/* assessment: what --diff and the gates make of a loaded report. A zeroed one is empty. */
#pragma once

#include "report/views/comparison/gates.h"

struct assessment {
	struct report_options base_options;
	struct workspace base;
	struct comparison comparison; /* its report is NULL without --diff */
	VECTOR(struct gate_outcome) gates;
	bool is_in_doubt; /* some gate can't be judged, and so has failed */
};

/* `assessment` must not move afterwards. Sets workspace->assessment. */
struct error *assessment_make(struct assessment *assessment, struct workspace *workspace);
void assessment_free(struct assessment *assessment);
bool assessment_has_failed(const struct assessment *assessment);
/* Appends what the user must be told about the gates. */
void assessment_explain(const struct assessment *assessment, string_vector *notes);
