#include "common/resolver/jit/jit_space.h"

#include <search.h>

/* Those that overlap are equal. */
static int compare_pieces(const void *left, const void *right)
{
	const struct jit_piece *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

static struct jit_piece *find_overlap(const struct jit_space *space, uint64_t start, uint64_t end)
{
	struct jit_piece **found = tfind(&(struct jit_piece){ .start = start, .end = end },
					 &space->pieces, compare_pieces);

	return found ? *found : NULL;
}

static void add_piece(struct jit_space *space, uint64_t start, uint64_t end,
		      struct jit_function *function)
{
	struct jit_piece piece = { start, end, function, 0 };

	if (start < end)
		must_have(
			tsearch(must_copy(&piece, sizeof(piece)), &space->pieces, compare_pieces));
}

void jit_space_add(struct jit_space *space, struct jit_function function)
{
	uint64_t time = function.time, start = function.symbol.start, end = function.symbol.end;
	struct jit_piece *old = find_overlap(space, start, end);

	/* A map that is written afresh mostly repeats itself, as does one beside a jitdump. */
	if (old && !function.code.size && old->start == start && old->end == end &&
	    old->function->symbol.start == start &&
	    (old->function->code.size || !strcmp(old->function->symbol.name, function.symbol.name)))
		return;
	/* Threads may write their records a little out of order. */
	if (time && space->past.count)
		time = MAX(time, vector_last(&space->past).until);
	for (; old; old = find_overlap(space, start, end)) {
		tdelete(old, &space->pieces, compare_pieces);
		add_piece(space, old->start, start, old->function);
		add_piece(space, end, old->end, old->function);
		if (time)
			vector_push(&space->past, { MAX(old->start, start), MIN(old->end, end),
						    old->function, time });
		space->replacements += !time;
		free(old);
	}
	function.number = space->additions;
	function.symbol.name = arena_strdup(&space->arena, function.symbol.name);
	add_piece(space, start, end, arena_copy(&space->arena, &function, sizeof(function)));
	space->additions++;
}

static size_t first_taken_after(const struct jit_space *space, uint64_t time)
{
	return vector_partition_point(piece, &space->past, piece->until <= time);
}

struct jit_function *jit_space_find(const struct jit_space *space, uint64_t address, uint64_t time)
{
	for (size_t i = first_taken_after(space, time); i < space->past.count; i++)
		if (address >= space->past.at[i].start && address < space->past.at[i].end)
			return space->past.at[i].function;
	const struct jit_piece *piece =
		address < UINT64_MAX ? find_overlap(space, address, address + 1) : NULL;

	return piece ? piece->function : NULL;
}

uint64_t jit_space_next_change(const struct jit_space *space, uint64_t time)
{
	size_t index = first_taken_after(space, time);

	return index < space->past.count ? space->past.at[index].until : UINT64_MAX;
}

void jit_space_free(struct jit_space *space)
{
	arena_free(&space->arena);
	tdestroy(space->pieces, free);
	vector_free(&space->past);
}
