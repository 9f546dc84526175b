#include "report/findings/comparison.h"

#include <math.h>

#include "report/findings/missing_files.h"
#include "report/hist/hist.h"
#include "report/members/type_report.h"

/* perf adds modifiers of its own, as in "cpu-clock:pppH". */
static bool is_same_but_for_modifiers(const char *a, const char *b)
{
	const char *modifiers = "ukhIGHpPSDWeb", *names[] = { a, b };
	size_t lengths[2];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *colon = strrchr(names[i], ':');

		lengths[i] = colon && !colon[1 + strspn(colon + 1, modifiers)]
				     ? (size_t)(colon - names[i])
				     : strlen(names[i]);
	}
	return lengths[0] == lengths[1] && !memcmp(a, b, lengths[0]);
}

static uint32_t find_event(const struct report *base, const struct event *wanted)
{
	const event_vector *events = &base->profile.catalog.events;
	uint32_t found = NO_ID;

	vector_each(event, events)
		if (event->source == wanted->source &&
		    (!strcmp(event->name, wanted->name) ||
		     (found == NO_ID && is_same_but_for_modifiers(event->name, wanted->name) &&
		      !((event->flags ^ wanted->flags) & (EVENT_NO_USER | EVENT_NO_KERNEL)))))
			found = event - events->at;
	return found;
}

static struct error *pair_events(struct comparison *comparison, const struct report *base)
{
	const struct report *report = comparison->report;
	const event_vector *events = &report->profile.catalog.events;

	for (uint32_t id = 0; id < events->count; id++) {
		uint32_t twin = find_event(base, &events->at[id]);

		if (id == report->sort_event && twin == NO_ID)
			return error_new(
				"%s has no event %s (%s) to compare with\nrecord both with the same -e and modifiers, on the same kind of machine; or choose another event with --group-sort-idx",
				comparison->base_name, events->at[id].name,
				event_source_name(events->at[id].source));
		if (twin == NO_ID ||
		    (id != report->sort_event && report->options->view == VIEW_DATA_TYPES &&
		     events->at[id].role == ROLE_OTHER))
			continue;
		if (id == report->sort_event)
			comparison->sort_event = comparison->events->count;
		vector_push(&comparison->events[SIDE_BASE], twin);
		vector_push(&comparison->events[SIDE_NEW], id);
	}
	return comparison->events->count ? NULL : error_new("there are no events to compare");
}

static uint32_t add_row(struct comparison *comparison, enum side side, uint32_t parent,
			const char *name, const struct cost *costs)
{
	bool added;
	uint32_t depth = parent == NO_ID ? 0 : comparison->rows.at[parent].depth + 1;
	struct paired_row *row = key_table_add(
		&comparison->rows, &added,
		{ string_table_intern(&comparison->report->profile.catalog.strings, name),
		  parent });
	uint32_t id = row - comparison->rows.at;

	row->depth = depth;
	row->is_in[side] = true;
	for (size_t i = 0; added && i < SIDES * comparison->events->count; i++)
		vector_push(&comparison->costs, { 0 });
	for (size_t event = 0; event < comparison->events->count; event++)
		cost_add(comparison_cost(comparison, id, side, event),
			 costs[comparison->events[side].at[event]]);
	return id;
}

static void add_table(struct comparison *comparison, enum side side, struct report *report)
{
	AUTO(hist_free) struct hist hist = { 0 };
	AUTO_VECTOR u32_vector paired = { 0 };
	uint32_t event = comparison->events[side].at[comparison->sort_event];

	vector_each(key, &report->options->keys)
		comparison->lacks_files |= 2 * period_in_missing_files(report, *key, event) >
					   report->profile.totals[event].period;

	hist_build(&hist, report,
		   (struct hist_request){ .keys = &report->options->keys,
					  .inclusive = report->options->inclusive,
					  .by_name = true });
	vector_push(&paired, 0);
	/* A row always comes after the one above it. */
	for (uint32_t id = 1; id < hist.rows.count; id++) {
		const struct row *row = &hist.rows.at[id];
		struct label label = report->options->keys.at[row->level - 1]->label_of(
			report, row->key.id, &hist.labels);
		uint32_t twin = add_row(comparison, side, paired.at[row->key.parent],
					label.name ?: label.text, hist_costs(&hist, id));

		vector_push(&paired, twin);
	}
}

/* Unnamed members have no row: their own members take their place. */
static void add_member(struct comparison *comparison, enum side side, uint32_t parent,
		       const struct member_node *node)
{
	uint32_t row =
		*node->name ? add_row(comparison, side, parent, node->name, node->costs) : parent;

	for (size_t i = 0; i < node->member_count; i++)
		add_member(comparison, side, row, &node->members[i]);
}

