#include "common/flow/compact_code.h"

enum {
	STRIDE = 16, /* instructions between two whose positions are stored */
	LENGTH = 15,
	STOPS = 16,
};

struct span {
	uint64_t address;
	uint32_t position;
	uint32_t size;
};

/* Positions are offsets in `bytes`, which has the spans end to end. All is in one allocation. */
struct compact_code {
	const struct arch *arch;
	struct {
		uint32_t *at;
		size_t count;
	} positions;
	uint8_t *shapes; /* of each instruction: its LENGTH, and whether it STOPS */
	uint8_t *bytes;
	size_t size;
	size_t span_count;
	struct span spans[];
};

struct compact_code *compact_code_create(const struct arch *arch,
					 const instruction_vector *instructions,
					 const code_piece_vector *pieces)
{
	size_t size = 0, count = instructions->count, strides = howmany(count, STRIDE);
	unsigned all_flags = 0;

	vector_each(piece, pieces)
		size += piece->size;
	AUTO_FREE struct compact_code *code =
		must_realloc(NULL, 1,
			     sizeof(*code) + pieces->count * sizeof(*code->spans) +
				     strides * sizeof(uint32_t) + count + size);
	uint32_t *positions = (uint32_t *)(code->spans + pieces->count);
	uint8_t *shapes = (uint8_t *)(positions + strides);

	*code = (struct compact_code){
		arch, { positions, strides }, shapes, .bytes = shapes + count
	};
	vector_each(piece, pieces) {
		code->spans[code->span_count++] =
			(struct span){ piece->address, code->size, piece->size };
		memcpy(code->bytes + code->size, piece->bytes, piece->size);
		code->size += piece->size;
	}
	for (size_t i = 0, position = 0; i < count; i++) {
		const struct instruction *at = &instructions->at[i];

		if (i % STRIDE == 0)
			positions[i / STRIDE] = position;
		shapes[i] = at->length | (at->flow == FLOW_STOP ? STOPS : 0);
		position += at->length;
		all_flags |= at->flags;
	}
	return all_flags & INSTRUCTION_GAP ? NULL : TAKE(code);
}

struct instruction compact_code_decode(const struct compact_code *code, uint32_t index)
{
	uint32_t position = code->positions.at[index / STRIDE];
	const struct span *span = code->spans;
	struct instruction decoded;

	for (uint32_t i = index - index % STRIDE; i < index; i++)
		position += code->shapes[i] & LENGTH;
	while (position - span->position >= span->size)
		span++;
	code->arch->decode(code->bytes + position, span->position + span->size - position,
			   span->address + position - span->position, &decoded);
	if (code->shapes[index] & STOPS)
		decoded.flow = FLOW_STOP;
	return decoded;
}

static uint32_t index_at(const struct compact_code *code, uint32_t wanted)
{
	size_t stride = vector_partition_point(position, &code->positions, *position <= wanted) - 1;
	uint32_t position = code->positions.at[stride], index = stride * STRIDE;

	while (position < wanted)
		position += code->shapes[index++] & LENGTH;
	return position == wanted ? index : NO_ID;
}

uint32_t compact_code_find(const struct compact_code *code, uint64_t address)
{
	for (const struct span *span = code->spans; span < code->spans + code->span_count; span++)
		if (address - span->address < span->size)
			return index_at(code, span->position + address - span->address);
	return NO_ID;
}
