/* The flame graph, which only the page has. */
#include "report/profile/cell_order.h"
#include "report/views/flame/stack_tree.h"
#include "report/views/view.h"

EMBED(flame_script, EMBEDDED_FILE("report/views/flame/flame.js"));

static struct error *build(void *model, struct view_set *set)
{
	struct stack_tree *tree = model;
	AUTO_VECTOR ordered_cell_vector cells = cells_in_order(&set->workspace->profile);

	stack_tree_init(tree, set->workspace);
	tree->paths.with_inlines &= workspace_has_stacks(set->workspace);
	vector_each(next, &cells)
		stack_tree_add(tree, next->cell);
	return NULL;
}

static void destroy(void *model)
{
	stack_tree_free(model);
}

/* As columns rather than a tree, so that nothing recurses as deep as a stack. */
static void to_json(void *model, json_object *object)
{
	const struct stack_tree *tree = model;
	json_object *names = json_put(object, "names", json_object_new_array());
	json_object *parents = json_put(object, "parents", json_object_new_array());
	json_object *periods = json_put(object, "periods", json_object_new_array());

	json_put_strings(object, "texts", &tree->names);
	json_put(object, "has_stacks",
		 json_object_new_boolean(workspace_has_stacks(tree->workspace)));
	for (size_t metric = 0; metric < metric_count(tree->workspace); metric++)
		json_append(object, "metrics",
			    json_object_new_string(metric_name(tree->workspace, metric)));
	vector_each(frame, &tree->frames) {
		const struct cost *costs = stack_tree_costs(tree, frame - tree->frames.at);

		json_object_array_add(names, json_object_new_uint64(frame->key.name));
		json_object_array_add(parents, json_object_new_int((int32_t)frame->key.parent));
		for (size_t metric = 0; metric < metric_count(tree->workspace); metric++)
			json_object_array_add(periods, json_object_new_uint64(metric_value(
							       tree->workspace, metric, costs)));
	}
}

const struct view flame_view = {
	.name = "flame",
	.details = STACK_TREE_DETAILS,
	.model_size = sizeof(struct stack_tree),
	.build = build,
	.destroy = destroy,
	.to_json = to_json,
	.page_script = flame_script,
};
