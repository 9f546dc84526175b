/* Cuts a stack tree down to the frames that the page has room for, upright and inverted. */
#include "report/output/cutoff.h"
#include "report/views/flame/flame.h"

/* Inverted stacks share few frames. Past so many, the smallest are not even tried. */
#define MOST_TRIED 500000
#define LEAST_TRIED 0.001

/* A tree to choose from, with the frame that each of the stack tree's costs is in, or NO_ID. */
struct candidates {
	const struct prefix_node *nodes;
	size_t count;
	const uint32_t *frame_of_cost;
	double least;
};

struct chosen {
	uint32_t candidate;
	uint32_t depth;
	uint32_t parent; /* as kept, once that is known */
	const char *name;
};

static uint64_t *weigh_frames(const struct flame *flame, const struct candidates *all)
{
	uint64_t *weights = must_calloc(all->count, sizeof(*weights));

	for (size_t cost = 0; cost < flame->weights.count; cost++)
		if (all->frame_of_cost[cost] != NO_ID)
			weights[all->frame_of_cost[cost]] += flame->weights.at[cost];
	for (size_t frame = all->count; frame--;)
		if (all->nodes[frame].parent != NO_ID)
			weights[all->nodes[frame].parent] += weights[frame];
	return weights;
}

static double least_percent(const struct flame *flame, const struct candidates *all,
			    const uint64_t *weights)
{
	const struct stack_tree *tree = &flame->tree;
	AUTO_FREE uint64_t *of_name = must_calloc(tree->names.count, sizeof(*of_name));
	size_t sides = 1 + !!tree->sources[SIDE_BASE].workspace;
	size_t size = 11 + sides * (1 + 3 * metric_count(tree->workspace));
	struct cutoff cutoff = { 0 };

	for (size_t frame = 0; frame < all->count; frame++) {
		uint64_t *greatest = &of_name[all->nodes[frame].label];

		*greatest = MAX(*greatest, weights[frame]);
		cutoff_add(&cutoff, (double)weights[frame] / WEIGHT_OF_A_PERCENT, size);
	}
	for (size_t name = 0; name < tree->names.count; name++)
		cutoff_add(&cutoff, (double)of_name[name] / WEIGHT_OF_A_PERCENT,
			   strlen(tree->names.at[name].key) + 3);
	return MAX(cutoff_least(&cutoff, ROOM_FOR_FLAME_GRAPH), all->least);
}

static int compare_chosen(const void *left, const void *right)
{
	const struct chosen *a = left, *b = right;

	return COMPARE(a->depth, b->depth) ?: COMPARE(a->parent, b->parent) ?: strcmp(a->name, b->name);
}

/* Returns the new id of each candidate, or of its nearest kept parent. */
static uint32_t *keep_frames(const struct flame *flame, const struct candidates *all,
			     struct graph *graph)
{
	AUTO_FREE uint64_t *weights = weigh_frames(flame, all);
	AUTO_VECTOR VECTOR(struct chosen) chosen = { 0 };
	uint32_t *ids = must_calloc(all->count, sizeof(*ids));

	graph->least = least_percent(flame, all, weights);
	/* At first, `ids` has the depth of each chosen frame. */
	for (uint32_t frame = 0; frame < all->count; frame++) {
		struct prefix_node node = all->nodes[frame];

		ids[frame] = NO_ID;
		if ((double)weights[frame] / WEIGHT_OF_A_PERCENT < graph->least)
			continue;
		ids[frame] = node.parent == NO_ID ? 0 : ids[node.parent] + 1;
		vector_push(&chosen,
			    { frame, ids[frame], NO_ID, flame->tree.names.at[node.label].key });
	}
	vector_sort(&chosen, compare_chosen);
	for (size_t first = 0, end; first < chosen.count; first = end) {
		for (end = first;
		     end < chosen.count && chosen.at[end].depth == chosen.at[first].depth; end++)
			if (first)
				chosen.at[end].parent =
					ids[all->nodes[chosen.at[end].candidate].parent];
		qsort(chosen.at + first, end - first, sizeof(*chosen.at), compare_chosen);
		for (const struct chosen *at = chosen.at + first; at < chosen.at + end; at++)
			ids[at->candidate] = prefix_tree_extend(&graph->frames, at->parent,
								all->nodes[at->candidate].label);
	}
	for (size_t frame = 0; frame < all->count; frame++)
		if (ids[frame] == NO_ID && all->nodes[frame].parent != NO_ID)
			ids[frame] = ids[all->nodes[frame].parent];
	return ids;
}

