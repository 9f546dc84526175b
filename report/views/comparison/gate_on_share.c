/* Trips if what a gate names has more than its limit of any measure. */
#include "common/base/text.h"
#include "report/views/comparison/blind_spots.h"
#include "report/views/comparison/gate_target.h"
#include "report/views/comparison/gates.h"

struct matched_row {
	const char *key; /* its name, which the clones of a function share */
	const struct cell *last_cell;
	struct cost *costs;
};

/* All costs have an item for each event. */
struct judging {
	struct workspace *workspace;
	const struct share_gate *gate;
	bool is_inclusive;
	VECTOR(struct gate_target *) targets;
	struct paths paths;
	struct arena arena;
	KEY_TABLE(struct matched_row) rows;
	bool has_samples; /* that the filters keep */
	struct cost matched[MAX_EVENTS];
	struct cost relevant[MAX_EVENTS]; /* in sight or not */
	struct cost hidden[LIKELY_HIDES + 1][MAX_EVENTS];
};

static void count_row(struct judging *j, const struct cell *cell, const struct code_frame *frame)
{
	const struct sort_key *key = j->gate->key;
	struct label label =
		key->label_of(j->workspace, key->id_of(j->workspace, &cell->key, frame), &j->arena);
	struct matched_row *row =
		key_table_get(&j->rows, sort_key_plain_name(j->workspace, key,
							    &(struct label){ .text = label.text }));

	row->costs = row->costs
			     ?: arena_alloc(&j->arena, workspace_event_count(j->workspace) *
							       sizeof(struct cost));
	if (row->last_cell != cell)
		cost_add(&row->costs[cell->key.event], cell->cost);
	row->last_cell = cell;
}

/* Every target sees every frame, kept or not, since that is how it learns that it exists. */
static bool count_frame(struct judging *j, const struct cell *cell, struct code_frame frame)
{
	bool matches = false;

	if (frame.function == CUT_FUNCTION)
		return false;
	vector_each(target, &j->targets)
		matches |= gate_target_matches(*target, &cell->key, &frame);
	if (!filter_keeps(j->workspace->filter, &j->workspace->profile.catalog, &cell->key,
			  j->is_inclusive ? frame.function : cell->key.function))
		return false;
	j->has_samples = true;
	if (matches)
		count_row(j, cell, &frame);
	return matches;
}

static bool count_frames(struct judging *j, const struct cell *cell)
{
	struct paths *paths = &j->paths;
	bool matches = false;

	if (j->is_inclusive) {
		const u32_vector *path = paths_of_cell(paths, &cell->key);

		for (size_t i = path->count; i--;)
			matches |= count_frame(j, cell, paths_frame(paths, path->at[i]));
		return matches;
	}
	if (!j->gate->key->is_function)
		return count_frame(j, cell, paths_own_frame(paths, &cell->key));
	struct code_span span = paths_expand(paths, cell_blamed_location(&cell->key));

	for (uint32_t i = 0; i < span.count; i++)
		matches |= count_frame(j, cell, paths_frame_in(paths, span, i));
	return matches;
}

static void count_cell(struct judging *j, const struct cell *cell)
{
	bool matches = count_frames(j, cell);
	enum hiding hiding = CANNOT_HIDE;

	if (matches)
		cost_add(&j->matched[cell->key.event], cell->cost);
	enum sight sight = blind_spot_test(j->workspace, j->gate->key, &cell->key);

	if (sight != BESIDE_THE_POINT)
		cost_add(&j->relevant[cell->key.event], cell->cost);
	if (matches || !workspace_shows(j->workspace, cell))
		return;
	vector_each(target, &j->targets)
		hiding =
			MAX(hiding, gate_target_hiding(*target, &cell->key, sight == OUT_OF_SIGHT));
	cost_add(&j->hidden[hiding][cell->key.event], cell->cost);
}

