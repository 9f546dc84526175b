/* ranges: the cost of each row or frame in each slice, as far as the page has room. */
#pragma once

#include "report/output/series.h"

struct ranges {
	struct series series;
	const uint64_t *wholes; /* for each of its columns */
	size_t node_count;
	/* Of frames, whose cost is their own: a frame that is left out counts for its parent. */
	const uint32_t *parents;
	size_t slice_count;
};

/* Leaves out the nodes that are small in every slice, and says from what share of an average one.
 */
json_object *ranges_to_json(const struct ranges *ranges);
