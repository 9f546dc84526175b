/*
 * tables: a chunk's payload is a list of tables. A schema describes them as data, and drives the
 * encoder, the decoder and the decoder's checks alike. Positions in a schema are the numbers in the
 * file, so only append to one.
 */
#pragma once

#include "common/base/arena.h"
#include "format/prec/column.h"

enum field_kind {
	FIELD_NUMBER,
	FIELD_SIGNED,	    /* 32 bits, stored in zigzag */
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
	size_t offset;	 /* of its vector, in the struct that holds all the tables */
	size_t row_size; /* 0 for a size_t count, followed by a u64_vector for each column */
	size_t most_rows;
	const struct field_schema *fields;
	size_t field_count;
};

struct schema {
	const struct table_schema *tables;
	size_t count;
	size_t added; /* how many of the last tables an earlier writer didn't have */
};

#define FIELD(type, member, ...)                                                                   \
	{                                                                                          \
		offsetof(struct type, member), sizeof(((struct type *)0)->member), __VA_ARGS__     \
	}
#define NUMBER(type, member, encoding) FIELD(type, member, FIELD_NUMBER, 0, ENCODING_##encoding)
#define SIGNED(type, member) FIELD(type, member, FIELD_SIGNED, 0, ENCODING_OFFSET)
#define BELOW(type, member, limit) FIELD(type, member, FIELD_BELOW, limit, ENCODING_OFFSET)
#define TEXT(type, member) FIELD(type, member, FIELD_TEXT, 0, ENCODING_TEXT)
#define ROW(type, member, table, encoding)                                                         \
	FIELD(type, member, FIELD_ROW, TABLE_##table, ENCODING_##encoding)
#define OPTIONAL_ROW(type, member, table, encoding)                                                \
	FIELD(type, member, FIELD_OPTIONAL_ROW, TABLE_##table, ENCODING_##encoding)
/* Its fields are in an array called MEMBER_fields. */
#define TABLE(holder, member, most)                                                                \
	{                                                                                          \
#member, offsetof(struct holder, member),                                          \
			sizeof(*((struct holder *)0)->member.at), most, member##_fields,           \
			ARRAY_SIZE(member##_fields)                                                \
	}

/* Any table that is held as rows, as bytes. */
struct __attribute__((may_alias)) table_rows {
	char *at;
	size_t count;
	size_t capacity;
};

struct __attribute__((may_alias)) table_columns {
	size_t count;
	u64_vector columns[];
};

static inline void *table_in(const void *holder, const struct table_schema *table)
{
	return (char *)holder + table->offset;
}

static inline size_t table_row_count(const void *holder, const struct table_schema *table)
{
	return table->row_size ? ((struct table_rows *)table_in(holder, table))->count
			       : ((struct table_columns *)table_in(holder, table))->count;
}

/*
 * A payload may unpack to FREE_EXPANSION bytes, and MOST_EXPANSION more for each of its own.
 * Strings count in full, and rows as ROW_WEIGHT. Samples are free, as a reader only adds them up.
 */
enum {
	FREE_EXPANSION = 4 << 20,
	MOST_EXPANSION = 1000,
	ROW_WEIGHT = 32,
};

enum {
	MOST_FIELDS = 32 /* of a table, as `columns` has a bit for each */
};

/* Working memory, kept between calls. A zeroed codec is ready for use. One serves one thread. */
struct table_codec {
	struct column_codec columns;
	u64_vector keys;
	u64_vector values;
	byte_buffer text;
	byte_buffer encoded;
};

void table_codec_free(struct table_codec *codec);
/* Appends to `out`, with padding if it would otherwise unpack to too much. */
void tables_encode(struct table_codec *codec, const struct schema *schema, const void *holder,
		   byte_buffer *out);

struct table_destination {
	void *holder;
	struct arena *strings;
	unsigned columns; /* the BIT() of each column to read, of a table that is held as columns */
	unsigned unread_tables; /* the BIT() of each to leave empty. No other may refer to it. */
	/* May be NULL. Reads a table that is held as columns in its own way, or else gives false.
	 */
	bool (*shortcut)(struct table_codec *codec, struct table_destination to,
			 const struct cursor *stored);
};

/* After success, every reference is in range. */
struct error *tables_decode(struct table_codec *codec, const struct schema *schema,
			    struct cursor in, struct table_destination destination);
