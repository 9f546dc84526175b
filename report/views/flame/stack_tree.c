#include "report/views/flame/stack_tree.h"

#include "report/workspace/metrics.h"

void stack_tree_init(struct stack_tree *tree, struct workspace *workspace)
{
	*tree = (struct stack_tree){ workspace, .paths = workspace_paths(workspace, false) };
}

static uint32_t name_id(struct stack_tree *tree, const char *name)
{
	return key_table_intern(&tree->names,
				string_table_intern(&tree->paths.catalog->strings, name));
}

void stack_tree_add(struct stack_tree *tree, const struct cell *cell)
{
	if (!workspace_shows(tree->workspace, cell))
		return;
	const char *comm = tree->workspace->profile.catalog.tasks.at[cell->key.task].key.comm;
	uint32_t frame =
		prefix_tree_extend(&tree->frames, NO_ID, name_id(tree, *comm ? comm : "[unknown]"));
	const u32_vector *path = paths_of_cell(&tree->paths, &cell->key);

	while (tree->name_ids.count < tree->paths.frames.count)
		vector_push(&tree->name_ids, NO_ID);
	vector_each(id, path) {
		uint32_t *name = &tree->name_ids.at[*id];

		if (*name == NO_ID)
			*name = name_id(tree, catalog_function_name(
						      tree->paths.catalog,
						      paths_frame(&tree->paths, *id).function));
		frame = prefix_tree_extend(&tree->frames, frame, *name);
	}
	cost_add(&key_table_get(&tree->costs, { frame, cell->key.event })->cost, cell->cost);
}

void stack_tree_free(struct stack_tree *tree)
{
	paths_forget(&tree->paths);
	key_table_free(&tree->names);
	vector_free(&tree->name_ids);
	prefix_tree_free(&tree->frames);
	key_table_free(&tree->costs);
}

uint64_t own_cost_value(const struct stack_tree *tree, const struct own_cost *own, size_t metric)
{
	return metric_of_cell(tree->workspace, metric,
			      &(struct cell){ .key.event = own->key.event, .cost = own->cost });
}
