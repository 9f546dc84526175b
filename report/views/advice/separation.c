#include "report/views/advice/separation.h"

/* Where two members lie, counted from the start of the object that has the first. */
struct pair {
	uint64_t start[2];
	uint64_t last[2];
};

static bool is_padding(const struct member *member)
{
	static const char *const words[] = { "pad", "fill",	 "spacer",
					     "gap", "cacheline", "cache_line" };

	for (size_t i = 0; member->type->kind == TYPE_ARRAY && i < ARRAY_SIZE(words); i++)
		if (strcasestr(member->name, words[i]))
			return member->size >= sizeof(uint64_t);
	return false;
}

static bool is_atomic(const struct member *member)
{
	return strcasestr(member->type_name, "atomic") || strstr(member->type_name, "volatile");
}

/* Whatever its name, an array that ends a line behind an atomic member is there for that. */
static bool fills_line(const struct type *type, const struct member *member)
{
	return member > type->members && is_atomic(member - 1) &&
	       member->type->kind == TYPE_ARRAY && !((member->offset + member->size) % CACHE_LINE);
}

void separation_init(struct separation *separation, struct thread_uses *uses,
		     const struct type *type, bool may_share)
{
	size_t region = 0;

	*separation = (struct separation){
		.type = type,
		.threads = must_calloc(type->member_count, sizeof(*separation->threads)),
		.regions = must_calloc(type->member_count, sizeof(*separation->regions)),
	};
	separation->is_threaded = thread_uses_of(uses, type, separation->threads);
	separation->is_surrounded = separation->is_threaded && thread_uses_surround(uses, type);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct member *member = &type->members[i];
		bool pads = (may_share || separation->is_threaded) &&
			    (is_padding(member) || fills_line(type, member));

		region += i && member_alignment(member) >= CACHE_LINE;
		separation->regions[i] = region;
		region += pads;
	}
	separation->is_padded = region;
}

void separation_free(struct separation *separation)
{
	free(separation->threads);
	free(separation->regions);
}

static bool is_filler(const struct separation *separation, const struct member *member)
{
	if (member->type->kind != TYPE_ARRAY)
		return false;
	if (separation->is_threaded &&
	    separation->threads[member - separation->type->members].user != NO_THREAD)
		return false;
	return is_padding(member) ||
	       (separation->is_threaded &&
		(type_element(member->type)->is_byte || member->size >= CACHE_LINE));
}

bool separation_is_spacer(const struct separation *separation, const struct member *member)
{
	return separation->is_threaded && is_filler(separation, member);
}

/* A member that nothing was seen to use may be written by any thread. */
static bool disturbs(struct member_threads one, struct member_threads other)
{
	if (other.user == NO_THREAD)
		return false;
	return one.user == NO_THREAD || one.writer == SEVERAL_THREADS ||
	       (one.writer != NO_THREAD && one.writer != other.user);
}

static bool must_be_apart(const struct separation *separation, const struct member *a,
			  const struct member *b, bool in_one_object)
{
	size_t i = a - separation->type->members, j = b - separation->type->members;

	if (is_filler(separation, a) || is_filler(separation, b))
		return false;
	if (in_one_object ? separation->regions[i] != separation->regions[j]
			  : separation->is_padded)
		return true;
	if (!separation->is_threaded)
		return false;
	struct member_threads one = separation->threads[i], other = separation->threads[j];

	return disturbs(one, other) || disturbs(other, one);
}

/* `b` is in the object that lies `distance` further on. */
static struct pair pair_of(const struct placed_member *a, const struct placed_member *b,
			   uint64_t distance)
{
	return (struct pair){
		{ a->first_bit / 8, distance + b->first_bit / 8 },
		/* A flexible array has no size, but its elements are used. */
		{ (MAX(member_end_bit(a), a->first_bit + 1) - 1) / 8,
		  distance + (MAX(member_end_bit(b), b->first_bit + 1) - 1) / 8 },
	};
}

/* For an object that begins `skew` bytes into a line. */
static bool shares_line(struct pair pair, uint64_t skew)
{
	return (skew + MAX(pair.start[0], pair.start[1])) / CACHE_LINE <=
	       (skew + MIN(pair.last[0], pair.last[1])) / CACHE_LINE;
}

static bool come_together(const struct separation *separation, const struct arrangement *before,
			  const struct arrangement *after, const struct placed_member *a,
			  const struct placed_member *b, bool in_one_object)
{
	if (a->is_link || b->is_link)
		return false;
	const struct member *declared = separation->type->members;
	struct pair now = pair_of(a, b, in_one_object ? 0 : after->size);
	struct pair then = pair_of(&before->members.at[a->member - declared],
				   &before->members.at[b->member - declared],
				   in_one_object ? 0 : before->size);
	/* With another size, the objects of an array begin at other places in their lines. */
	bool is_comparable = in_one_object || before->size == after->size;

	if (MAX(now.start[0], now.start[1]) >= MIN(now.last[0], now.last[1]) + CACHE_LINE)
		return false;
	for (uint64_t skew = 0; skew < CACHE_LINE; skew += after->alignment)
		if (shares_line(now, skew) && !(is_comparable && shares_line(then, skew)))
			return must_be_apart(separation, a->member, b->member, in_one_object);
	return false;
}

static bool meets_earlier(const struct separation *separation, const struct arrangement *before,
			  const struct arrangement *after, const struct placed_member *placed)
{
	for (const struct placed_member *other = after->members.at; other < placed; other++)
		if (come_together(separation, before, after, other, placed, true))
			return true;
	return false;
}

static bool meets_next_object(const struct separation *separation, const struct arrangement *before,
			      const struct arrangement *after, const struct placed_member *placed)
{
	vector_each(other, &after->members)
		if (come_together(separation, before, after, placed, other, false))
			return true;
	return false;
}

bool separation_enforce(const struct separation *separation, const struct arrangement *before,
			struct arrangement *after)
{
	struct placed_member *block = after->members.at;
	bool is_aligned = after->fills_lines;

	vector_each(placed, &after->members)
		is_aligned |= placed->starts_line;
	if (separation->is_surrounded && after->alignment < CACHE_LINE)
		return false;
	vector_each(placed, &after->members) {
		block = placed->bond == BOND_DISTANCE ? block : placed;
		if (!meets_earlier(separation, before, after, placed))
			continue;
		if (!is_aligned || block->starts_line || member_is_implicit(block->member))
			return false;
		block->starts_line = true;
		arrangement_place(after);
	}
	vector_each(placed, &after->members)
		if (meets_earlier(separation, before, after, placed) ||
		    meets_next_object(separation, before, after, placed))
			return false;
	return true;
}
