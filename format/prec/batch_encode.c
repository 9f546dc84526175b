#include "format/prec/batch_codec.h"
#include "format/prec/schema.h"

void batch_codec_free(struct batch_codec *codec)
{
	column_codec_free(&codec->columns);
	vector_free(&codec->keys);
	vector_free(&codec->values);
	vector_free(&codec->text);
	vector_free(&codec->encoded);
}

static uint64_t stored_value(const char *row, const struct field_schema *field)
{
	uint64_t value = 0;

	memcpy(&value, row + field->offset, field->size);
	if (field->kind == FIELD_OPTIONAL_ROW)
		return (uint32_t)(value + 1);
	if (field->kind == FIELD_SIGNED)
		return (uint32_t)(value << 1 ^ (0 - (value >> 31)));
	return value;
}

static void gather_numbers(const struct batch *batch, enum table_number table, size_t column,
			   u64_vector *values)
{
	const struct table_schema *schema = &table_schemas[table];
	const struct table_rows *rows = schema_rows(batch, table);

	vector_resize(values, rows->count);
	for (size_t i = 0; i < rows->count; i++)
		values->at[i] =
			stored_value(rows->at + i * schema->row_size, &schema->fields[column]);
}

static void gather_text(const struct batch *batch, enum table_number table, size_t column,
			byte_buffer *text)
{
	const struct table_schema *schema = &table_schemas[table];
	const struct table_rows *rows = schema_rows(batch, table);

	text->count = 0;
	for (size_t i = 0; i < rows->count; i++) {
		const char *string;

		memcpy(&string, rows->at + i * schema->row_size + schema->fields[column].offset,
		       sizeof(string));
		buffer_append(text, string, strlen(string) + 1);
	}
}

static bool all_zero(const u64_vector *values)
{
	vector_each(value, values)
		if (*value)
			return false;
	return true;
}

/* Leaves the column in codec->encoded: nothing at all for a column of zeros. */
static void encode_column(struct batch_codec *codec, const struct batch *batch,
			  enum table_number table, size_t column)
{
	const struct field_schema *field = &table_schemas[table].fields[column];
	const u64_vector *keys = &codec->keys, *values;

	codec->encoded.count = 0;
	if (field->kind == FIELD_TEXT) {
		gather_text(batch, table, column, &codec->text);
		column_encode_text(&codec->columns, &codec->text, &codec->encoded);
		return;
	}
	if (table == TABLE_SAMPLES) {
		keys = &batch->columns[0];
		values = &batch->columns[column];
	} else {
		gather_numbers(batch, table, column, column ? &codec->values : &codec->keys);
		values = column ? &codec->values : &codec->keys;
	}
	if (!all_zero(values))
		column_encode_numbers(&codec->columns, field->encoding, values, keys,
				      &codec->encoded);
}

void batch_encode(struct batch_codec *codec, const struct batch *batch, byte_buffer *out)
{
	for (enum table_number table = 0; table < TABLE_COUNT; table++) {
		size_t rows = schema_row_count(batch, table);
		size_t columns = rows ? table_schemas[table].field_count : 0;

		buffer_append_varint(out, rows);
		buffer_append_varint(out, columns);
		for (size_t column = 0; column < columns; column++) {
			encode_column(codec, batch, table, column);
			buffer_append_varint(out, codec->encoded.count);
			buffer_append(out, codec->encoded.at, codec->encoded.count);
		}
	}
}
