#include "format/prec/tables.h"

void table_codec_free(struct table_codec *codec)
{
	column_codec_free(&codec->columns);
	vector_free(&codec->keys);
	vector_free(&codec->values);
	vector_free(&codec->text);
	vector_free(&codec->encoded);
}

/* The usual sizes need no call, and no load wider than the store before it, which stalls. */
static uint64_t field_value(const char *at, size_t size)
{
	uint32_t half;
	uint64_t whole, other = 0;

	switch (size) {
	case 1:
		return (uint8_t)*at;
	case sizeof(half):
		return *(uint32_t *)memcpy(&half, at, sizeof(half));
	case sizeof(whole):
		return *(uint64_t *)memcpy(&whole, at, sizeof(whole));
	default:
		return *(uint64_t *)memcpy(&other, at, size);
	}
}

static void gather_numbers(const struct table_schema *table, const struct table_rows *rows,
			   size_t column, u64_vector *values)
{
	const struct field_schema field = table->fields[column];
	const char *at = rows->at + field.offset;

	vector_resize(values, rows->count);
	for (uint64_t *out = values->at, *end = out + values->count; out < end;
	     out++, at += table->row_size) {
		uint64_t value = field_value(at, field.size);

		if (field.kind == FIELD_OPTIONAL_ROW)
			value = (uint32_t)(value + 1);
		else if (field.kind == FIELD_SIGNED)
			value = (uint32_t)(value << 1 ^ (0 - (value >> 31)));
		*out = value;
	}
}

static void gather_text(const struct table_schema *table, const struct table_rows *rows,
			size_t column, byte_buffer *text)
{
	text->count = 0;
	for (size_t i = 0; i < rows->count; i++) {
		const char *string;

		memcpy(&string, rows->at + i * table->row_size + table->fields[column].offset,
		       sizeof(string));
		buffer_append(text, string, strlen(string) + 1);
	}
}

/* Leaves the column in codec->encoded: nothing at all for a column of zeros. */
static void encode_column(struct table_codec *codec, const struct table_schema *table,
			  const void *contents, size_t column)
{
	const struct field_schema *field = &table->fields[column];
	const u64_vector *keys = &codec->keys, *values = column ? &codec->values : keys;

	codec->encoded.count = 0;
	if (field->kind == FIELD_TEXT) {
		gather_text(table, contents, column, &codec->text);
		column_encode_text(&codec->columns, &codec->text, &codec->encoded);
		return;
	}
	if (table->row_size) {
		gather_numbers(table, contents, column, column ? &codec->values : &codec->keys);
	} else {
		keys = ((const struct table_columns *)contents)->columns;
		values = keys + column;
	}
	if (values->count && (*values->at || !column_is_constant(values)))
		column_encode_numbers(&codec->columns, field->encoding, values, keys,
				      &codec->encoded);
}

void tables_encode(struct table_codec *codec, const struct schema *schema, const void *holder,
		   byte_buffer *out)
{
	size_t start = out->count, unpacked = 0;

	for (const struct table_schema *table = schema->tables;
	     table < schema->tables + schema->count; table++) {
		size_t rows = table_row_count(holder, table),
		       columns = rows ? table->field_count : 0;

		unpacked += table->row_size ? rows * ROW_WEIGHT : 0;
		buffer_append_varint(out, rows);
		buffer_append_varint(out, columns);
		for (size_t column = 0; column < columns; column++) {
			encode_column(codec, table, table_in(holder, table), column);
			buffer_append_varint(out, codec->encoded.count);
			buffer_append(out, codec->encoded.at, codec->encoded.count);
			unpacked +=
				table->fields[column].kind == FIELD_TEXT ? codec->text.count : 0;
		}
	}
	/* Two zeros are a table with no rows and no columns. */
	while (unpacked > FREE_EXPANSION + MOST_EXPANSION * (out->count - start))
		buffer_append(out, "\0", 2);
}