static void build_graph(const struct flame *flame, const struct candidates *all,
			struct graph *graph)
{
	AUTO_FREE uint32_t *ids = keep_frames(flame, all, graph);
	uint64_t values[MOST_METRICS];

	graph->values.width = metric_count(flame->tree.workspace);
	vector_each(own, &flame->tree.costs) {
		uint32_t frame = all->frame_of_cost[own - flame->tree.costs.at];

		flame_values(flame, own, values);
		series_add(&graph->values, frame == NO_ID ? 0 : ids[frame] + 1, own->key.side,
			   values);
	}
}

/* One of the stack tree's costs on its way from the sampled function to the command. */
struct climber {
	uint32_t cost;
	uint32_t upright; /* the frame to take next */
	uint32_t step;	  /* among this level's */
};

/* Grows level by level, so that no frame under `least` gets children. Returns that. */
static double invert(const struct flame *flame, struct prefix_tree *inverted,
		     uint32_t *frame_of_cost)
{
	const struct prefix_node *upright = flame->tree.frames.nodes.at;
	double least = 0;
	AUTO_VECTOR VECTOR(struct climber) climbers = { 0 };
	KEY_TABLE(struct {
		struct prefix_node key;
		uint64_t weight;
	}) steps = { 0 };

	vector_each(own, &flame->tree.costs)
		frame_of_cost[vector_push(&climbers,
					  { own - flame->tree.costs.at, own->key.frame, 0 })
				      ->cost] = NO_ID;
	while (climbers.count) {
		size_t kept = 0;

		key_table_clear(&steps);
		vector_each(at, &climbers) {
			at->step = key_table_intern(
				&steps, { frame_of_cost[at->cost], upright[at->upright].label });
			steps.at[at->step].weight += flame->weights.at[at->cost];
		}
		if (inverted->nodes.count + steps.count > MOST_TRIED)
			least = LEAST_TRIED;
		vector_each(at, &climbers) {
			if ((double)steps.at[at->step].weight / WEIGHT_OF_A_PERCENT < least)
				continue;
			struct prefix_node node = steps.at[at->step].key;

			frame_of_cost[at->cost] =
				prefix_tree_extend(inverted, node.parent, node.label);
			at->upright = upright[at->upright].parent;
			if (at->upright != NO_ID)
				climbers.at[kept++] = *at;
		}
		climbers.count = kept;
	}
	key_table_free(&steps);
	return least;
}

void flame_build_graphs(struct flame *flame)
{
	const struct stack_tree *tree = &flame->tree;
	AUTO_FREE uint32_t *frame_of_cost = must_calloc(tree->costs.count, sizeof(*frame_of_cost));
	AUTO(prefix_tree_free) struct prefix_tree inverted = { 0 };

	vector_each(own, &tree->costs)
		frame_of_cost[own - tree->costs.at] = own->key.frame;
	build_graph(flame,
		    &(struct candidates){ tree->frames.nodes.at, tree->frames.nodes.count,
					  frame_of_cost, 0 },
		    &flame->graphs[GRAPH_UPRIGHT]);
	double least = invert(flame, &inverted, frame_of_cost);

	build_graph(flame,
		    &(struct candidates){ inverted.nodes.at, inverted.nodes.count, frame_of_cost,
					  least },
		    &flame->graphs[GRAPH_INVERTED]);
}

uint32_t graph_find_frame(const struct graph *graph, enum graph_kind kind, const u32_vector *names)
{
	uint32_t frame = NO_ID;

	for (size_t i = 0; i < names->count; i++) {
		uint32_t child = prefix_tree_find(
			&graph->frames, frame,
			names->at[kind == GRAPH_INVERTED ? names->count - 1 - i : i]);

		if (child == NO_ID)
			break;
		frame = child;
	}
	return frame;
}
