/*
 * column: compresses one column of numbers or strings. Numbers are turned into small differences
 * and split into byte planes, each compressed on its own. Knows nothing of what they mean.
 */
#pragma once

#include <zstd.h>

#include "common/base/buffer.h"
#include "common/base/cursor.h"

enum column_encoding {
	ENCODING_OFFSET, /* from the least value */
	ENCODING_DELTA,	 /* from the previous value plus the usual step */
	ENCODING_KEYED,	 /* from the last value whose row has the same key */
	ENCODING_TEXT,
	ENCODING_LISTED, /* as ENCODING_DELTA, but with a list of the differences if they are few */
};

/* Working memory, kept between calls. A zeroed codec is ready for use. */
struct column_codec {
	ZSTD_CCtx *compressor;
	ZSTD_DCtx *decompressor;
	byte_buffer plane;
	byte_buffer packed;
	u64_vector differences;
	u64_vector last_by_key;
	u64_vector list;
	bool thorough; /* spend much more time for a smaller result */
};

/* A column whose values are `base` plus numbers of 16 bits, left as its planes. */
struct narrow_column {
	uint64_t base;
	const uint8_t *low, *high;
	uint16_t largest; /* of the numbers */
};

static inline uint16_t narrow_number(struct narrow_column column, size_t row)
{
	return column.low[row] | column.high[row] << 8;
}

/* Rows that have the same value, from the end of the run before. */
struct column_run {
	size_t end;
	uint64_t value;
};

typedef VECTOR(struct column_run) column_run_vector;

void column_codec_free(struct column_codec *codec);
/* `values` has at least one. */
bool column_is_constant(const u64_vector *values);

/* `keys` is the first column of the same table. */
void column_encode_numbers(struct column_codec *codec, enum column_encoding encoding,
			   const u64_vector *values, const u64_vector *keys, byte_buffer *out);
/* `text` is strings, each with its NUL. */
void column_encode_text(struct column_codec *codec, const byte_buffer *text, byte_buffer *out);

/*
 * These fail the cursor on bad input. `values` has its count set already; `keys` may be NULL.
 * Returns the largest value.
 */
uint64_t column_decode_numbers(struct column_codec *codec, struct cursor *in,
			       const u64_vector *keys, u64_vector *values);
/*
 * These two give false for bad input, and for a column that is not of their kind. `count` is at
 * least 1. The planes last until the codec's next use.
 */
bool column_decode_narrow(struct column_codec *codec, struct cursor in, size_t count,
			  struct narrow_column *ret);
bool column_decode_runs(struct column_codec *codec, struct cursor in, size_t count,
			size_t most_runs, column_run_vector *runs);
/* The result lasts until the codec's next use. */
struct cursor column_decode_text(struct column_codec *codec, struct cursor *in);
