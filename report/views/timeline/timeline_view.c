/* The timeline, which only the page has, and what narrows the table and the flame graph to a range.
 */
#include <inttypes.h>

#include "report/output/sums.h"
#include "report/views/flame/flame.h"
#include "report/views/table/table_printers.h"
#include "report/views/timeline/axis.h"
#include "report/views/timeline/lanes.h"
#include "report/views/timeline/ranges.h"
#include "report/workspace/counts.h"
#include "report/workspace/replay.h"

EMBED(timeline_style, EMBEDDED_FILE("report/views/timeline/timeline.css"));
EMBED(timeline_script, EMBEDDED_FILE("report/views/timeline/lanes.js")
			       EMBEDDED_FILE("report/views/timeline/timeline.js"));

/* Where in the flame graphs the cells of one stack belong. Many batches have the same stacks. */
struct placed_stack {
	struct {
		uint64_t address;
		uint32_t function;
		uint32_t stack;
		uint32_t task;
		uint32_t is_cut;
	} key;
	bool is_shown;
	uint32_t nodes[GRAPH_KINDS];
};

struct timeline {
	struct workspace *workspace;
	struct hist *hist;
	struct flame *flame;
	struct axis axis;
	struct lanes lanes;
	struct page_rows rows;
	/* By slice. */
	struct series totals; /* of sums, whatever the filters hide */
	struct series table;  /* of sums, and again if inclusive; by place on the page */
	struct series graphs[GRAPH_KINDS]; /* of metrics */
	/* Working memory. */
	KEY_TABLE(struct placed_stack) stacks;
	u32_vector callers;
	u64_vector counted_for; /* by place: the last cell that it counted, so that none counts
				   twice */
	uint64_t cell_number;
};

/* To the row and those above it, as far as they are on the page and have not counted this cell. */
static void add_to_rows(struct timeline *timeline, uint32_t row, uint32_t slice,
			const uint64_t *sums)
{
	for (; row && row < timeline->rows.place_count;
	     row = timeline->hist->rows.at[row].key.parent) {
		uint32_t place = timeline->rows.places[row];

		if (place == NO_ID)
			continue;
		if (timeline->counted_for.at[place] == timeline->cell_number)
			return;
		timeline->counted_for.at[place] = timeline->cell_number;
		series_add(&timeline->table, place, slice, sums);
	}
}

static void add_to_table(struct timeline *timeline, const struct cell *cell, uint32_t slice)
{
	size_t count = timeline->totals.width;
	/* Between zeros, so that they can stand for either half of a row. */
	uint64_t padded[3 * MOST_SUMS], *sums = padded + count;

	memset(padded, 0, 3 * count * sizeof(*padded));
	sums_of_cell(timeline->workspace, cell, sums);
	series_add(&timeline->totals, 0, slice, sums);
	timeline->callers.count = 0;
	timeline->cell_number++;
	add_to_rows(timeline, hist_rows_of_cell(timeline->hist, &cell->key, &timeline->callers),
		    slice, sums);
	timeline->cell_number++;
	vector_each(row, &timeline->callers)
		add_to_rows(timeline, *row, slice, padded);
}

static const struct placed_stack *place_stack(struct timeline *timeline, const struct cell *cell)
{
	const struct cell_key *key = &cell->key;
	bool added;
	struct placed_stack *placed =
		key_table_add(&timeline->stacks, &added,
			      { cell_blamed_address(key), key->function, key->stack, key->task,
				key->flags & SITE_STACK_CUT });

	if (!added)
		return placed;
	const u32_vector *names = stack_tree_names(&timeline->flame->tree, SIDE_NEW, cell);

	placed->is_shown = names->count;
	for (enum graph_kind kind = 0; kind < GRAPH_KINDS; kind++)
		placed->nodes[kind] =
			graph_find_frame(&timeline->flame->graphs[kind], kind, names) + 1;
	return placed;
}

static void see_cell(void *context, const struct cell *cell)
{
	struct timeline *timeline = context;
	uint32_t tick = axis_tick_of(&timeline->axis, &cell->key),
		 slice = tick / timeline->axis.ticks_a_slice;
	const struct placed_stack *placed = place_stack(timeline, cell);
	uint64_t values[MOST_METRICS];

	add_to_table(timeline, cell, slice);
	if (!placed->is_shown)
		return;
	for (size_t metric = 0; metric < timeline->graphs->width; metric++)
		values[metric] = metric_of_cell(timeline->workspace, metric, cell);
	lanes_add(&timeline->lanes, &cell->key, tick, values);
	for (enum graph_kind kind = 0; kind < GRAPH_KINDS; kind++)
		series_add(&timeline->graphs[kind], placed->nodes[kind], slice, values);
}

