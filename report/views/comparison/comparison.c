#include "report/views/comparison/comparison.h"

#include <math.h>

#include "report/views/comparison/blind_spots.h"
#include "report/views/comparison/pairing.h"
#include "report/views/members/type_report.h"
#include "report/workspace/counts.h"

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

static uint32_t find_event(const struct workspace *base, const struct event *wanted)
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

static bool has_column(const struct comparison *comparison, uint32_t event)
{
	const struct workspace *workspace = comparison->workspace;

	return event == comparison->order.events.at[0] ||
	       !comparison->request->comparison.by_types ||
	       workspace->profile.catalog.events.at[event].role != ROLE_OTHER;
}

static struct error *pair_events(struct comparison *comparison, bool as_columns)
{
	const struct workspace *workspace = comparison->workspace;
	const event_vector *events = &workspace->profile.catalog.events;
	uint32_t sort_event = comparison->order.events.at[0];

	for (uint32_t id = 0; id < events->count; id++) {
		uint32_t twin = find_event(&comparison->base, &events->at[id]);

		if (id == sort_event && twin == NO_ID)
			return error_new(
				"%s has no event %s (%s) to compare with\n%s; or choose another event with --group-sort-idx",
				comparison->base_name, events->at[id].name,
				event_source_name(events->at[id].source),
				event_is_counted(&events->at[id])
					? "run both under callgrind, with the same options"
					: "record both with the same -e and modifiers, on the same kind of machine");
		if (twin == NO_ID || has_column(comparison, id) != as_columns)
			continue;
		if (id == sort_event)
			comparison->sort_event = comparison->events->count;
		vector_push(&comparison->events[SIDE_BASE], twin);
		vector_push(&comparison->events[SIDE_NEW], id);
		comparison->column_count += as_columns;
	}
	return NULL;
}

/* With loads alone on one side, its stores are in `other`, and the sums would differ. */
static bool pairs_all_time(const struct comparison *comparison)
{
	const struct workspace *sides[SIDES] = { &comparison->base, comparison->workspace };

	for (enum side side = 0; side < SIDES; side++) {
		const struct profile *profile = &sides[side]->profile;
		uint64_t paired = 0;

		vector_each(event, &comparison->events[side])
			paired += profile_counts_as_time(profile, *event)
					  ? profile->totals[*event].time
					  : 0;
		if (!profile_estimates_misses(profile) ||
		    paired != profile_busy(profile, profile->totals).time)
			return false;
	}
	return true;
}

