/* Adds a profile's cells to the rows of a hist. */
#include "report/views/table/hist.h"

/* Cells that differ only in what the rows and trees don't show, merged. */
struct stack_cell {
	struct {
		struct cell_key cell; /* its `stack` is a path */
		struct code_frame own;
	} key;
	struct cost cost;
};

struct counting {
	struct hist *hist;
	struct paths *paths;
	bool by_function; /* some key is the function, so trees needn't repeat it */
	uint32_t serial;
};

static bool row_is(const struct hist *hist, uint32_t row, uint64_t parent, uint64_t id)
{
	return row && hist->rows.at[row].key.id == id && hist->rows.at[row].key.parent == parent;
}

/* Completes the row that was just added. */
static uint32_t start_row(struct hist *hist, uint32_t level)
{
	vector_last(&hist->rows).level = level;
	for (size_t i = 0;
	     i < workspace_event_count(hist->workspace) * (1 + hist->request.inclusive); i++)
		vector_push(&hist->costs, { 0 });
	return hist->rows.count - 1;
}

static uint32_t find_row(struct hist *hist, uint64_t parent, uint64_t id, uint32_t level)
{
	uint32_t *last = &hist->last_found[level % ARRAY_SIZE(hist->last_found)];
	bool added;

	if (row_is(hist, *last, parent, id))
		return *last;
	if (hist->request.keys->at[level - 1]->is_function && id < hist->first_rows.count) {
		uint32_t *first = &hist->first_rows.at[id];

		if (!*first) {
			vector_push(&hist->rows, { .key = { id, parent } });
			*first = start_row(hist, level);
		}
		if (row_is(hist, *first, parent, id))
			return *first;
	}
	struct row *row = key_table_add(&hist->rows, &added, { id, parent });

	return *last = added ? start_row(hist, level) : row - hist->rows.at;
}

static uint64_t first_namesake(struct hist *hist, size_t level, uint64_t id)
{
	bool added;
	struct namesake *own = key_table_add(&hist->by_id, &added, { level, id });

	if (!added)
		return own->first_id;
	const char *name = hist->request.name_of(hist->request.name_context,
						 hist->request.keys->at[level], id, &hist->labels);
	struct namesake *first = key_table_add(&hist->by_name, &added, { level, (uintptr_t)name });

	return own->first_id = first->first_id = added ? id : first->first_id;
}

static uint32_t step_down(struct hist *hist, uint32_t row, size_t level,
			  const struct cell_key *cell, const struct code_frame *frame)
{
	uint64_t id = hist->request.keys->at[level]->id_of(hist->workspace, cell, frame);

	return find_row(hist, row, hist->request.name_of ? first_namesake(hist, level, id) : id,
			level + 1);
}

static bool shows(const struct hist *hist, const struct cell_key *cell,
		  const struct code_frame *frame)
{
	return frame->function != CUT_FUNCTION &&
	       filter_keeps(hist->workspace->filter, &hist->workspace->profile.catalog, cell,
			    frame->function);
}

/* Returns the row of the last level. */
static uint32_t count_self(struct hist *hist, const struct cell_key *cell,
			   const struct code_frame *frame, struct cost cost)
{
	uint32_t row = 0;

	for (size_t level = 0; level < hist->request.keys->count; level++) {
		row = step_down(hist, row, level, cell, frame);
		cost_add(&hist_self_costs(hist, row)[cell->event], cost);
	}
	return row;
}

/* Returns the row of the last level, or NO_ID if this stack has been in it already. */
static uint32_t count_frame(struct counting *c, const struct stack_cell *stack,
			    const struct code_frame *frame)
{
	struct hist *hist = c->hist;
	uint32_t row = 0;
	bool is_new = false;

	for (size_t level = 0; level < hist->request.keys->count; level++) {
		row = step_down(hist, row, level, &stack->key.cell, frame);
		is_new = hist->rows.at[row].counted_for != c->serial;
		hist->rows.at[row].counted_for = c->serial;
		if (is_new && hist->request.inclusive)
			cost_add(&hist_costs(hist, row)[stack->key.cell.event], stack->cost);
	}
	return is_new ? row : NO_ID;
}

