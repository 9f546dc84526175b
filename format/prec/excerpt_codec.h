/* excerpt_codec: an excerpt of code to the payload of a chunk, and back. */
#pragma once

#include "common/binary/excerpt.h"
#include "format/prec/tables.h"

/* Appends to `out`. */
void excerpt_encode(struct table_codec *codec, const struct excerpt *excerpt, byte_buffer *out);
/* Fills a zeroed excerpt, which needs freeing even after a failure. */
struct error *excerpt_decode(struct table_codec *codec, const void *payload, size_t size,
			     struct excerpt *excerpt);
