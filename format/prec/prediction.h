/* prediction: what the encoder and the decoder of columns share. */
#pragma once

#include "format/prec/column.h"

struct prediction {
	enum column_encoding encoding;
	uint64_t base;
	uint64_t step;
	uint64_t planes; /* bytes in the largest difference */
	bool is_listed;	 /* the planes have places in a list of the differences */
};

/* In a column's first varint. */
#define FORM_IS_LISTED 64

/* Sets every key's last value to `base`. NULL if the keys can't be row numbers. */
uint64_t *column_start_keyed(struct column_codec *codec, const u64_vector *keys, uint64_t base);
