/*
 * schema: the tables of a batch and their columns, as data. It drives the encoder, the decoder and
 * the decoder's checks alike. Positions in these arrays are the numbers in the file: only append.
 */
#pragma once

#include "common/model/batch.h"
#include "format/prec/column.h"

enum table_number {
	TABLE_TOTALS,
	TABLE_PROPERTIES,
	TABLE_EVENTS,
	TABLE_BINARIES,
	TABLE_FUNCTIONS,
	TABLE_LOCATIONS,
	TABLE_FRAMES,
	TABLE_TASKS,
	TABLE_MAPPINGS,
	TABLE_SITES,
	TABLE_SAMPLES, /* held as columns, not as rows */
	TABLE_COUNT,
};

enum field_kind {
	FIELD_NUMBER,
	FIELD_SIGNED,
	FIELD_BELOW,	    /* a number below `limit` */
	FIELD_ROW,	    /* a row of table `limit` */
	FIELD_OPTIONAL_ROW, /* the same or NO_ID, stored plus one */
	FIELD_TEXT,
};

struct field_schema {
	uint8_t offset;
	uint8_t size;
	enum field_kind kind;
	uint32_t limit;
	enum column_encoding encoding;
};

struct table_schema {
	const char *name;
	size_t vector_offset; /* in struct batch */
	size_t row_size;
	const struct field_schema *fields;
	size_t field_count;
};

extern const struct table_schema table_schemas[TABLE_COUNT];

/* Any dictionary table, as bytes. */
struct __attribute__((may_alias)) table_rows {
	char *at;
	size_t count;
	size_t capacity;
};

static inline struct table_rows *schema_rows(const struct batch *batch, enum table_number table)
{
	return (struct table_rows *)((char *)batch + table_schemas[table].vector_offset);
}

static inline size_t schema_row_count(const struct batch *batch, enum table_number table)
{
	return table == TABLE_SAMPLES ? batch->sample_count : schema_rows(batch, table)->count;
}
