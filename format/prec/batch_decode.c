#include <inttypes.h>

#include "format/prec/batch_codec.h"
#include "format/prec/schema.h"

struct decoding {
	struct batch_codec *codec;
	struct batch *batch;
	unsigned sample_columns;
	enum table_number table;
	size_t rows;
};

/* Whether the stored values fit their field. */
static bool in_range(const struct batch *batch, const struct field_schema *field,
		     const u64_vector *values)
{
	uint64_t end;
	bool fits = true;

	if (field->kind == FIELD_BELOW)
		end = field->limit;
	else if (field->kind == FIELD_ROW || field->kind == FIELD_OPTIONAL_ROW)
		end = schema_row_count(batch, field->limit) + (field->kind == FIELD_OPTIONAL_ROW);
	else if (field->size < 8)
		end = BIT(8 * field->size);
	else
		return true;
	for (size_t i = 0, count = values->count; i < count; i++)
		fits &= values->at[i] < end;
	return fits;
}

static void decode_numbers(struct decoding *d, struct cursor *in, size_t column,
			   const u64_vector *keys, u64_vector *values)
{
	vector_resize(values, d->rows);
	if (cursor_left(in))
		column_decode_numbers(&d->codec->columns, in, column ? keys : NULL, values);
	else
		memset(values->at, 0, d->rows * sizeof(*values->at));
	if (!in->failed && !in_range(d->batch, &table_schemas[d->table].fields[column], values))
		cursor_fail(in);
}

static void scatter_numbers(struct decoding *d, size_t column, const u64_vector *values)
{
	const struct table_schema *schema = &table_schemas[d->table];
	const struct field_schema field = schema->fields[column];
	char *out = schema_rows(d->batch, d->table)->at + field.offset;

	for (size_t i = 0; i < d->rows; i++, out += schema->row_size) {
		uint64_t value = values->at[i] - (field.kind == FIELD_OPTIONAL_ROW);

		if (field.kind == FIELD_SIGNED)
			value = value >> 1 ^ (0 - (value & 1));
		/* Fixed sizes let the compiler do without a call. */
		if (field.size == 1)
			memcpy(out, &value, 1);
		else if (field.size == 4)
			memcpy(out, &value, 4);
		else
			memcpy(out, &value, field.size);
	}
}

static void decode_text(struct decoding *d, struct cursor *in, size_t column)
{
	const struct table_schema *schema = &table_schemas[d->table];
	char *out = schema_rows(d->batch, d->table)->at + schema->fields[column].offset;
	bool absent = !cursor_left(in);
	struct cursor text = absent ? *in : column_decode_text(&d->codec->columns, in);

	text = cursor_over(arena_copy(&d->batch->strings, text.at, cursor_left(&text)),
			   cursor_left(&text));
	for (size_t i = 0; i < d->rows; i++, out += schema->row_size) {
		const char *string = cursor_string(&text);

		memcpy(out, &string, sizeof(string));
	}
	if (text.failed && !absent)
		cursor_fail(in);
}

static struct error *decode_column(struct decoding *d, struct cursor in, size_t column)
{
	const struct table_schema *schema = &table_schemas[d->table];

	if (d->table == TABLE_SAMPLES) {
		if (d->sample_columns & BIT(column))
			decode_numbers(d, &in, column, &d->batch->columns[0],
				       &d->batch->columns[column]);
	} else if (schema->fields[column].kind == FIELD_TEXT) {
		decode_text(d, &in, column);
	} else {
		u64_vector *values = column ? &d->codec->values : &d->codec->keys;

		decode_numbers(d, &in, column, &d->codec->keys, values);
		scatter_numbers(d, column, values);
	}
	return in.failed ? error_new("column %zu of the %s is malformed", column, schema->name)
			 : NULL;
}

static struct error *set_row_count(struct decoding *d, uint64_t rows)
{
	const struct table_schema *schema = &table_schemas[d->table];
	uint64_t limit = d->table == TABLE_SAMPLES  ? BATCH_MAX_SAMPLES
			 : d->table == TABLE_EVENTS ? MAX_EVENTS
						    : BATCH_MAX_ROWS;

	if (rows > limit)
		return error_new("%" PRIu64 " %s are more than the limit of %" PRIu64, rows,
				 schema->name, limit);
	d->rows = rows;
	if (d->table == TABLE_SAMPLES) {
		d->batch->sample_count = rows;
	} else {
		struct table_rows *table = schema_rows(d->batch, d->table);

		table->at = vector_grown(table->at, &table->capacity, rows, schema->row_size);
		table->count = rows;
	}
	return NULL;
}

static struct error *decode_table(struct decoding *d, struct cursor *in)
{
	size_t known = table_schemas[d->table].field_count;

	TRY(set_row_count(d, cursor_varint(in)));
	uint64_t stored = cursor_varint(in);

	d->codec->keys.count = 0;
	for (size_t column = 0; column < MAX(stored, known); column++) {
		uint64_t size = column < stored ? cursor_varint(in) : 0;
		const void *bytes = cursor_bytes(in, size);

		TRY(cursor_error(in, "the batch"));
		if (column < known && d->rows)
			TRY(decode_column(d, cursor_over(bytes, size), column));
	}
	return NULL;
}

struct error *batch_decode(struct batch_codec *codec, const void *payload, size_t size,
			   unsigned columns, struct batch *batch)
{
	struct decoding d = { codec, batch, columns | BIT(COLUMN_SITE), 0, 0 };
	struct cursor in = cursor_over(payload, size);

	batch_clear(batch);
	for (; d.table < TABLE_COUNT; d.table++)
		TRY(decode_table(&d, &in));
	if (batch->totals.count != 1)
		return error_new("the batch has no totals");
	for (size_t i = 0; i < batch->frames.count; i++)
		if (batch->frames.at[i].parent != NO_ID && batch->frames.at[i].parent >= i)
			return error_new("a stack contains itself");
	return NULL;
}
