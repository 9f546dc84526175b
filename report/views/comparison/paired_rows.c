/* Fills in the rows of a comparison, from each side's table or types. */
#include "report/views/comparison/blind_spots.h"
#include "report/views/comparison/comparison.h"
#include "report/views/members/type_report.h"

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

void comparison_add_rows(struct comparison *comparison, enum side side)
{
	struct pairing *pairing = &comparison->pairings[side];

	add_row(comparison, side, NO_ID, "", pairing->own->profile.totals);
	if (comparison->request->comparison.by_types)
		add_types(comparison, side, pairing);
	else
		add_table(comparison, side, pairing);
}
