#include "report/views/flame/stack_tree.h"

void stack_tree_init(struct stack_tree *tree, struct workspace *workspace)
{
	*tree = (struct stack_tree){ workspace, .paths = workspace_paths(workspace, false) };
}

static uint32_t extend(struct stack_tree *tree, uint32_t parent, const char *name)
{
	const char *interned = string_table_intern(&tree->workspace->profile.catalog.strings, name);
	uint32_t name_id = key_table_intern(&tree->names, interned);
	uint32_t frame = key_table_intern(&tree->frames, { parent, name_id });

	while (tree->costs.count < tree->frames.count * workspace_event_count(tree->workspace))
		vector_push(&tree->costs, { 0 });
	return frame;
}

static uint32_t frame_of(struct stack_tree *tree, uint32_t command, uint32_t path)
{
	const struct paths *paths = &tree->paths;
	AUTO_VECTOR u32_vector unseen = { 0 };
	uint32_t frame = command;

	for (; path != NO_ID; path = paths->nodes.at[path].key.parent) {
		__auto_type known = key_table_find(&tree->of_path, { command, path });

		if (known) {
			frame = known->frame;
			break;
		}
		vector_push(&unseen, path);
	}
	while (unseen.count) {
		path = unseen.at[--unseen.count];
		frame = extend(tree, frame,
			       catalog_function_name(paths->catalog,
						     paths->nodes.at[path].key.frame.function));
		key_table_get(&tree->of_path, { command, path })->frame = frame;
	}
	return frame;
}

void stack_tree_add(struct stack_tree *tree, const struct cell *cell)
{
	if (!workspace_shows(tree->workspace, cell))
		return;
	const char *comm = tree->workspace->profile.catalog.tasks.at[cell->key.task].key.comm;
	uint32_t command = extend(tree, NO_ID, *comm ? comm : "[unknown]");
	uint32_t frame = frame_of(tree, command, paths_of_cell(&tree->paths, &cell->key));

	cost_add(&stack_tree_costs(tree, frame)[cell->key.event], cell->cost);
}

void stack_tree_free(struct stack_tree *tree)
{
	paths_forget(&tree->paths);
	key_table_free(&tree->names);
	key_table_free(&tree->frames);
	vector_free(&tree->costs);
	key_table_free(&tree->of_path);
}