static uint32_t add_row(struct comparison *comparison, enum side side, uint32_t parent,
			const char *name, const struct cost *costs)
{
	bool added;
	uint32_t depth = parent == NO_ID ? 0 : comparison->rows.at[parent].depth + 1;
	struct paired_row *row = key_table_add(
		&comparison->rows, &added,
		{ string_table_intern(&comparison->workspace->profile.catalog.strings, name),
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

static bool is_mostly_blind(const struct pairing *pairing, const struct sort_key *key,
			    const struct measure *measure)
{
	struct workspace *workspace = pairing->own;
	struct cost hidden[MAX_EVENTS] = { 0 }, relevant[MAX_EVENTS] = { 0 };

	vector_each(cell, &workspace->profile.cells) {
		enum sight sight = blind_spot_test(workspace, key, &cell->key);

		if (sight != BESIDE_THE_POINT)
			cost_add(&relevant[cell->key.event], cell->cost);
		if (sight == OUT_OF_SIGHT && workspace_shows(workspace, cell) &&
		    !(key->is_function && pairing_is_by_address(pairing, cell->key.function)))
			cost_add(&hidden[cell->key.event], cell->cost);
	}
	return 2 * measure_sum(measure, workspace, hidden).period >
	       measure_sum(measure, workspace, relevant).period;
}

static void check_sight(struct comparison *comparison, const struct pairing *pairing,
			const struct sort_key *key)
{
	const struct comparison_request *request = &comparison->request->comparison;
	AUTO(measures_free)
	measure_vector measures = measures_list(pairing->own, comparison->is_about_types, false);

	if (request->limits_growth &&
	    blind_spot_in_binaries(pairing->own, key, &measures, request->growth_limit))
		comparison->blind_spot = "a binary is not the one that was counted";
	else if (request->limits_growth && measures.count &&
		 is_mostly_blind(pairing, key, measures.at))
		comparison->blind_spot = blind_spot_reason(pairing->own, key);
	comparison->blind_spot = comparison->blind_spot ?: blind_spot_in_stacks(pairing->own, key);
}

static void add_table(struct comparison *comparison, enum side side, struct pairing *pairing)
{
	struct workspace *workspace = pairing->own;
	const sort_key_vector *keys = comparison->request->table.keys;
	AUTO(hist_free) struct hist hist = { 0 };
	AUTO_VECTOR u32_vector paired = { 0 };

	vector_each(key, keys) {
		check_sight(comparison, pairing, *key);
		if (side == SIDE_BASE && (*key)->names_program)
			pairing_find_renaming(pairing, *key);
	}
	hist_build(&hist, workspace,
		   (struct hist_request){ .keys = keys,
					  .inclusive = workspace->display.counts_callers,
					  .name_of = pairing_name,
					  .name_context = pairing });
	vector_push(&paired, 0);
	/* A row always comes after the one above it. */
	for (uint32_t id = 1; id < hist.rows.count; id++) {
		const struct row *row = &hist.rows.at[id];
		const char *name =
			pairing_name(pairing, keys->at[row->level - 1], row->key.id, &hist.labels);

		vector_push(&paired, add_row(comparison, side, paired.at[row->key.parent], name,
					     hist_costs(&hist, id)));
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

/* Cost that has no type is not shown, but a gate watches it too. */
static void add_untyped(struct comparison *comparison, enum side side,
			const struct type_report *types)
{
	struct workspace *workspace = types->workspace;
	struct cost other[MAX_EVENTS] = { 0 }, untyped[MAX_EVENTS] = { 0 };

	vector_each(cell, &workspace->profile.cells)
		if (workspace->profile.catalog.events.at[cell->key.event].role == ROLE_OTHER &&
		    workspace_shows(workspace, cell))
			cost_add(&other[cell->key.event], cell->cost);
	for (enum untyped_reason reason = 0; reason < UNTYPED_FILTERED; reason++)
		vector_each(event, &types->events)
			cost_add(&untyped[*event], types->untyped[reason][*event]);
	uint32_t rows[] = { add_row(comparison, side, 0, "(other)", other),
			    add_row(comparison, side, 0, "(untyped)", untyped) };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		comparison->rows.at[rows[i]].is_hidden = true;
}

static void add_types(struct comparison *comparison, enum side side, const struct pairing *pairing)
{
	struct display_settings *display = &pairing->own->display;
	AUTO(type_report_free) struct type_report types = { 0 };
	double limit = display->percent_limit;

	/* A type that is under the limit on one side is not new, or gone. */
	display->percent_limit = 0;
	type_report_build(&types, pairing->own, comparison->request->subject, NULL);
	display->percent_limit = limit;
	check_sight(comparison, pairing, sort_key_named("type"));
	if (side == SIDE_NEW && types.has_unknown_name)
		comparison->blind_spot =
			"a name after --data-type is in no binary that could be read";
	vector_each(entry, &types.types)
		add_member(comparison, side, 0, &entry->root);
	if (!comparison->request->subject)
		add_untyped(comparison, side, &types);
}

static void add_side(struct comparison *comparison, enum side side, struct pairing pairing)
{
	add_row(comparison, side, NO_ID, "", pairing.own->profile.totals);
	if (comparison->request->comparison.by_types)
		add_types(comparison, side, &pairing);
	else
		add_table(comparison, side, &pairing);
	key_table_free(&pairing.renamings);
}

static bool is_shown(const struct comparison *comparison, uint32_t row)
{
	for (size_t column = 0; column < comparison_all_columns(comparison); column++) {
		struct change change = comparison_column(comparison, row, column);
		double share = MAX(change.share[SIDE_BASE], change.share[SIDE_NEW]);

		if (share > 0 && share >= comparison->workspace->display.percent_limit)
			return true;
	}
	return false;
}

/* How far a row moved, and then how large it is. */
static void weigh_row(const struct comparison *comparison, uint32_t row, long double weights[2])
{
	bool by_misses = comparison->workspace->display.order == ORDER_BY_MISS;
	struct change change =
		comparison_column(comparison, row,
				  comparison->leads_with_time ? comparison->column_count + by_misses
							      : comparison->sort_event);
	struct cost sums[SIDES];

	weights[0] = fabs(change.points);
	weights[1] = change.share[SIDE_NEW];
	if (!comparison->order.is_counted)
		return;
	comparison_sum(comparison, row, &comparison->order, sums);
	weights[1] = sums[SIDE_NEW].period;
	weights[0] = fabsl(weights[1] - sums[SIDE_BASE].period);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct comparison *comparison = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	long double one[2], other[2];

	weigh_row(comparison, a, one);
	weigh_row(comparison, b, other);
	int order = COMPARE(other[0], one[0]) ?: COMPARE(other[1], one[1]);

	for (; !order && a != b;
	     a = comparison->rows.at[a].key.parent, b = comparison->rows.at[b].key.parent)
		order = strcmp(comparison->rows.at[a].key.name, comparison->rows.at[b].key.name);
	return order;
}

static struct error *load_base(struct comparison *comparison, const char *path)
{
	struct display_settings display = comparison->workspace->display;

	comparison->base_settings = *comparison->workspace->load;
	memset(&comparison->base_settings.inputs, 0, sizeof(comparison->base_settings.inputs));
	vector_push(&comparison->base_settings.inputs, path);
	comparison->base_settings.tally.tries_symfs_last = false;
	display.sort_event = 0;
	display.order = ORDER_BY_DEFAULT;
	/* These are ids in the other side's catalog. */
	memset(&display.filter.symbol_places, 0, sizeof(display.filter.symbol_places));
	TRY(workspace_init(&comparison->base, &comparison->base_settings, &display));
	return workspace_load(&comparison->base, (struct load_observer){ 0 });
}

struct error *comparison_build(struct comparison *comparison, struct workspace *workspace,
			       const struct view_request *request)
{
	bool is_flat = request->comparison.is_flat && !request->comparison.by_types;
	struct workspace *base = &comparison->base;

	comparison->workspace = workspace;
	comparison->request = request;
	comparison->flat_depth = is_flat ? request->table.keys->count : 0;
	TRY(load_base(comparison, request->comparison.base));
	comparison->base_name =
		catalog_printable(&workspace->profile.catalog, base->profile.recordings.at->name);
	if (!workspace_event_count(workspace))
		return error_new("there are no events to compare");
	comparison->is_about_types = request->comparison.by_types;
	vector_each(key, request->table.keys)
		comparison->is_about_types |= (*key)->needs_types;
	comparison->order = measure_of_order(workspace, comparison->is_about_types);
	TRY(pair_events(comparison, true));
	TRY(pair_events(comparison, false));
	comparison->time_columns = pairs_all_time(comparison) ? 2 : 0;
	comparison->leads_with_time = comparison->time_columns &&
				      (workspace->display.order || !workspace->display.picks_event);
	/* The base's events may be in another order. */
	base->display.sort_event = comparison->events[SIDE_BASE].at[comparison->sort_event];
	add_side(comparison, SIDE_BASE, (struct pairing){ base, .other = workspace });
	add_side(comparison, SIDE_NEW, (struct pairing){ workspace, .other = base });
	for (uint32_t id = 1; id < comparison->rows.count; id++) {
		const struct paired_row *row = &comparison->rows.at[id];

		if ((!is_flat || row->depth == comparison->flat_depth) && !row->is_hidden &&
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
	measure_free(&comparison->order);
	workspace_free(&comparison->base);
	vector_free(&comparison->base_settings.inputs);
	vector_free(&comparison->events[SIDE_BASE]);
	vector_free(&comparison->events[SIDE_NEW]);
}

uint32_t comparison_index_of(const struct comparison *comparison, uint32_t event)
{
	for (uint32_t index = 0; index < comparison->events->count; index++)
		if (comparison->events[SIDE_NEW].at[index] == event)
			return index;
	return NO_ID;
}

void comparison_sum(const struct comparison *comparison, uint32_t row,
		    const struct measure *measure, struct cost sums[SIDES])
{
	struct cost costs[MAX_EVENTS];

	for (enum side side = 0; side < SIDES; side++) {
		vector_each(event, &measure->events) {
			uint32_t index = comparison_index_of(comparison, *event);

			costs[*event] = index == NO_ID
						? (struct cost){ 0 }
						: *comparison_cost(comparison, row, side, index);
		}
		sums[side] = measure_sum(measure, comparison->workspace, costs);
	}
}

struct change change_between(const struct cost part[SIDES], const struct cost whole[SIDES],
			     bool is_exact)
{
	struct change change = { 0 };
	double variance = 0;

	for (enum side side = 0; side < SIDES; side++) {
		double samples = (double)whole[side].samples;

		change.period[side] = part[side].period;
		change.share[side] = percent_of(part[side].period, whole[side].period);
		/* One more sample in the row and one outside it keep rare rows from looking
		 * certain. */
		double share = (MIN(change.share[side], 100) / 100 * samples + 1) / (samples + 2);

		variance += share * (1 - share) / (samples + 2);
	}
	change.points = change.share[SIDE_NEW] - change.share[SIDE_BASE];
	change.standard_error = is_exact ? 0 : 100 * sqrt(variance);
	change.is_within_error = fabs(change.points) <= 1.96 * change.standard_error;
	return change;
}

struct change comparison_change(const struct comparison *comparison, uint32_t row, size_t event)
{
	struct cost part[SIDES], whole[SIDES];

	for (enum side side = 0; side < SIDES; side++) {
		part[side] = *comparison_cost(comparison, row, side, event);
		whole[side] = *comparison_cost(comparison, 0, side, event);
	}
	struct change change =
		change_between(part, whole, event_is_exact(comparison_event(comparison, event)));

	change.is_within_error &= !event_is_counted(comparison_event(comparison, event));
	return change;
}

static struct cost time_of(const struct comparison *comparison, uint32_t row, enum side side,
			   bool only_misses)
{
	struct cost sum = { 0 };

	for (size_t event = 0; event < comparison->events->count; event++)
		if (profile_counts_as_time(&comparison->workspace->profile,
					   comparison->events[SIDE_NEW].at[event]))
			cost_add(&sum, *comparison_cost(comparison, row, side, event));
	/* A tick that is in two events is one sample. */
	return (struct cost){ .samples = sum.samples * percent_of(sum.time, sum.period) / 100,
			      .period = only_misses ? sum.miss : sum.time };
}

struct change comparison_column(const struct comparison *comparison, uint32_t row, size_t column)
{
	struct cost part[SIDES], whole[SIDES];

	if (column < comparison->column_count)
		return comparison_change(comparison, row, column);
	for (enum side side = 0; side < SIDES; side++) {
		part[side] = time_of(comparison, row, side, column > comparison->column_count);
		whole[side] = time_of(comparison, 0, side, false);
	}
	return change_between(part, whole, false);
}

const char *comparison_column_name(const struct comparison *comparison, size_t column)
{
	if (column < comparison->column_count)
		return comparison_event(comparison, column)->name;
	return metric_name(comparison->workspace,
			   metric_time(comparison->workspace) + column - comparison->column_count);
}

const char *comparison_state(const struct comparison *comparison, uint32_t row)
{
	const bool *is_in = comparison->rows.at[row].is_in;

	return !is_in[SIDE_BASE] ? "new" : !is_in[SIDE_NEW] ? "gone" : "both";
}

const struct event *comparison_event(const struct comparison *comparison, size_t event)
{
	return &comparison->workspace->profile.catalog.events
			.at[comparison->events[SIDE_NEW].at[event]];
}

char *comparison_full_name(const struct comparison *comparison, uint32_t row)
{
	const struct paired_row *own = &comparison->rows.at[row];

	if (own->depth <= 1)
		return must_strdup(own->key.name);
	AUTO_FREE char *above = comparison_full_name(comparison, own->key.parent);

	return must_format("%s%s%s", above, comparison->request->comparison.by_types ? "." : " / ",
			   own->key.name);
}