/* Fewer than the profile has, since more would make many more cells of each batch. */
static unsigned needed_details(const struct timeline *timeline)
{
	const struct workspace *workspace = timeline->workspace;
	unsigned details =
		STACK_TREE_DETAILS | DETAIL_TASK | DETAIL_CPU | filter_details(workspace->filter);

	vector_each(key, timeline->hist->request.keys)
		details |= (*key)->details;
	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		details |= workspace->profile.totals[event].weight ? DETAIL_DATA_SOURCE : 0;
	return details & ~DETAIL_LINES;
}

static struct error *build(void *model, struct view_set *set)
{
	struct timeline *timeline = model;
	struct workspace *workspace = set->workspace;

	*timeline = (struct timeline){ workspace, view_model(set, &table_view),
				       view_model(set, &flame_view), .lanes.workspace = workspace };
	if (counts_are_all(workspace) || !workspace->profile.cells.count)
		return NULL;
	unsigned details = needed_details(timeline);
	uint64_t quantum = details & DETAIL_TIME ? workspace->load->tally.time_slice : 0;

	timeline->axis = axis_choose(workspace, quantum);
	if (!timeline->axis.slice_count)
		return NULL;
	lanes_choose(&timeline->lanes);
	timeline->rows = page_rows_choose(timeline->hist);
	while (timeline->counted_for.count < timeline->rows.ids.count)
		vector_push(&timeline->counted_for, 0);
	timeline->totals.width = sums_count(workspace);
	timeline->table.width = sums_count(workspace) * (1 + timeline->hist->request.inclusive);
	for (enum graph_kind kind = 0; kind < GRAPH_KINDS; kind++)
		timeline->graphs[kind].width = metric_count(workspace);
	return workspace_replay_slices(
		workspace, (struct sliced_replay){ details, quantum ?: timeline->axis.tick,
						   timeline, see_cell });
}

static void destroy(void *model)
{
	struct timeline *timeline = model;

	vector_free(&timeline->axis.parts);
	lanes_free(&timeline->lanes);
	page_rows_free(&timeline->rows);
	series_free(&timeline->totals);
	series_free(&timeline->table);
	for (enum graph_kind kind = 0; kind < GRAPH_KINDS; kind++)
		series_free(&timeline->graphs[kind]);
	key_table_free(&timeline->stacks);
	vector_free(&timeline->callers);
	vector_free(&timeline->counted_for);
}

static json_object *table_ranges(const struct timeline *timeline)
{
	const struct workspace *workspace = timeline->workspace;
	uint64_t wholes[2 * MOST_SUMS];

	sums_of_costs(workspace, workspace->profile.totals, wholes);
	sums_of_costs(workspace, workspace->profile.totals, wholes + timeline->totals.width);
	return ranges_to_json(&(struct ranges){ timeline->table, wholes, timeline->rows.ids.count,
						.slice_count = timeline->axis.slice_count });
}

static json_object *graph_ranges(const struct timeline *timeline, enum graph_kind kind)
{
	AUTO_VECTOR u32_vector parents = { 0 };

	vector_push(&parents, 0);
	vector_each(frame, &timeline->flame->graphs[kind].frames.nodes)
		vector_push(&parents, frame->parent + 1);
	return ranges_to_json(&(struct ranges){ timeline->graphs[kind],
						timeline->flame->totals[SIDE_NEW], parents.count,
						parents.at, timeline->axis.slice_count });
}

static void to_page(void *model, json_object *object)
{
	const struct timeline *timeline = model;
	const struct axis *axis = &timeline->axis;

	if (!axis->slice_count)
		return;
	json_put_number(object, "tick", axis->tick);
	json_put_number(object, "ticks_a_slice", axis->ticks_a_slice);
	json_put_number(object, "slices", axis->slice_count);
	vector_each(part, &axis->parts) {
		json_object *entry = json_append(object, "parts", json_object_new_object());
		/* As text, since it may have more digits than a script's numbers. */
		AUTO_FREE char *start = must_format("%" PRIu64, part->start);

		json_put_text(entry, "start", start);
		json_put_number(entry, "first_slice", part->first_slice);
	}
	lanes_to_json(&timeline->lanes, (size_t)axis->slice_count * axis->ticks_a_slice, object);
	json_put(object, "totals", series_to_json(&timeline->totals, axis->slice_count));
	json_put(object, "table", table_ranges(timeline));
	for (enum graph_kind kind = 0; kind < GRAPH_KINDS; kind++)
		json_append(object, "graphs", graph_ranges(timeline, kind));
}

const struct view timeline_view = {
	.name = "timeline",
	.traits = VIEW_REPLAYS | VIEW_READS_TIMES,
	.details = DETAIL_TASK,
	.model_size = sizeof(struct timeline),
	.build = build,
	.destroy = destroy,
	.to_page = to_page,
	.page_style = timeline_style,
	.page_script = timeline_script,
};
