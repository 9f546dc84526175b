/* json: the parts that the views' JSON shares. The schema is in prep(1). */
#pragma once

#include "report/output/figures.h"
#include "report/output/json_writer.h"

/* What every report begins with. Where `events` is NULL, all events are meant. */
json_object *json_envelope(const struct workspace *workspace, const u32_vector *events);

/* `name` must outlive the object. These two return `value`. */
json_object *json_put(json_object *object, const char *name, json_object *value);
/* To the array called `name`, which is added if need be. */
json_object *json_append(json_object *object, const char *name, json_object *value);
void json_put_text(json_object *object, const char *name, const char *text);
void json_put_texts(json_object *object, const char *name, const char *const *texts, size_t count);
void json_put_number(json_object *object, const char *name, uint64_t number);
void json_put_address(json_object *object, const char *name, uint64_t address);
json_object *json_append_object(json_object *array);
json_object *json_percent(double percent);
/* An array for the samples, the period and each figure. The page gets the sums instead. */
void json_put_shares(json_object *object, const struct workspace *workspace,
		     const u32_vector *events, struct shares shares);
/* The share below which the page leaves things out; nothing for 0. */
void json_put_cutoff(json_object *object, double least);
/* Nothing if it is 0, which means unknown. */
void json_put_reach(json_object *object, uint64_t reach);

#define json_put_strings(object, name, vector)                                                     \
	json_put_texts(object, name, (const char *const *)(vector)->at, (vector)->count)
