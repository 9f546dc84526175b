/* Adds a profile's cells to the rows of a hist. */
#include "common/base/radix_sort.h"
#include "report/views/table/hist.h"

/* Cells that differ only in what the rows and trees don't show, merged. */
struct stack_cell {
	struct {
		uint32_t context;
		uint32_t callers;
		uint32_t leaf; /* the first of its span */
	} key;
	uint32_t cell; /* any of them */
	struct cost cost;
};

struct frame_row {
	uint32_t context; /* for which `row` holds, or NO_ID */
	uint32_t row;	  /* of the last level; NO_ID if it is hidden */
};

struct counting {
	struct hist *hist;
	struct paths *paths;
	bool by_function; /* some key is the function, so trees needn't repeat it */
	uint32_t serial;
	KEY_SET(struct cell_key) contexts;
	KEY_TABLE(struct stack_cell) merged;
	VECTOR(struct frame_row) rows; /* by frame */
	u32_vector chain;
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

/* Of the last level; NO_ID if the frame is hidden. */
static uint32_t last_row(struct hist *hist, const struct cell_key *cell, struct code_frame frame)
{
	uint32_t row = shows(hist, cell, &frame) ? 0 : NO_ID;

	for (size_t level = 0; row != NO_ID && level < hist->request.keys->count; level++)
		row = step_down(hist, row, level, cell, &frame);
	return row;
}

static uint32_t row_of_frame(struct counting *c, uint32_t context, uint32_t id)
{
	struct frame_row *known = &c->rows.at[id];

	if (known->context != context)
		*known =
			(struct frame_row){ context, last_row(c->hist, &c->contexts.at[context].key,
							      paths_frame(c->paths, id)) };
	return known->row;
}

/* Counts the stack for the row and those above it. False if it has been in that row already. */
static bool count_once(struct counting *c, uint32_t row, uint32_t event, const struct cost *cost)
{
	struct hist *hist = c->hist;

	if (row == NO_ID || hist->rows.at[row].counted_for == c->serial)
		return false;
	for (; row && hist->rows.at[row].counted_for != c->serial;
	     row = hist->rows.at[row].key.parent) {
		hist->rows.at[row].counted_for = c->serial;
		if (hist->request.inclusive)
			cost_add(&hist_costs(hist, row)[event], *cost);
	}
	return true;
}

/* Returns the traced stack if it is new, and so has yet to be added to the trees; else NO_ID. */
static uint32_t trace(struct counting *c, const struct stack_cell *stack, const u32_vector *path,
		      struct code_frame own)
{
	struct traced_stacks *stacks = &c->hist->traced;
	uint32_t node = NO_ID;
	bool added;

	vector_resize(&c->chain, path->count);
	for (size_t i = 0; i < path->count; i++)
		c->chain.at[i] = node = prefix_tree_extend(&stacks->calls, node, path->at[i]);
	struct traced_stack *traced =
		key_table_add(&stacks->all, &added, { node, stack->key.context, own });

