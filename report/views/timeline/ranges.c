#include "report/views/timeline/ranges.h"

#include "common/base/radix_sort.h"
#include "report/output/cutoff.h"
#include "report/output/json.h"

static double weight_of_entry(const struct ranges *ranges, size_t id)
{
	double greatest = 0;

	for (size_t i = 0; i < ranges->series.width; i++)
		greatest = MAX(greatest, percent_of(series_values(&ranges->series, id)[i],
						    ranges->wholes[i]));
	return greatest * (double)ranges->slice_count;
}

/* Each node's greatest share, with its children, of an average slice. */
static double *find_peaks(const struct ranges *ranges)
{
	size_t count = ranges->series.keys.count;
	AUTO_FREE struct keyed_index *order = must_calloc(2 * count, sizeof(*order));
	AUTO_FREE double *weights = must_calloc(ranges->node_count, sizeof(*weights));
	double *peaks = must_calloc(ranges->node_count, sizeof(*peaks));

	for (size_t id = 0; id < count; id++)
		order[id] = (struct keyed_index){ ranges->series.keys.at[id].key.slice, id };
	radix_sort(order, order + count, count);
	for (size_t first = 0, end; first < count; first = end) {
		end = keyed_run_end(order, first, count);
		for (size_t i = first; i < end; i++)
			weights[ranges->series.keys.at[order[i].index].key.node] =
				weight_of_entry(ranges, order[i].index);
		for (size_t node = ranges->node_count; node--;) {
			if (ranges->parents && node)
				weights[ranges->parents[node]] += weights[node];
			peaks[node] = MAX(peaks[node], weights[node]);
			weights[node] = 0;
		}
	}
	return peaks;
}

static double first_guess(const struct ranges *ranges, const double *peaks)
{
	AUTO_FREE uint64_t *scales = series_scales(&ranges->series);
	struct cutoff cutoff = { 0 };

	for (size_t id = 0; id < ranges->series.keys.count; id++)
		cutoff_add(&cutoff, peaks[ranges->series.keys.at[id].key.node],
			   series_entry_size(&ranges->series, scales, id));
	return cutoff_least(&cutoff, ROOM_FOR_RANGES);
}

static json_object *keep_from(const struct ranges *ranges, const double *peaks, double least)
{
	AUTO_FREE uint32_t *nodes = must_calloc(ranges->node_count, sizeof(*nodes));

	for (uint32_t node = 0; node < ranges->node_count; node++)
		if (peaks[node] >= least)
			nodes[node] = node;
		else if (!ranges->parents)
			nodes[node] = NO_ID;
		else if (node)
			nodes[node] = nodes[ranges->parents[node]];
	AUTO(series_free) struct series kept = series_mapped(&ranges->series, nodes);
	json_object *object = series_to_json(&kept, ranges->slice_count);

	json_put_cutoff(object, least);
	return object;
}

json_object *ranges_to_json(const struct ranges *ranges)
{
	AUTO_FREE double *peaks = find_peaks(ranges);

	/* The guess can be too low, since parents get entries in place of their children. */
	for (double least = first_guess(ranges, peaks);; least = cutoff_next(least)) {
		json_object *object = keep_from(ranges, peaks, least);

		if (json_object_get_string_len(json_object_object_get(object, "text")) <=
		    ROOM_FOR_RANGES)
			return object;
		json_object_put(object);
	}
}
