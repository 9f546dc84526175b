#include "report/workspace/paths.h"

/* Views recurse over a path, so below this a caller's inlined functions are left out. */
enum {
	DEEPEST_INLINING = 3 * MAX_STACK_DEPTH
};

void paths_forget(struct paths *paths)
{
	key_table_free(&paths->nodes);
	key_table_free(&paths->expansions);
	vector_free(&paths->frames);
	key_table_free(&paths->of_stack);
	arena_free(&paths->chains);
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

struct code_span paths_expand(struct paths *paths, struct location_key location)
{
	__auto_type known = key_table_find(&paths->expansions, location);

	if (known)
		return known->span;
	struct catalog_function outer = paths->catalog->functions.at[location.function];
	struct code_span span = { paths->frames.count, 1 };
	AUTO_VECTOR inlined_call_vector calls = { 0 };
	uint32_t function = location.function;

	if (paths->with_inlines && !outer.key.unread)
		code_inlined_at(paths->code, outer.key.binary, location.address, &calls);
	vector_each(call, &calls) {
		vector_push(&paths->frames, frame_at(paths, function, call->called_from));
		function = catalog_inlined_function(paths->catalog, outer.key.binary, call->name);
		span.count++;
	}
	vector_push(&paths->frames,
		    frame_at(paths, function, line_at(paths, location.function, location.address)));
	return key_table_get(&paths->expansions, location)->span = span;
}

static uint32_t extend(struct paths *paths, uint32_t parent, struct code_frame frame)
{
	uint32_t id = key_table_intern(&paths->nodes, { frame, parent });

	paths->nodes.at[id].depth = parent == NO_ID ? 1 : paths->nodes.at[parent].depth + 1;
	return id;
}

static uint32_t extend_by_location(struct paths *paths, uint32_t path, struct location_key location)
{
	struct code_span span = paths_expand(paths, location);

	for (uint32_t i = 0; i < span.count; i++)
		path = extend(paths, path, paths->frames.at[span.first + i]);
	return path;
}

static uint32_t path_of_stack(struct paths *paths, uint32_t stack, bool is_cut)
{
	const struct catalog *catalog = paths->catalog;
	AUTO_VECTOR u32_vector unseen = { 0 };
	uint32_t path =
		is_cut ? extend(paths, NO_ID, (struct code_frame){ .function = CUT_FUNCTION })
		       : NO_ID;

	for (; stack != NO_ID; stack = catalog->frames.at[stack].key.parent) {
		__auto_type known = key_table_find(&paths->of_stack, 2 * (uint64_t)stack + is_cut);

		if (known) {
			path = known->path;
			break;
		}
		vector_push(&unseen, stack);
	}
	while (unseen.count) {
		stack = unseen.at[--unseen.count];
		struct location_key caller =
			catalog->locations.at[catalog->frames.at[stack].key.location].key;

		path = path == NO_ID || paths->nodes.at[path].depth < DEEPEST_INLINING
			       ? extend_by_location(paths, path, caller)
			       : extend(paths, path,
					(struct code_frame){ .function = caller.function });
		key_table_get(&paths->of_stack, 2 * (uint64_t)stack + is_cut)->path = path;
	}
	return path;
}

uint32_t paths_of_cell(struct paths *paths, const struct cell_key *cell)
{
	uint32_t callers = path_of_stack(paths, cell->stack, cell->flags & SITE_STACK_CUT);

	return extend_by_location(
		paths, callers, (struct location_key){ cell_blamed_address(cell), cell->function });
}

const uint32_t *paths_chain(struct paths *paths, uint32_t path)
{
	struct path_node *leaf = &paths->nodes.at[path];

	if (!leaf->chain) {
		uint32_t *chain = arena_alloc(&paths->chains, leaf->depth * sizeof(*chain));

		for (uint32_t depth = leaf->depth; depth; path = paths->nodes.at[path].key.parent)
			chain[--depth] = path;
		leaf->chain = chain;
	}
	return leaf->chain;
}
