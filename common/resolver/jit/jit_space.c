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
	struct jit_piece piece = { start, end, .function = function };

	if (start < end)
		must_have(
			tsearch(must_copy(&piece, sizeof(piece)), &space->pieces, compare_pieces));
}

bool jit_space_is_vacant(const struct jit_space *space, uint64_t start, uint64_t end)
{
	return !find_overlap(space, start, end);
}

static bool is_same(const struct symbol *a, const struct symbol *b)
{
	return a->start == b->start && a->end == b->end && !strcmp(a->name, b->name);
}

/* A map that is written afresh mostly repeats itself, and one beside a jitdump says less. */
static bool adds_nothing(const struct jit_function *added, const struct jit_piece *old)
{
	if (added->dump)
		return false;
	return (old->function->dump && !old->function->is_inherited) ||
	       (is_same(&added->symbol, &old->function->symbol) &&
		old->start == added->symbol.start && old->end == added->symbol.end);
}

/* A jitdump's record may come long after its code ran, and so may a child's own first line. */
static void doubt_names(struct jit_space *space, struct jit_function *old,
			struct jit_function *added)
{
	if (is_same(&old->symbol, &added->symbol))
		return;
	if (space->is_hindsight && !added->time)
		old->is_contested = added->is_contested = true;
	if ((old->dump || old->is_inherited) && old->last_named > added->time &&
	    !old->is_withdrawn) {
		old->is_withdrawn = true;
		vector_push(&space->withdrawn, old);
	}
}

void jit_space_add(struct jit_space *space, struct jit_function function)
{
	uint64_t time = function.time ?: space->this_read;
	uint64_t start = function.symbol.start, end = function.symbol.end;
	struct jit_piece *old = find_overlap(space, start, end);

	if (old && adds_nothing(&function, old))
		return;
	/* Threads may write their records a little out of order. */
	if (time && space->past.count)
		time = MAX(time, vector_last(&space->past).until);
	for (; old; old = find_overlap(space, start, end)) {
		doubt_names(space, old->function, &function);
		tdelete(old, &space->pieces, compare_pieces);
		add_piece(space, old->start, start, old->function);
		add_piece(space, end, old->end, old->function);
		if (time)
			vector_push(&space->past,
				    { MAX(old->start, start), MIN(old->end, end), old->function,
				      function.time ?: space->last_read, time });
		space->replacements += !time;
		free(old);
	}
	if (space->past.count && !space->unsure)
		space->unsure =
			arena_copy(&space->arena, &(struct jit_function){ .is_contested = true },
				   sizeof(function));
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
			return time < space->past.at[i].sure_until ? space->past.at[i].function
								   : space->unsure;
	const struct jit_piece *piece =
		address < UINT64_MAX ? find_overlap(space, address, address + 1) : NULL;

	return piece ? piece->function : NULL;
}

uint64_t jit_space_next_change(const struct jit_space *space, uint64_t time)
{
	const struct jit_piece *all = space->past.at;
	size_t first = first_taken_after(space, time);
	uint64_t next = UINT64_MAX;

	for (size_t i = first; i < space->past.count && all[i].until == all[first].until; i++)
		next = MIN(next, all[i].sure_until > time ? all[i].sure_until : all[i].until);
	return next;
}

void jit_space_free(struct jit_space *space)
{
	arena_free(&space->arena);
	tdestroy(space->pieces, free);
	vector_free(&space->past);
	vector_free(&space->withdrawn);
}
