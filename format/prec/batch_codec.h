/* batch_codec: a batch to the payload of a chunk, and back. */
#pragma once

#include "common/model/batch.h"
#include "format/prec/tables.h"

/* Appends to `out`. Any batch encodes, but one in batch_order() comes out far smaller. */
void batch_encode(struct table_codec *codec, const struct batch *batch, byte_buffer *out);

/* Among columns: if they are just SUMMED_COLUMNS, samples may be merged; see batch.repeats. */
#define MAY_MERGE BIT(COLUMN_COUNT)
/* In place of columns: only the totals, the properties and the events are read. */
#define ONLY_HEADING BIT(COLUMN_COUNT + 1)

/*
 * Replaces the contents of `batch`, with the sample columns whose BIT() is in `columns`, and always
 * the sites. After success, every index in it is in range.
 */
struct error *batch_decode(struct table_codec *codec, const void *payload, size_t size,
			   unsigned columns, struct batch *batch);
