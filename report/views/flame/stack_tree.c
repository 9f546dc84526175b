#include "report/views/flame/stack_tree.h"

void stack_tree_init(struct stack_tree *tree, struct workspace *workspace)
{
	*tree = (struct stack_tree){
		workspace,
		.sources[SIDE_NEW] = { workspace, .paths = workspace_paths(workspace, false) }
	};
}

void stack_tree_pair(struct stack_tree *tree, struct pairing pairings[SIDES])
{
	for (enum side side = 0; side < SIDES; side++)
		tree->sources[side] = (struct stack_source){ pairings[side].own, &pairings[side],
							     .paths = workspace_paths(
								     pairings[side].own, false) };
}

/* `known` has the id of each name that was asked for before. */
static uint32_t *name_slot(u32_vector *known, uint32_t id)
{
	while (known->count <= id)
		vector_push(known, NO_ID);
	return &known->at[id];
}

/* `id` is as the sort key has it. */
static uint32_t name_id(struct stack_tree *tree, struct pairing *pairing, const char *key,
			uint64_t id, const char *name)
{
	AUTO(arena_free) struct arena strings = { 0 };

	if (pairing)
		name = pairing_name(pairing, sort_key_named(key), id, &strings);
	return key_table_intern(&tree->names,
				string_table_intern(&tree->workspace->profile.catalog.strings,
						    *name ? name : "[unknown]"));
}

const u32_vector *stack_tree_names(struct stack_tree *tree, enum side side, const struct cell *cell)
{
	struct stack_source *source = &tree->sources[side];
	struct catalog *catalog = source->paths.catalog;

	tree->stack.count = 0;
	if (!workspace_counts(source->workspace, &source->paths, cell))
		return &tree->stack;
	const char *comm = catalog->tasks.at[cell->key.task].key.comm;
	const u32_vector *path = paths_of_cell(&source->paths, &cell->key);
	uint32_t *name = name_slot(&source->comm_ids, cell->key.task);

	if (*name == NO_ID)
		*name = name_id(tree, source->pairing, "comm", (uintptr_t)comm, comm);
	vector_push(&tree->stack, *name);
	vector_each(id, path) {
		name = name_slot(&source->name_ids, *id);
		if (*name == NO_ID) {
			uint32_t function = paths_frame(&source->paths, *id).function;

			*name = name_id(tree, function == CUT_FUNCTION ? NULL : source->pairing,
					"sym", function, catalog_function_name(catalog, function));
		}
		vector_push(&tree->stack, *name);
	}
	return &tree->stack;
}

void stack_tree_add(struct stack_tree *tree, enum side side, const struct cell *cell,
		    uint32_t event)
{
	const u32_vector *names = stack_tree_names(tree, side, cell);
	uint32_t frame = NO_ID;

	vector_each(name, names)
		frame = prefix_tree_extend(&tree->frames, frame, *name);
	if (frame != NO_ID)
		cost_add(&key_table_get(&tree->costs, { frame, event, side })->cost, cell->cost);
}

void stack_tree_drop_frames(struct stack_tree *tree)
{
	prefix_tree_free(&tree->frames);
	key_table_free(&tree->costs);
}

void stack_tree_free(struct stack_tree *tree)
{
	for (enum side side = 0; side < SIDES; side++) {
		paths_forget(&tree->sources[side].paths);
		vector_free(&tree->sources[side].name_ids);
		vector_free(&tree->sources[side].comm_ids);
	}
	key_table_free(&tree->names);
	vector_free(&tree->stack);
	stack_tree_drop_frames(tree);
}

uint64_t own_cost_value(const struct stack_tree *tree, const struct own_cost *own, size_t metric)
{
	return metric_of_cell(tree->workspace, metric,
			      &(struct cell){ .key.event = own->key.event, .cost = own->cost });
}
