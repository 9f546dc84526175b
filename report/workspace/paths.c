#include "report/workspace/paths.h"

/* Views recurse over a path, so below this a caller's inlined functions are left out. */
enum {
	DEEPEST_INLINING = 3 * MAX_STACK_DEPTH
};

void paths_forget(struct paths *paths)
{
	key_table_free(&paths->frames);
	vector_free(&paths->expanded);
	key_table_free(&paths->expansions);
	vector_free(&paths->of_location);
	vector_free(&paths->callers);
	vector_free(&paths->path);
}

static struct code_frame frame_at(const struct paths *paths, uint32_t function,
				  struct source_line where)
{
	if (!paths->with_lines || !where.file)
		return (struct code_frame){ .function = function };
	return (struct code_frame){ string_table_intern(&paths->catalog->strings, where.file),
				    where.line, function };
}

static struct source_line line_at(const struct paths *paths, uint32_t function, uint64_t address)
{
	const struct catalog_function *known =
		paths->with_lines ? &paths->catalog->functions.at[function] : NULL;

	/* Where JIT code has no name, the lines are those of what was there at another time. */
	if (!known || known->key.unread ||
	    (!known->key.start &&
	     paths->catalog->binaries.at[known->key.binary].kind == BINARY_ANONYMOUS))
		return (struct source_line){ 0 };
	return code_line_at(paths->code, known->key.binary, address);
}

struct code_frame paths_own_frame(struct paths *paths, const struct cell_key *cell)
{
	return frame_at(paths, cell->function,
			line_at(paths, cell->function, cell_blamed_address(cell)));
}

static void append_frame(struct paths *paths, u32_vector *ids, struct code_frame frame)
{
	uint32_t id = key_table_intern(&paths->frames, frame);

	vector_push(ids, id);
}

struct code_span paths_expand(struct paths *paths, struct location_key location)
{
	__auto_type known = key_table_find(&paths->expansions, location);

	if (known)
		return known->span;
	struct catalog_function outer = paths->catalog->functions.at[location.function];
	struct code_span span = { paths->expanded.count, 1 };
	AUTO_VECTOR inlined_call_vector calls = { 0 };
	uint32_t function = location.function;

	if (paths->with_inlines && !outer.key.unread)
		code_inlined_at(paths->code, outer.key.binary, location.address, &calls);
	vector_each(call, &calls) {
		append_frame(paths, &paths->expanded, frame_at(paths, function, call->called_from));
		function = catalog_inlined_function(paths->catalog, outer.key.binary, call->name);
		span.count++;
	}
	append_frame(
		paths, &paths->expanded,
		frame_at(paths, function, line_at(paths, location.function, location.address)));
	return key_table_get(&paths->expansions, location)->span = span;
}

static void append_span(struct paths *paths, struct code_span span)
{
	for (uint32_t i = 0; i < span.count; i++)
		vector_push(&paths->path, paths->expanded.at[span.first + i]);
}

static void append_caller(struct paths *paths, uint32_t location)
{
	const struct location_key *caller = &paths->catalog->locations.at[location].key;
	struct code_span *span = &paths->of_location.at[location];

	if (paths->path.count >= DEEPEST_INLINING) {
		append_frame(paths, &paths->path,
			     (struct code_frame){ .function = caller->function });
		return;
	}
	if (!span->count)
		*span = paths_expand(paths, *caller);
	append_span(paths, *span);
}

const u32_vector *paths_of_cell(struct paths *paths, const struct cell_key *cell)
{
	const struct prefix_node *frames = paths->catalog->frames.nodes.at;

	while (paths->of_location.count < paths->catalog->locations.count)
		vector_push(&paths->of_location, { 0 });
	for (uint32_t stack = cell->stack; stack != NO_ID; stack = frames[stack].parent)
		vector_push(&paths->callers, frames[stack].label);
	paths->path.count = 0;
	if (cell->flags & SITE_STACK_CUT)
		append_frame(paths, &paths->path, (struct code_frame){ .function = CUT_FUNCTION });
	while (paths->callers.count)
		append_caller(paths, paths->callers.at[--paths->callers.count]);
	append_span(paths, paths_expand(paths, cell_blamed_location(cell)));
	return &paths->path;
}