	cost_add(&traced->cost, stack->cost);
	if (!added)
		return NO_ID;
	traced->chain = arena_copy(&stacks->chains, c->chain.at, path->count * sizeof(node));
	traced->length = path->count;
	traced->event = c->contexts.at[stack->key.context].key.event;
	return traced - stacks->all.at;
}

static void add_occurrence(struct counting *c, uint32_t row, enum tree_kind kind, uint32_t traced,
			   int32_t place)
{
	struct row_stacks *stacks = key_table_get(&c->hist->stacks, row);

	vector_push(&stacks->of[kind],
		    { traced, place + (kind == TREE_CALLERS ? -1 : 1) * c->by_function });
}

static void count_stack(struct counting *c, const struct stack_cell *stack)
{
	struct hist *hist = c->hist;
	const struct cell_key *cell = &hist->workspace->profile.cells.at[stack->cell].key,
			      *context = &c->contexts.at[stack->key.context].key;
	const u32_vector *path = paths_of_cell(c->paths, cell);
	struct code_frame own = paths_own_frame(c->paths, cell);
	uint32_t traced = hist->request.with_trees ? trace(c, stack, path, own) : NO_ID;
	int32_t last = (int32_t)path->count - 1, own_place = last;

	c->serial++;
	while (c->rows.count < c->paths->frames.count)
		vector_push(&c->rows, { NO_ID, NO_ID });
	for (int32_t place = 0; place <= last; place++) {
		uint32_t row = row_of_frame(c, stack->key.context, path->at[place]);

		if (!count_once(c, row, cell->event, &stack->cost) || traced == NO_ID)
			continue;
		add_occurrence(c, row, TREE_CALLEES, traced, place);
		if (hist->request.inclusive)
			add_occurrence(c, row, TREE_CALLERS, traced, c->by_function ? place : last);
	}
	if (!shows(hist, context, &own))
		return;
	uint32_t row = count_self(hist, context, &own, stack->cost);

	if ((hist->request.inclusive && !count_once(c, row, cell->event, &stack->cost)) ||
	    traced == NO_ID)
		return;
	while (c->by_function &&
	       paths_frame(c->paths, path->at[own_place]).function != own.function)
		own_place--;
	add_occurrence(c, row, TREE_CALLERS, traced, own_place);
}

static bool rows_depend_on_address(const struct hist *hist)
{
	bool by_address = hist->workspace->filter->symbol_places.count && !hist->request.inclusive;

	vector_each(key, hist->request.keys)
		by_address |= (*key)->details & DETAIL_DATA;
	return by_address;
}

/* What the rows of a cell's frames depend on, besides the frame. */
static struct cell_key context_of(struct cell_key key, bool by_address)
{
	key.stack = NO_ID;
	if (!by_address) {
		key.address = key.data_address = key.blame_offset = key.blame = 0;
		key.function = key.data_binary = key.caller = key.caller_offset = 0;
	}
	return key;
}

uint32_t hist_rows_of_cell(struct hist *hist, const struct cell_key *cell, u32_vector *callers)
{
	struct cell_key context =
		context_of(*cell, !hist->request.inclusive || rows_depend_on_address(hist));
	uint32_t own = last_row(hist, &context, paths_own_frame(&hist->paths, cell));
	const u32_vector *path = hist->request.inclusive ? paths_of_cell(&hist->paths, cell) : NULL;

	for (size_t i = 0; path && i <= path->count; i++) {
		uint32_t row = i < path->count ? last_row(hist, &context,
							  paths_frame(&hist->paths, path->at[i]))
					       : own;

		if (row != NO_ID)
			vector_push(callers, row);
	}
	return own;
}

static void merge_cells(struct counting *c)
{
	const cell_table *cells = &c->hist->workspace->profile.cells;
	bool by_address = rows_depend_on_address(c->hist);

	vector_each(cell, cells) {
		uint32_t context =
			key_table_intern(&c->contexts, context_of(cell->key, by_address));
		struct code_span leaf = paths_expand(c->paths, cell_blamed_location(&cell->key));
		struct stack_cell *stack =
			key_table_get(&c->merged, { context, cell->key.stack, leaf.first });

		stack->cell = cell - cells->at;
		cost_add(&stack->cost, cell->cost);
	}
}

static void count_stacks(struct hist *hist)
{
	struct counting c = { .hist = hist, .paths = &hist->paths };

	vector_each(key, hist->request.keys)
		c.by_function |= (*key)->is_function;
	merge_cells(&c);
	/* One context at a time, so that each frame's row is sought once for each. */
	AUTO_FREE struct keyed_index *order =
		must_realloc(NULL, 2 * c.merged.count, sizeof(*order));

	for (size_t i = 0; i < c.merged.count; i++)
		order[i] = (struct keyed_index){ c.merged.at[i].key.context, i };
	radix_sort(order, order + c.merged.count, c.merged.count);
	for (size_t i = 0; i < c.merged.count; i++)
		count_stack(&c, &c.merged.at[order[i].index]);
	key_table_free(&c.contexts);
	key_table_free(&c.merged);
	vector_free(&c.rows);
	vector_free(&c.chain);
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