static double share_of(const struct judging *j, const struct measure *measure,
		       const struct cost *costs)
{
	return percent_of(measure_sum(measure, j->workspace, costs).period,
			  measure_sum(measure, j->workspace, j->workspace->profile.totals).period);
}

static double matched_share(const struct judging *j, const struct measure *measure)
{
	return share_of(j, measure, j->matched);
}

static bool has_enough_samples(const struct judging *j, const struct measure *measure)
{
	return measure->is_exact ||
	       measure_sum(measure, j->workspace, j->workspace->profile.totals).samples >=
		       FEWEST_SAMPLES_TO_JUDGE;
}

/* Whether samples out of sight could take the share over the limit. A few such always exist. */
static bool is_blind(const struct judging *j, const struct measure *measure)
{
	double likely = share_of(j, measure, j->hidden[LIKELY_HIDES]),
	       possible = likely + share_of(j, measure, j->hidden[MAY_HIDE]);
	bool is_most = 2 * possible > share_of(j, measure, j->relevant);

	return matched_share(j, measure) + (is_most ? possible : likely) > j->gate->limit;
}

static char *doubt_about_passing(struct judging *j, const measure_vector *measures)
{
	const char *doubt = blind_spot_in_stacks(j->workspace, j->gate->key);

	vector_each(measure, measures)
		if (!doubt && has_enough_samples(j, measure) && is_blind(j, measure))
			doubt = blind_spot_reason(j->workspace, j->gate->key);
	char *own = doubt ? must_strdup(doubt) : NULL;

	vector_each(target, &j->targets)
		own = own ?: gate_target_doubt(*target);
	return own;
}

static void judge(struct judging *j, const measure_vector *measures, struct gate_outcome *outcome)
{
	const struct measure *worst = measures->at;
	bool is_too_short = false;

	vector_each(measure, measures) {
		if (!has_enough_samples(j, measure))
			is_too_short |= !measure->may_be_rare;
		else if (matched_share(j, measure) > matched_share(j, worst))
			worst = measure;
	}
	vector_each(row, &j->rows)
		if (share_of(j, worst, row->costs) > 0)
			vector_push(&outcome->rows,
				    { must_strdup(row->key), share_of(j, worst, row->costs) });
	outcome->failed = matched_share(j, worst) > j->gate->limit;
	outcome->tells_of_passing = !outcome->rows.count;
	if (!j->has_samples || is_too_short)
		outcome->doubt = must_strdup(j->has_samples ? DOUBT_FEW_SAMPLES
							    : doubt_of_nothing(j->workspace));
	else if (!outcome->failed)
		outcome->doubt = doubt_about_passing(j, measures);
	outcome->message =
		!outcome->rows.count
			? must_format("nothing that matches%s has %s of %s",
				      filter_details(j->workspace->filter)
					      ? " and passes the filters"
					      : "",
				      counts_noun(j->workspace), worst->name)
			: must_format("what matches has %.2f%% of %s, and the limit is %g%%",
				      matched_share(j, worst), worst->name, j->gate->limit);
}

struct gate_outcome gate_on_share(struct workspace *workspace, const struct share_gate *gate)
{
	AUTO(measures_free)
	measure_vector measures =
		measures_list(workspace, gate->key->needs_types, gate->key->needs_types);
	struct gate_outcome outcome = { .gate = text_printable(gate->typed) };
	struct judging j = { workspace, gate, workspace->display.counts_callers,
			     .paths = workspace_paths(workspace, gate->key->needs_lines) };

	j.paths.with_inlines = true;
	vector_each(name, &gate->names)
		vector_push(&j.targets, gate_target_create(workspace, gate->key, *name));
	vector_each(cell, &workspace->profile.cells)
		count_cell(&j, cell);
	judge(&j, &measures, &outcome);
	vector_each(target, &j.targets)
		gate_target_destroy(*target);
	vector_free(&j.targets);
	paths_forget(&j.paths);
	arena_free(&j.arena);
	key_table_free(&j.rows);
	return outcome;
}
