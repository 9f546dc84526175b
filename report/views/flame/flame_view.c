/* The flame graph, which only the page has. */
#include <math.h>

#include "report/views/comparison/comparison.h"
#include "report/views/flame/flame.h"
#include "report/views/view.h"

EMBED(flame_style, EMBEDDED_FILE("report/views/flame/flame.css"));
EMBED(flame_script,
      EMBEDDED_FILE("report/views/flame/frames.js") EMBEDDED_FILE("report/views/flame/calls.js")
	      EMBEDDED_FILE("report/views/flame/flame_graph.js")
		      EMBEDDED_FILE("report/views/flame/flame.js"));

void flame_values(const struct flame *flame, const struct own_cost *own, uint64_t *values)
{
	for (size_t metric = metric_count(flame->tree.workspace); metric--;)
		values[metric] = own_cost_value(&flame->tree, own, metric);
}

/* `events` has the new side's number for each of this side's, or NO_ID. */
static void add_side(struct flame *flame, enum side side, const uint32_t *events)
{
	struct stack_source *source = &flame->tree.sources[side];
	const struct profile *profile = &source->workspace->profile;
	struct cost totals[MAX_EVENTS] = { 0 };

	vector_each(cell, &profile->cells)
		if (events[cell->key.event] != NO_ID)
			stack_tree_add(&flame->tree, side, cell, events[cell->key.event]);
	for (size_t event = 0; event < profile->catalog.events.count; event++)
		if (events[event] != NO_ID)
			totals[events[event]] = profile->totals[event];
	for (size_t metric = metric_count(flame->tree.workspace); metric--;)
		flame->totals[side][metric] = metric_value(flame->tree.workspace, metric, totals);
}

static void add_base(struct flame *flame, struct comparison *comparison)
{
	uint32_t events[MAX_EVENTS];

	memset(events, 0xff, sizeof(events));
	for (size_t i = 0; i < comparison->events->count; i++)
		events[comparison->events[SIDE_BASE].at[i]] = comparison->events[SIDE_NEW].at[i];
	pairing_find_renaming(&comparison->pairings[SIDE_BASE], sort_key_named("comm"));
	stack_tree_pair(&flame->tree, comparison->pairings);
	add_side(flame, SIDE_BASE, events);
}

static void weigh_costs(struct flame *flame)
{
	const struct workspace *workspace = flame->tree.workspace;
	size_t metrics = metric_count(workspace);
	uint64_t values[MOST_METRICS] = { 0 };

	vector_each(own, &flame->tree.costs) {
		const uint64_t *totals = flame->totals[own->key.side];
		double greatest = 0;

		flame_values(flame, own, values);
		for (size_t metric = 0; metric < metrics; metric++)
			greatest = MAX(greatest,
				       percent_of(values[metric],
						  totals[MIN(metric, metric_time(workspace))]));
		vector_push(&flame->weights, (uint64_t)ceil(greatest * WEIGHT_OF_A_PERCENT));
	}
}

static struct error *build(void *model, struct view_set *set)
{
	struct comparison *comparison = view_model(set, &comparison_view);
	struct flame *flame = model;
	uint32_t events[MAX_EVENTS];

	stack_tree_init(&flame->tree, set->workspace);
	if (comparison->column_count && !set->error)
		add_base(flame, comparison);
	for (uint32_t event = 0; event < MAX_EVENTS; event++)
		events[event] = event;
	add_side(flame, SIDE_NEW, events);
	weigh_costs(flame);
	flame_build_graphs(flame);
	flame_find_calls(flame);
	stack_tree_drop_frames(&flame->tree);
	vector_free(&flame->weights);
	return NULL;
}

static void destroy(void *model)
{
	struct flame *flame = model;

	stack_tree_free(&flame->tree);
	for (enum graph_kind kind = 0; kind < GRAPH_KINDS; kind++) {
		prefix_tree_free(&flame->graphs[kind].frames);
		series_free(&flame->graphs[kind].values);
	}
	vector_free(&flame->calls.pairs);
	series_free(&flame->calls.values);
}

typedef KEY_SET(const char *) text_set;

/* -1 for NO_ID. */
static json_object *text_number(const struct flame *flame, text_set *texts, uint32_t name)
{
	return json_object_new_int(
		name == NO_ID ? -1
			      : (int32_t)key_table_intern(texts, flame->tree.names.at[name].key));
}

/* As columns rather than a tree, so that nothing recurses as deep as a stack. */
static void put_graph(json_object *object, const struct flame *flame, const struct graph *graph,
		      text_set *texts)
{
	json_object *names = json_put(object, "names", json_object_new_array());
	json_object *parents = json_put(object, "parents", json_object_new_array());

	vector_each(frame, &graph->frames.nodes) {
		json_object_array_add(names, text_number(flame, texts, frame->label));
		json_object_array_add(parents,
				      json_object_new_uint64((uint32_t)(frame->parent + 1)));
	}
	json_put(object, "values", series_to_json(&graph->values, SIDES));
	json_put_cutoff(object, graph->least);
}

static void put_calls(json_object *object, const struct flame *flame, text_set *texts)
{
	json_object *callers = json_put(object, "callers", json_object_new_array());
	json_object *callees = json_put(object, "callees", json_object_new_array());

	vector_each(pair, &flame->calls.pairs) {
		json_object_array_add(callers, text_number(flame, texts, pair->parent));
		json_object_array_add(callees, text_number(flame, texts, pair->label));
	}
	json_put(object, "values", series_to_json(&flame->calls.values, 1));
	json_put_cutoff(object, flame->calls.least);
}

static void to_page(void *model, json_object *object)
{
	const struct flame *flame = model;
	const struct workspace *workspace = flame->tree.workspace;
	text_set texts = { 0 };

	for (enum graph_kind kind = 0; kind < GRAPH_KINDS; kind++)
		put_graph(json_append(object, "graphs", json_object_new_object()), flame,
			  &flame->graphs[kind], &texts);
	put_calls(json_put(object, "calls", json_object_new_object()), flame, &texts);
	json_put_strings(object, "texts", &texts);
	json_put_number(object, "cut_stacks", workspace->profile.cut_stacks);
	json_put(object, "is_filtered",
		 json_object_new_boolean(filter_details(workspace->filter) != 0));
	json_put(object, "has_stacks", json_object_new_boolean(workspace_has_stacks(workspace)));
	for (size_t metric = 0;
	     flame->tree.sources[SIDE_BASE].workspace && metric < metric_count(workspace); metric++)
		json_append(object, "base_totals",
			    json_object_new_uint64(flame->totals[SIDE_BASE][metric]));
	key_table_free(&texts);
}

const struct view flame_view = {
	.name = "flame",
	.details = STACK_TREE_DETAILS,
	.model_size = sizeof(struct flame),
	.build = build,
	.destroy = destroy,
	.to_page = to_page,
	.page_style = flame_style,
	.page_script = flame_script,
};
