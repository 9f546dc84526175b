/* The flame graph, which only the page has. */
#include "report/profile/cell_order.h"
#include "report/views/flame/stack_tree.h"
#include "report/views/view.h"

EMBED(flame_script, EMBEDDED_FILE("report/views/flame/flame.js"));

enum {
	MOST_FRAMES = 50000
};

/* The least percentage of a frame is the first of these that leaves no more than that many. */
static const double limits[] = { 0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10 };

/* The frames that are large enough. The cost of the others is their nearest kept caller's own. */
struct flame {
	struct workspace *workspace;
	KEY_SET(const char *) names;
	VECTOR(struct prefix_node) frames;
	u64_vector periods; /* each frame's own, for each metric */
	double limit;
};

/* Raises each frame's rank to the last of the limits that it reaches in that metric. */
static void rank_frames(const struct stack_tree *tree, size_t metric, uint8_t *ranks)
{
	size_t count = tree->frames.nodes.count;
	AUTO_FREE float *sums = must_calloc(count, sizeof(*sums));
	uint64_t whole = 0;

	vector_each(own, &tree->costs) {
		uint64_t value = own_cost_value(tree, own, metric);

		sums[own->key.frame] += (float)value;
		whole += value;
	}
	for (size_t frame = count; whole && frame--;) {
		uint32_t parent = tree->frames.nodes.at[frame].parent;

		while (ranks[frame] + 1U < ARRAY_SIZE(limits) &&
		       100.0 * sums[frame] >= limits[ranks[frame] + 1] * (double)whole)
			ranks[frame]++;
		if (parent != NO_ID)
			sums[parent] += sums[frame];
	}
}

static size_t least_rank(const uint8_t *ranks, size_t count)
{
	size_t with_rank[ARRAY_SIZE(limits)] = { 0 }, least = 0;

	for (size_t frame = 0; frame < count; frame++)
		with_rank[ranks[frame]]++;
	while (count > MOST_FRAMES && least + 1 < ARRAY_SIZE(limits))
		count -= with_rank[least++];
	return least;
}

/* Returns the new id of each frame, or of its nearest kept caller. A command is always kept. */
static uint32_t *keep_frames(struct flame *flame, const struct stack_tree *tree)
{
	size_t count = tree->frames.nodes.count;
	AUTO_FREE uint8_t *ranks = must_calloc(count, sizeof(*ranks));

	for (size_t metric = 0; count > MOST_FRAMES && metric < metric_count(flame->workspace);
	     metric++)
		rank_frames(tree, metric, ranks);
	size_t least = least_rank(ranks, count);
	uint32_t *ids = must_calloc(count, sizeof(*ids));

	for (size_t frame = 0; frame < count; frame++) {
		struct prefix_node node = tree->frames.nodes.at[frame];

		ids[frame] = node.parent == NO_ID ? NO_ID : ids[node.parent];
		if (ranks[frame] < least && node.parent != NO_ID)
			continue;
		vector_push(&flame->frames,
			    { ids[frame],
			      key_table_intern(&flame->names, tree->names.at[node.label].key) });
		ids[frame] = flame->frames.count - 1;
	}
	flame->limit = limits[least];
	return ids;
}

static struct error *build(void *model, struct view_set *set)
{
	struct flame *flame = model;
	AUTO_VECTOR ordered_cell_vector cells = cells_in_order(&set->workspace->profile);
	AUTO(stack_tree_free) struct stack_tree tree;
	size_t metrics = metric_count(set->workspace);

	flame->workspace = set->workspace;
	stack_tree_init(&tree, set->workspace);
	tree.paths.with_inlines &= workspace_has_stacks(set->workspace);
	vector_each(next, &cells)
		stack_tree_add(&tree, next->cell);
	AUTO_FREE uint32_t *ids = keep_frames(flame, &tree);

	while (flame->periods.count < flame->frames.count * metrics)
		vector_push(&flame->periods, 0);
	vector_each(own, &tree.costs)
		for (size_t metric = 0; metric < metrics; metric++)
			flame->periods.at[ids[own->key.frame] * metrics + metric] +=
				own_cost_value(&tree, own, metric);
	return NULL;
}

static void destroy(void *model)
{
	struct flame *flame = model;

	key_table_free(&flame->names);
	vector_free(&flame->frames);
	vector_free(&flame->periods);
}

/* As columns rather than a tree, so that nothing recurses as deep as a stack. */
static void to_json(void *model, json_object *object)
{
	const struct flame *flame = model;
	json_object *names = json_put(object, "names", json_object_new_array());
	json_object *parents = json_put(object, "parents", json_object_new_array());
	json_object *periods = json_put(object, "periods", json_object_new_array());

	json_put_strings(object, "texts", &flame->names);
	json_put(object, "has_stacks",
		 json_object_new_boolean(workspace_has_stacks(flame->workspace)));
	for (size_t metric = 0; metric < metric_count(flame->workspace); metric++)
		json_append(object, "metrics",
			    json_object_new_string(metric_name(flame->workspace, metric)));
	if (flame->limit)
		json_put(object, "least_percent", json_percent(flame->limit));
	vector_each(frame, &flame->frames) {
		json_object_array_add(names, json_object_new_uint64(frame->label));
		json_object_array_add(parents, json_object_new_int((int32_t)frame->parent));
	}
	vector_each(period, &flame->periods)
		json_object_array_add(periods, json_object_new_uint64(*period));
}

const struct view flame_view = {
	.name = "flame",
	.details = STACK_TREE_DETAILS,
	.model_size = sizeof(struct flame),
	.build = build,
	.destroy = destroy,
	.to_json = to_json,
	.page_script = flame_script,
};
