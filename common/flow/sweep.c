#include "common/flow/sweep.h"

enum {
	/* Larger "functions" are data or a stripped section, and would take gigabytes to decode. */
	LARGEST_FUNCTION = 16 << 20,
	SHORT_LENGTH = 3, /* a function's instructions are seldom shorter on average */
	MOST_PASSES = 16,
	LONGEST_DOUBT = 1024, /* bytes */
};

/* Positions are offsets in `bytes`. */
struct sweeping {
	const struct arch *arch;
	const uint8_t *bytes;
	uint64_t address;
	size_t size;
	uint8_t *starts; /* for each byte, whether control is known to reach it; NULL at first */
	bool has_news;	 /* a start was found behind the sweep */
	instruction_vector instructions;
};

static bool decode_at(const struct sweeping *s, size_t at, struct instruction *ret)
{
	return s->arch->decode(s->bytes + at, s->size - at, s->address + at, ret);
}

static bool jumps_directly(const struct instruction *instruction)
{
	return instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH;
}

/* The first known start after `at`; or `limit`. */
static size_t next_start(const struct sweeping *s, size_t at, size_t limit)
{
	const uint8_t *found = memchr(s->starts + at + 1, true, limit - at - 1);

	return found ? (size_t)(found - s->starts) : limit;
}

/*
 * Whatever the length of the unknown instruction at `at`, the decodings that may follow it soon
 * fall into step. Returns where they have, or `limit`.
 */
static size_t find_agreement(const struct sweeping *s, size_t at, size_t limit)
{
	uint32_t possible = 1; /* bit n: an instruction may start at `at` + n */
	struct instruction instruction;

	for (size_t end = MIN(limit, at + LONGEST_DOUBT); at < end;) {
		if (possible & 1)
			possible |= decode_at(s, at, &instruction)
					    ? BIT(instruction.length)
					    : BIT(MAX_INSTRUCTION_LENGTH + 1) - 1;
		possible >>= 1;
		at++;
		if (possible == 1)
			return at;
	}
	return limit;
}

static void add_gap(struct sweeping *s, size_t at, size_t end)
{
	for (size_t length; at < end; at += length) {
		length = MIN(end - at, MAX_INSTRUCTION_LENGTH);
		struct instruction *gap =
			vector_push(&s->instructions, instruction_blank(s->address + at, length));

		gap->flags = INSTRUCTION_UNDECODED | INSTRUCTION_GAP;
		gap->written = BIT(s->arch->register_count) - 1;
		gap->memory.form = ADDRESS_OPAQUE;
	}
}

static void note_target(struct sweeping *s, size_t at, const struct instruction *instruction)
{
	uint64_t target = instruction->immediate - s->address;

	if (!jumps_directly(instruction) || target >= s->size || s->starts[target])
		return;
	s->starts[target] = true;
	s->has_news |= target <= at;
}

/* Bytes that control isn't known to reach may be data, and so prove nothing. */
static void sweep_with_gaps(struct sweeping *s)
{
	struct instruction instruction;
	bool is_reached = true;

	s->instructions.count = 0;
	s->has_news = false;
	for (size_t at = 0, end; at < s->size; at = end) {
		is_reached |= s->starts[at];
		if (decode_at(s, at, &instruction) &&
		    next_start(s, at, at + instruction.length) == at + instruction.length) {
			end = at + instruction.length;
			vector_push(&s->instructions, instruction);
			if (is_reached)
				note_target(s, at, &instruction);
			is_reached &= instruction_falls_through(&instruction);
			continue;
		}
		end = next_start(s, at, s->size);
		/* After a call that never returns, anything may follow. */
		if (is_reached &&
		    (s->starts[at] || !at || vector_last(&s->instructions).flow != FLOW_CALL))
			end = find_agreement(s, at, end);
		add_gap(s, at, end);
	}
}

/* Any byte of a gap may begin a jump. */
static void find_entrances(const struct sweeping *s, u64_vector *entrances)
{
	struct instruction hidden;

	vector_each(gap, &s->instructions)
		for (size_t i = 0; gap->flags & INSTRUCTION_GAP && i < gap->length; i++)
			if (decode_at(s, gap->address - s->address + i, &hidden) &&
			    jumps_directly(&hidden))
				vector_push(entrances, hidden.immediate);
}

static void sweep(struct sweeping *s, u64_vector *entrances)
{
	instruction_vector *all = &s->instructions;
	size_t at = 0;

	vector_reserve(all, s->size / SHORT_LENGTH);
	/* In place, as a copy would have to wait for each field to be stored. */
	while (at < s->size && decode_at(s, at, vector_reserve(all, all->count + 1) + all->count))
		at += all->at[all->count++].length;
	if (at == s->size)
		return;
	s->starts = must_calloc(s->size, 1);
	for (int pass = 0; pass < MOST_PASSES && (!pass || s->has_news); pass++)
		sweep_with_gaps(s);
	find_entrances(s, entrances);
	free(TAKE(s->starts));
}

void code_pieces_free(code_piece_vector *pieces)
{
	vector_each(piece, pieces)
		free(piece->bytes);
	vector_free(pieces);
}

void sweep_range(struct swept_code *code, const struct binary *binary, struct address_range range)
{
	instruction_vector *all = &code->instructions;
	size_t place = vector_partition_point(item, all, instruction_end(item) <= range.start);
	size_t size = range.end - range.start, after = all->count - place;

	if (size > LARGEST_FUNCTION || (after && all->at[place].address < range.end))
		return;
	AUTO_FREE uint8_t *bytes = must_realloc(NULL, size, 1);
	struct sweeping s = { binary_arch(binary), bytes, range.start, .size = size };

	if (!size || !binary_read_code(binary, range.start, bytes, size))
		return;
	sweep(&s, &code->entrances);
	vector_insert(&code->pieces,
		      vector_partition_point(piece, &code->pieces, piece->address < range.start),
		      { range.start, size, TAKE(bytes) });
	if (!all->at) {
		*all = s.instructions;
		return;
	}
	vector_resize(all, all->count + s.instructions.count);
	memmove(all->at + place + s.instructions.count, all->at + place, after * sizeof(*all->at));
	memcpy(all->at + place, s.instructions.at, s.instructions.count * sizeof(*all->at));
	vector_free(&s.instructions);
}