static void add_side(struct comparison *comparison, enum side side, struct report *report)
{
	const struct report_options *options = report->options;
	struct report_options unlimited = *options;

	add_row(comparison, side, NO_ID, "", report->profile.totals);
	if (options->view != VIEW_DATA_TYPES) {
		add_table(comparison, side, report);
		return;
	}
	/* A type that is under the limit on one side is not new, or gone. */
	unlimited.percent_limit = 0;
	report->options = &unlimited;
	AUTO(type_report_destroy_at)
	struct type_report *types = type_report_build(report, options->subject, NULL);
	uint32_t event = comparison->events[side].at[comparison->sort_event];

	report->options = options;
	comparison->lacks_types |= 2 * (types->untyped[UNTYPED_NO_CODE][event].period +
					types->untyped[UNTYPED_NO_DEBUG_INFO][event].period) >
				   report->profile.totals[event].period;

	vector_each(entry, &types->types)
		add_member(comparison, side, 0, &entry->root);
}

static bool is_shown(const struct comparison *comparison, uint32_t row)
{
	for (size_t event = 0; event < comparison->events->count; event++) {
		struct change change = comparison_change(comparison, row, event);
		double share = MAX(change.share[SIDE_BASE], change.share[SIDE_NEW]);

		if (share > 0 && share >= comparison->report->options->percent_limit)
			return true;
	}
	return false;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct comparison *comparison = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	struct change one = comparison_change(comparison, a, comparison->sort_event),
		      other = comparison_change(comparison, b, comparison->sort_event);
	int order = COMPARE(fabs(other.points), fabs(one.points))
			    ?: COMPARE(other.share[SIDE_NEW], one.share[SIDE_NEW]);

	for (; !order && a != b;
	     a = comparison->rows.at[a].key.parent, b = comparison->rows.at[b].key.parent)
		order = strcmp(comparison->rows.at[a].key.name, comparison->rows.at[b].key.name);
	return order;
}

struct error *comparison_build(struct comparison *comparison, struct report *base,
			       struct report *report)
{
	bool is_flat = report->options->flat && report->options->view == VIEW_TABLE;

	comparison->report = report;
	comparison->base_name =
		catalog_printable(&report->profile.catalog, base->profile.recordings.at->name);
	comparison->base = &base->profile;
	TRY(pair_events(comparison, base));
	add_side(comparison, SIDE_BASE, base);
	add_side(comparison, SIDE_NEW, report);
	for (uint32_t id = 1; id < comparison->rows.count; id++) {
		const struct paired_row *row = &comparison->rows.at[id];

		if ((!is_flat || row->depth == report->options->keys.count) &&
		    is_shown(comparison, id))
			vector_push(&comparison->rows.at[is_flat ? 0 : row->key.parent].children,
				    id);
	}
	vector_each(row, &comparison->rows)
		if (row->children.count)
			qsort_r(row->children.at, row->children.count, sizeof(uint32_t),
				compare_rows, comparison);
	return NULL;
}

void comparison_free(struct comparison *comparison)
{
	vector_each(row, &comparison->rows)
		vector_free(&row->children);
	key_table_free(&comparison->rows);
	vector_free(&comparison->costs);
	vector_free(&comparison->events[SIDE_BASE]);
	vector_free(&comparison->events[SIDE_NEW]);
}

struct change comparison_change(const struct comparison *comparison, uint32_t row, size_t event)
{
	struct change change = { 0 };
	double variance = 0;

	for (enum side side = 0; side < SIDES; side++) {
		const struct cost *whole = comparison_cost(comparison, 0, side, event);
		double samples = (double)whole->samples;

		change.share[side] = percent_of(
			comparison_cost(comparison, row, side, event)->period, whole->period);
		/* One more sample in the row and one outside it keep rare rows from looking
		 * certain. */
		double share = (MIN(change.share[side], 100) / 100 * samples + 1) / (samples + 2);

		variance += share * (1 - share) / (samples + 2);
	}
	change.points = change.share[SIDE_NEW] - change.share[SIDE_BASE];
	/* Waits are measured, and not sampled. */
	if (!(comparison_event(comparison, event)->flags & EVENT_IS_WAITING))
		change.standard_error = 100 * sqrt(variance);
	change.is_within_error = fabs(change.points) <= 1.96 * change.standard_error;
	return change;
}

const char *comparison_state(const struct comparison *comparison, uint32_t row)
{
	const bool *is_in = comparison->rows.at[row].is_in;

	return !is_in[SIDE_BASE] ? "new" : !is_in[SIDE_NEW] ? "gone" : "both";
}

const struct event *comparison_event(const struct comparison *comparison, size_t event)
{
	return &comparison->report->profile.catalog.events
			.at[comparison->events[SIDE_NEW].at[event]];
}

char *comparison_full_name(const struct comparison *comparison, uint32_t row)
{
	const struct paired_row *own = &comparison->rows.at[row];
	AUTO_FREE char *above =
		own->depth > 1 ? comparison_full_name(comparison, own->key.parent) : NULL;

	return must_format("%s%s%s", above ?: "",
			   !above						  ? ""
			   : comparison->report->options->view == VIEW_DATA_TYPES ? "."
										  : " / ",
			   own->key.name);
}
