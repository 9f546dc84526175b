/* batch_codec: a batch to the payload of a chunk, and back. One codec serves one thread. */
#pragma once

#include "common/model/batch.h"
#include "format/prec/column.h"

/* Working memory, kept between calls. A zeroed codec is ready for use. */
struct batch_codec {
	struct column_codec columns;
	u64_vector keys;
	u64_vector values;
	byte_buffer text;
	byte_buffer encoded;
};

void batch_codec_free(struct batch_codec *codec);

/* Appends to `out`. Any batch encodes, but one in batch_order() comes out far smaller. */
void batch_encode(struct batch_codec *codec, const struct batch *batch, byte_buffer *out);

/*
 * Replaces the contents of `batch`, with the sample columns whose BIT() is in `columns`, and always
 * the sites. After success, every index in it is in range.
 */
struct error *batch_decode(struct batch_codec *codec, const void *payload, size_t size,
			   unsigned columns, struct batch *batch);
