#include "report/views/table/call_tree.h"

#include "report/workspace/metrics.h"

struct branch {
	uint32_t key; /* its function */
	struct cost *costs;
	size_t count;
	size_t filled;
};

static const struct traced_stack *stack_of(const struct tree_request *request,
					   const struct occurrence *at)
{
	return &request->stacks->all.at[at->stack];
}

/* NO_ID past either end. */
static uint32_t node_ahead(const struct tree_request *request, const struct occurrence *at,
			   int32_t ahead)
{
	const struct traced_stack *stack = stack_of(request, at);
	uint32_t place = at->next + ahead;

	return place < stack->length ? stack->chain[place] : NO_ID;
}

static uint32_t next_function(const struct tree_request *request, const struct occurrence *at)
{
	uint32_t node = node_ahead(request, at, 0);

	return node == NO_ID
		       ? NO_ID
		       : paths_frame(request->paths, request->stacks->calls.nodes.at[node].label)
				 .function;
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	struct workspace *workspace = context;
	const struct call_node *a = left, *b = right;

	return metric_compare(workspace, metric_for_order(workspace, false), a->costs, b->costs)
		       ?: catalog_compare_functions(&workspace->profile.catalog, a->function,
						    b->function);
}

static bool is_at_same_node(const struct tree_request *request, const struct occurrence *a,
			    const struct occurrence *b, int32_t ahead)
{
	uint32_t node = node_ahead(request, a, ahead);

	return node != NO_ID && node == node_ahead(request, b, ahead);
}

/* How many of their next frames are the same nodes. Paths that share a node share all above it. */
static uint32_t shared_run(const struct tree_request *request, const struct occurrence *occurrences,
			   size_t count)
{
	uint32_t run = request->step < 0 ? (uint32_t)occurrences->next + 1
					 : stack_of(request, occurrences)->length;

	for (size_t i = 0; i < count && run; i++) {
		if (request->step < 0) {
			run *= is_at_same_node(request, occurrences, &occurrences[i], 0);
			continue;
		}
		while (run && !is_at_same_node(request, occurrences, &occurrences[i], run - 1))
			run--;
	}
	return run;
}

/* Deep stacks mostly don't branch, and those stretches need no counting. Returns their end. */
static struct call_node *follow_run(const struct tree_request *request, struct call_node *node,
				    struct occurrence *occurrences, size_t count)
{
	uint32_t run = shared_run(request, occurrences, count);

	for (uint32_t i = 0; i < run; i++, occurrences->next += request->step) {
		node->children = ARENA_NEW(request->arena, struct call_node);
		node->child_count = 1;
		*node->children = (struct call_node){ next_function(request, occurrences),
						      .costs = node->costs };
		node = node->children;
	}
	for (size_t i = 1; i < count; i++)
		occurrences[i].next += request->step * (int32_t)run;
	return node;
}

/* Reorders `occurrences` by their next function, and moves each one frame on. */
static void grow(const struct tree_request *request, struct call_node *node,
		 struct occurrence *occurrences, size_t count)
{
	KEY_TABLE(struct branch) branches = { 0 };
	struct occurrence *copy = must_copy(occurrences, count * sizeof(*copy));
	uint32_t *branch_of = must_realloc(NULL, count, sizeof(*branch_of));
	size_t placed = 0;

	/* In a loop of their own, these cache misses overlap. */
	for (size_t i = 0; i < count; i++)
		branch_of[i] = next_function(request, &copy[i]);
	for (size_t i = 0; i < count; i++) {
		struct branch *branch = key_table_get(&branches, branch_of[i]);
		const struct traced_stack *stack = stack_of(request, &copy[i]);

		branch_of[i] = branch - branches.at;
		branch->costs = branch->costs
					?: arena_alloc(request->arena,
						       workspace_event_count(request->workspace) *
							       sizeof(struct cost));
		cost_add(&branch->costs[stack->event], stack->cost);
		branch->count++;
	}
	vector_each(branch, &branches) {
		branch->filled = placed;
		placed += branch->count;
	}
	for (size_t i = 0; i < count; i++) {
		struct occurrence *place = &occurrences[branches.at[branch_of[i]].filled++];

		*place = copy[i];
		place->next += request->step;
	}
	free(copy);
	free(branch_of);
	node->children = arena_alloc(request->arena, branches.count * sizeof(*node->children));
	vector_each(branch, &branches) {
		if (branch->key == NO_ID ||
		    !workspace_reaches(request->workspace, branch->costs, request->wholes,
				       request->least_percent))
			continue;
		struct call_node *child = &node->children[node->child_count++];

		*child = (struct call_node){ .function = branch->key, .costs = branch->costs };
		struct occurrence *own = occurrences + branch->filled - branch->count;

		grow(request, follow_run(request, child, own, branch->count), own, branch->count);
	}
	qsort_r(node->children, node->child_count, sizeof(*node->children), compare_nodes,
		request->workspace);
	key_table_free(&branches);
}

struct call_node call_tree_build(const struct tree_request *request,
				 const struct occurrence *occurrences, size_t count)
{
	AUTO_FREE struct occurrence *own = must_copy(occurrences, count * sizeof(*own));
	struct call_node root = { .function = NO_ID };

	grow(request, &root, own, count);
	return root;
}
