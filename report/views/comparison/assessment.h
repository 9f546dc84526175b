/* assessment: what --diff and the gates make of a loaded report. A zeroed one is empty. */
#pragma once

#include "report/views/comparison/gates.h"

struct assessment {
	struct report_options base_options;
	struct report base;
	struct comparison comparison; /* its report is NULL without --diff */
	VECTOR(struct gate_outcome) gates;
	bool is_in_doubt; /* some gate can't be judged, and so has failed */
};

/* `assessment` must not move afterwards. Sets report->assessment. */
struct error *assessment_make(struct assessment *assessment, struct report *report);
void assessment_free(struct assessment *assessment);
bool assessment_has_failed(const struct assessment *assessment);
/* Appends what the user must be told about the gates. */
void assessment_explain(const struct assessment *assessment, string_vector *notes);