static void add_occurrence(struct counting *c, uint32_t row, enum tree_kind kind,
			   const struct stack_cell *stack, int32_t place)
{
	uint32_t path = stack->key.cell.stack;

	if (row == NO_ID || !c->hist->request.with_trees)
		return;
	struct row_stacks *stacks = key_table_get(&c->hist->stacks, row);

	vector_push(&stacks->of[kind],
		    {
			    .chain = paths_chain(c->paths, path),
			    .length = c->paths->nodes.at[path].depth,
			    .next = place + (kind == TREE_CALLERS ? -1 : 1) * c->by_function,
			    .event = stack->key.cell.event,
			    .cost = stack->cost,
		    });
}

static void count_stack(struct counting *c, const struct stack_cell *stack)
{
	struct hist *hist = c->hist;
	const struct cell_key *cell = &stack->key.cell;
	const uint32_t *chain = paths_chain(c->paths, cell->stack);
	int32_t length = c->paths->nodes.at[cell->stack].depth, own_place = length - 1;

	c->serial++;
	for (int32_t place = 0; place < length; place++) {
		struct code_frame frame = c->paths->nodes.at[chain[place]].key.frame;
		uint32_t row = shows(hist, cell, &frame) ? count_frame(c, stack, &frame) : NO_ID;

		add_occurrence(c, row, TREE_CALLEES, stack, place);
		if (hist->request.inclusive)
			add_occurrence(c, row, TREE_CALLERS, stack,
				       c->by_function ? place : length - 1);
		if (c->by_function && frame.function == stack->key.own.function)
			own_place = place;
	}
	if (!shows(hist, cell, &stack->key.own))
		return;
	uint32_t row = count_self(hist, cell, &stack->key.own, stack->cost);

	add_occurrence(c, hist->request.inclusive ? count_frame(c, stack, &stack->key.own) : row,
		       TREE_CALLERS, stack, own_place);
}

static void count_stacks(struct hist *hist)
{
	struct counting counting = { .hist = hist, .paths = &hist->paths };
	KEY_TABLE(struct stack_cell) merged = { 0 };
	bool by_address = hist->workspace->filter->symbol_places.count && !hist->request.inclusive;

	vector_each(key, hist->request.keys) {
		counting.by_function |= (*key)->is_function;
		by_address |= (*key)->details & DETAIL_DATA;
	}
	vector_each(cell, &hist->workspace->profile.cells) {
		struct cell_key key = cell->key;

		key.stack = paths_of_cell(counting.paths, &cell->key);
		if (!by_address)
			key.address = key.data_address = key.blame_offset = key.blame = 0;
		cost_add(&key_table_get(&merged,
					{ key, paths_own_frame(counting.paths, &cell->key) })
				  ->cost,
			 cell->cost);
	}
	vector_each(stack, &merged)
		count_stack(&counting, stack);
	key_table_free(&merged);
}

typedef VECTOR(struct line_set *) line_set_vector;

/* To `row`, and to those above it as far as they are of a type. */
static void add_lines(const struct hist *hist, line_set_vector *lines, uint32_t row,
		      const struct line_set *more)
{
	while (lines->count < hist->rows.count)
		vector_push(lines, NULL);
	for (; hist->rows.at[row].level >= hist->type_level; row = hist->rows.at[row].key.parent)
		line_set_merge(&lines->at[row], more);
}

static void count_cells(struct hist *hist)
{
	AUTO_VECTOR line_set_vector lines = { 0 };

	vector_each(cell, &hist->workspace->profile.cells) {
		struct code_frame own = paths_own_frame(&hist->paths, &cell->key);

		if (!shows(hist, &cell->key, &own))
			continue;
		uint32_t row = count_self(hist, &cell->key, &own, cell->cost);

		if (hist->type_level && cell->lines)
			add_lines(hist, &lines, row, cell->lines);
	}
	vector_each(set, &lines) {
		vector_push(&hist->reaches, line_set_reach(*set));
		free(*set);
	}
}

void hist_count(struct hist *hist)
{
	size_t functions = hist->workspace->profile.catalog.functions.count;
	/* Growing a large table step by step would copy it many times. */
	size_t likely = MIN(hist->workspace->profile.cells.count, functions) + 1024;

	vector_reserve(&hist->rows, likely);
	vector_reserve(&hist->costs, likely * workspace_event_count(hist->workspace) *
					     (1 + hist->request.inclusive));
	vector_resize(&hist->first_rows, functions);
	memset(hist->first_rows.at, 0, functions * sizeof(uint32_t));
	vector_push(&hist->rows, { .key.parent = NO_ID });
	start_row(hist, 0);
	if (hist->request.inclusive || hist->request.with_trees)
		count_stacks(hist);
	else
		count_cells(hist);
}
