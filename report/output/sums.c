#include "report/output/sums.h"

#include "report/output/json.h"

/* Each event has the first kinds, as far as they are needed. The last three come once, after those.
 */
static size_t sums_an_event(const struct workspace *workspace)
{
	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		if (workspace->profile.totals[event].weight)
			return SUM_WEIGHT + 1;
	return SUM_PERIOD + 1;
}

static size_t place_of(const struct workspace *workspace, enum sum sum, size_t event)
{
	if (sum < SUM_TIME)
		return event * sums_an_event(workspace) + sum;
	return workspace_event_count(workspace) * sums_an_event(workspace) + sum - SUM_TIME;
}

size_t sums_count(const struct workspace *workspace)
{
	return place_of(workspace, metrics_have_time(workspace) ? SUM_UNKNOWN + 1 : SUM_TIME, 0);
}

static void add_cost(const struct workspace *workspace, size_t event, struct cost cost,
		     uint64_t *sums)
{
	uint64_t *own = sums + place_of(workspace, SUM_SAMPLES, event),
		 *overall = sums + place_of(workspace, SUM_TIME, 0);

	own[SUM_SAMPLES] += cost.samples;
	own[SUM_PERIOD] += cost.period;
	if (cost.weight && sums_an_event(workspace) > SUM_WEIGHT)
		own[SUM_WEIGHT] += cost.weight;
	if (!cost.time || !profile_counts_as_time(&workspace->profile, event) ||
	    !metrics_have_time(workspace))
		return;
	overall[0] += cost.time;
	overall[SUM_MISS - SUM_TIME] += cost.miss;
	overall[SUM_UNKNOWN - SUM_TIME] += cost.unknown;
}

void sums_of_costs(const struct workspace *workspace, const struct cost *costs, uint64_t *sums)
{
	memset(sums, 0, sums_count(workspace) * sizeof(*sums));
	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		add_cost(workspace, event, costs[event], sums);
}

void sums_of_cell(const struct workspace *workspace, const struct cell *cell, uint64_t *sums)
{
	memset(sums, 0, sums_count(workspace) * sizeof(*sums));
	add_cost(workspace, cell->key.event, cell->cost, sums);
}

size_t sums_size(const struct workspace *workspace)
{
	return 10 + 7 * sums_count(workspace);
}

void json_put_sums(json_object *object, const char *name, const struct workspace *workspace,
		   const struct cost *costs)
{
	uint64_t sums[MOST_SUMS] = { 0 }, any = 0;
	size_t count = sums_count(workspace);

	sums_of_costs(workspace, costs, sums);
	for (size_t i = 0; i < count; i++)
		any |= sums[i];
	for (size_t i = 0; any && i < count; i++)
		json_append(object, name, json_object_new_uint64(sums[i]));
}

static void put_column(json_object *column, const struct workspace *workspace,
		       const struct figure *figure, size_t event)
{
	const struct event *own = &workspace->profile.catalog.events.at[event];
	enum sum divisor = figure->unit == UNIT_CYCLES ? SUM_SAMPLES
			   : figure->overall	       ? SUM_TIME
						       : figure->sum;

	json_put_text(column, "figure", figure->name);
	json_put_text(column, "title", figure->title);
	json_put_text(column, "event", figure->overall ? NULL : own->name);
	json_put_number(column, "decimals", figure_decimals(figure));
	json_put_number(column, "sum", place_of(workspace, figure->sum, event));
	if (figure->unit != UNIT_COUNT)
		json_put_number(column, figure->unit == UNIT_CYCLES ? "per" : "of",
				place_of(workspace, divisor, event));
	json_put(column, "for_types",
		 json_object_new_boolean(
			 figure->overall ||
			 (own->role != ROLE_OTHER && event_has_columns(workspace, event, true))));
	json_put(column, "is_wait",
		 json_object_new_boolean(!figure->overall && own->flags & EVENT_IS_WAITING));
}

static void put_metric(json_object *entry, const struct workspace *workspace, size_t metric)
{
	bool is_event = metric < metric_time(workspace);

	json_put_text(entry, "name", metric_name(workspace, metric));
	json_put_number(entry, "whole", MIN(metric, metric_time(workspace)));
	json_put(entry, "is_duration",
		 json_object_new_boolean(metric_is_duration(workspace, metric)));
	json_put(entry, "is_wait",
		 json_object_new_boolean(is_event &&
					 workspace->profile.catalog.events.at[metric].flags &
						 EVENT_IS_WAITING));
	if (!is_event && workspace->deepest_name) {
		vector_each(event, &workspace->deepest_counts)
			json_append(
				entry, "sums",
				json_object_new_uint64(place_of(workspace, SUM_PERIOD, *event)));
		return;
	}
	enum sum sum = is_event ? SUM_PERIOD : SUM_TIME + metric - metric_time(workspace);

	json_append(entry, "sums", json_object_new_uint64(place_of(workspace, sum, metric)));
}

void json_put_sum_layout(json_object *object, const struct workspace *workspace)
{
	json_object *columns = json_put(object, "columns", json_object_new_array());
	json_object *metrics = json_put(object, "metrics", json_object_new_array());

	each_figure(figure, workspace)
		each_column(event, figure, workspace, NULL)
			if (figure_is_present(figure, workspace, event))
				put_column(json_append_object(columns), workspace, figure, event);
	for (size_t metric = 0; metric < metric_count(workspace); metric++)
		put_metric(json_append_object(metrics), workspace, metric);
	json_put_number(object, "sum_count", sums_count(workspace));
	json_put_sums(object, "totals", workspace, workspace->profile.totals);
}
