/* json: the views as JSON, to the schema in prep(1). Each returns an object that the caller owns.
 */
#pragma once

#include <json-c/json.h>

#include "report/views/advice/advice.h"
#include "report/views/annotation/annotation.h"
#include "report/views/comparison/assessment.h"
#include "report/views/members/type_report.h"
#include "report/views/table/hist.h"

json_object *json_from_hist(const struct hist *hist);
json_object *json_from_types(const struct type_report *types);
json_object *json_from_annotations(struct annotator *annotator);
/* Has all that the next four add. The cells need CONTENTION_DETAILS. */
json_object *json_findings(const struct advice *advice);
void json_put_contention(json_object *object, const struct contention *contention);
void json_put_advice(json_object *object, const struct advice *advice);
void json_put_comparison(json_object *object, const struct comparison *comparison);
void json_put_gates(json_object *object, const struct workspace *workspace);
/* Prints it on one line, and frees it. */
void json_print(json_object *object, FILE *out);

/* For the files of this view. Where `events` is NULL, all events are meant. */
json_object *json_envelope(const struct workspace *workspace, const u32_vector *events);
/* `name` must outlive the object. Returns `value`. */
json_object *json_put(json_object *object, const char *name, json_object *value);
void json_put_text(json_object *object, const char *name, const char *text);
void json_put_number(json_object *object, const char *name, uint64_t number);
void json_put_address(json_object *object, const char *name, uint64_t address);
json_object *json_append_object(json_object *array);
json_object *json_percent(double percent);
/* Adds samples and period; and percent, unless `wholes` is NULL. */
void json_put_costs(json_object *object, const struct workspace *workspace,
		    const u32_vector *events, const struct cost *costs, const struct cost *wholes);
