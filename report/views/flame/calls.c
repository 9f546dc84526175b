/* Adds up the stacks in which one function calls another. A recursive stack counts once. */
#include "report/output/cutoff.h"
#include "report/views/flame/flame.h"

struct call {
	struct prefix_node key;
	uint32_t whole;	      /* the call that stands for all of the callee's stacks */
	uint32_t counted_for; /* the last cost that it counted, plus one */
	uint64_t weight;
};

struct counting {
	const struct flame *flame;
	size_t metrics;
	KEY_TABLE(struct call) calls;
	u64_vector values;
};

/* For each frame; NO_ID for a command. */
static uint32_t *calls_of_frames(struct counting *c)
{
	const struct prefix_node *nodes = c->flame->tree.frames.nodes.at;
	size_t count = c->flame->tree.frames.nodes.count;
	uint32_t *calls = must_calloc(count, sizeof(*calls));

	for (size_t frame = 0; frame < count; frame++) {
		uint32_t parent = nodes[frame].parent, callee = nodes[frame].label;
		bool added;

		calls[frame] = NO_ID;
		if (parent == NO_ID)
			continue;
		uint32_t caller = calls[parent] == NO_ID ? NO_ID : nodes[parent].label;
		const struct call *call = key_table_add(&c->calls, &added, { caller, callee });

		calls[frame] = call - c->calls.at;
		if (!added)
			continue;
		uint32_t whole = key_table_intern(&c->calls, { NO_ID, callee });

		c->calls.at[calls[frame]].whole = c->calls.at[whole].whole = whole;
	}
	return calls;
}

static void count_once(struct counting *c, uint32_t id, size_t cost, const uint64_t *values)
{
	struct call *call = &c->calls.at[id];

	if (call->counted_for == cost + 1)
		return;
	call->counted_for = cost + 1;
	call->weight += c->flame->weights.at[cost];
	for (size_t metric = 0; metric < c->metrics; metric++)
		c->values.at[id * c->metrics + metric] += values[metric];
}

static void count_stacks(struct counting *c)
{
	const struct stack_tree *tree = &c->flame->tree;
	AUTO_FREE uint32_t *calls = calls_of_frames(c);
	uint64_t values[MOST_METRICS];

	if (!c->calls.at)
		return;
	while (c->values.count < c->calls.count * c->metrics)
		vector_push(&c->values, 0);
	vector_each(own, &tree->costs) {
		if (own->key.side != SIDE_NEW)
			continue;
		flame_values(c->flame, own, values);
		for (uint32_t frame = own->key.frame; calls[frame] != NO_ID;
		     frame = tree->frames.nodes.at[frame].parent) {
			count_once(c, calls[frame], own - tree->costs.at, values);
			count_once(c, c->calls.at[calls[frame]].whole, own - tree->costs.at,
				   values);
		}
	}
}

static const char *name_of(const struct stack_tree *tree, uint32_t id)
{
	return id == NO_ID ? "" : tree->names.at[id].key;
}

static int compare_pairs(const void *left, const void *right, void *tree)
{
	const struct prefix_node *a = left, *b = right;

	return strcmp(name_of(tree, a->parent), name_of(tree, b->parent))
		       ?: strcmp(name_of(tree, a->label), name_of(tree, b->label));
}

void flame_find_calls(struct flame *flame)
{
	struct counting c = { flame, .metrics = metric_count(flame->tree.workspace) };
	struct calls *kept = &flame->calls;
	struct cutoff cutoff = { 0 };

	count_stacks(&c);
	vector_each(call, &c.calls)
		cutoff_add(&cutoff, (double)call->weight / WEIGHT_OF_A_PERCENT,
			   12 + 3 * c.metrics +
				   (call->key.parent == NO_ID
					    ? strlen(name_of(&flame->tree, call->key.label))
					    : 0));
	kept->least = cutoff_least(&cutoff, ROOM_FOR_CALLS);
	vector_each(call, &c.calls)
		if (call->weight && (double)call->weight / WEIGHT_OF_A_PERCENT >= kept->least)
			vector_push(&kept->pairs, call->key);
	if (kept->pairs.count)
		qsort_r(kept->pairs.at, kept->pairs.count, sizeof(*kept->pairs.at), compare_pairs,
			&flame->tree);
	kept->values.width = c.metrics;
	vector_each(pair, &kept->pairs)
		series_add(&kept->values, pair - kept->pairs.at, 0,
			   c.values.at +
				   (key_table_find(&c.calls, *pair) - c.calls.at) * c.metrics);
	key_table_free(&c.calls);
	vector_free(&c.values);
}
