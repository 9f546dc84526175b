/*
 * series: lists of numbers, each for one node, such as a row or a frame, in one slice of time. Most
 * nodes have none in most slices. Zero one but for `width`.
 */
#pragma once

#include <json-c/json.h>

#include "common/base/key_table.h"

struct series {
	size_t width;
	KEY_SET(struct series_key {
		uint32_t node;
		uint32_t slice;
	}) keys;
	u64_vector values; /* `width` for each key */
};

void series_add(struct series *series, uint32_t node, uint32_t slice, const uint64_t *values);
/* With each node's values moved to the one that `nodes` has in its place; dropped for NO_ID. */
struct series series_mapped(const struct series *series, const uint32_t *nodes);
/* Several times smaller than arrays of numbers would be. series.js reads it. */
json_object *series_to_json(const struct series *series, size_t slice_count);
/* About how many bytes of that are for the key with this id. */
size_t series_entry_size(const struct series *series, const uint64_t *scales, size_t id);
/* The greatest common divisor of each column, or 1. A timer's periods are mostly the same. */
uint64_t *series_scales(const struct series *series);
void series_free(struct series *series);

static inline const uint64_t *series_values(const struct series *series, size_t id)
{
	return series->values.at + id * series->width;
}
