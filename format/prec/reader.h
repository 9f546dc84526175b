/*
 * reader: finds the sound chunks of a prec.data, in order, and keeps count of what is not sound.
 * Leaves their decoding to the caller, so that several threads can share that. Not thread-safe.
 */
#pragma once

#include "format/input.h"
#include "format/prec/layout.h"

struct chunk {
	enum chunk_type type;
	uint32_t sequence;
	byte_buffer payload;
};

typedef VECTOR(struct chunk) chunk_vector;

static inline void chunks_free(chunk_vector *chunks)
{
	vector_each(chunk, chunks)
		vector_free(&chunk->payload);
	vector_free(chunks);
}

static inline bool chunk_has_batch(const struct chunk *chunk)
{
	return chunk->type == CHUNK_BATCH || chunk->type == CHUNK_END;
}

struct reader {
	struct input *input;
	uint32_t version;
	uint64_t next_sequence;
	bool ended;		/* the chunk that marks a clean end has come */
	uint64_t damaged_bytes; /* passed over; a last chunk that is merely cut short is not counted
				 */
	uint64_t missing_chunks;    /* gaps in the sequence */
	uint64_t trailing_bytes;    /* after the end */
	uint32_t oversized_payload; /* the size of one that is past the limit, or 0 */
	uint64_t hashed_in_vain;
};

/* Fails if the input is not a prec.data, or is one of a later version. */
struct error *reader_start(struct reader *reader, struct input *input);
/* Fills `chunk`, reusing its memory. False when there are no more. */
bool reader_next(struct reader *reader, struct chunk *chunk);
