#include <inttypes.h>

#include "common/model/batch.h"
#include "format/prec/tables.h"

struct decoding {
	struct table_codec *codec;
	const struct schema *schema;
	struct table_destination to;
	const struct table_schema *table;
	size_t rows;
	uint64_t room; /* how much more the payload may unpack to */
};

static struct error *take_room(struct decoding *d, uint64_t size)
{
	if (size > d->room)
		return error_new(
			"the %s unpack to more than the limit of %d times the chunk's size",
			d->table->name, MOST_EXPANSION);
	d->room -= size;
	return NULL;
}

static struct error *check_text_size(struct decoding *d, struct cursor in)
{
	uint64_t size = cursor_varint(&in) == ENCODING_TEXT ? cursor_varint(&in) : 0;

	if (size > BATCH_MAX_TEXT)
		return error_new("a column of the %s has %" PRIu64
				 " bytes of text, more than the limit of %d MiB",
				 d->table->name, size, BATCH_MAX_TEXT >> 20);
	return take_room(d, size);
}

static bool fits_field(const struct decoding *d, const struct field_schema *field, uint64_t stored)
{
	if (field->kind == FIELD_BELOW)
		return stored < field->limit;
	if (field->kind == FIELD_ROW || field->kind == FIELD_OPTIONAL_ROW)
		return stored < table_row_count(d->to.holder, &d->schema->tables[field->limit]) +
					(field->kind == FIELD_OPTIONAL_ROW);
	return field->size == 8 || stored < BIT(8 * field->size);
}

static void decode_numbers(struct decoding *d, struct cursor *in, size_t column,
			   const u64_vector *keys, u64_vector *values)
{
	vector_resize(values, d->rows);
	uint64_t largest =
		column_decode_numbers(&d->codec->columns, in, column ? keys : NULL, values);

	if (!fits_field(d, &d->table->fields[column], largest))
		cursor_fail(in);
}

static void scatter_numbers(struct decoding *d, size_t column, const u64_vector *values)
{
	const struct table_schema *schema = d->table;
	const struct field_schema field = schema->fields[column];
	char *out = ((struct table_rows *)table_in(d->to.holder, d->table))->at + field.offset;
	const uint64_t *stored = values->at;

	for (size_t i = 0, rows = d->rows, step = schema->row_size; i < rows; i++, out += step) {
		uint64_t value = stored[i] - (field.kind == FIELD_OPTIONAL_ROW);

		if (field.kind == FIELD_SIGNED)
			value = value >> 1 ^ (0 - (value & 1));
		/* Fixed sizes let the compiler do without a call. */
		if (field.size == 1)
			memcpy(out, &value, 1);
		else if (field.size == 4)
			memcpy(out, &value, 4);
		else if (field.size == 8)
			memcpy(out, &value, 8);
		else
			memcpy(out, &value, field.size);
	}
}

static void decode_text(struct decoding *d, struct cursor *in, size_t column)
{
	const struct table_schema *schema = d->table;
	char *out = ((struct table_rows *)table_in(d->to.holder, d->table))->at +
		    schema->fields[column].offset;
	bool absent = !cursor_left(in);
	struct cursor text = absent ? *in : column_decode_text(&d->codec->columns, in);

	text = cursor_over(arena_copy(d->to.strings, text.at, cursor_left(&text)),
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
	const struct table_schema *schema = d->table;

	if (!schema->row_size) {
		u64_vector *columns =
			((struct table_columns *)table_in(d->to.holder, schema))->columns;

		if (d->to.columns & BIT(column))
			decode_numbers(d, &in, column, columns, &columns[column]);
	} else if (schema->fields[column].kind == FIELD_TEXT) {
		TRY(check_text_size(d, in));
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
	const struct table_schema *schema = d->table;

	if (rows > schema->most_rows)
		return error_new("%" PRIu64 " %s are more than the limit of %zu", rows,
				 schema->name, schema->most_rows);
	d->rows = rows;
	if (schema->row_size) {
		struct table_rows *table = table_in(d->to.holder, schema);

		TRY(take_room(d, rows * ROW_WEIGHT));
		table->at = vector_grown(table->at, &table->capacity, rows, schema->row_size);
		table->count = rows;
	} else {
		((struct table_columns *)table_in(d->to.holder, schema))->count = rows;
	}
	return NULL;
}

static struct error *decode_table(struct decoding *d, struct cursor *in)
{
	size_t known = d->table->field_count;
	struct cursor columns[MOST_FIELDS] = { 0 };
	uint64_t rows = cursor_varint(in);

	TRY(set_row_count(d, d->to.unread_tables & BIT(d->table - d->schema->tables) ? 0 : rows));
	uint64_t stored = cursor_varint(in);

	for (size_t column = 0; column < stored; column++) {
		struct cursor bytes = cursor_block(in);

		TRY(cursor_error(in, "the chunk"));
		if (column < known)
			columns[column] = bytes;
	}
	TRY(cursor_error(in, "the chunk"));
	if (!d->rows ||
	    (!d->table->row_size && d->to.shortcut && d->to.shortcut(d->codec, d->to, columns)))
		return NULL;
	d->codec->keys.count = 0;
	for (size_t column = 0; column < known; column++)
		TRY(decode_column(d, columns[column], column));
	return NULL;
}

struct error *tables_decode(struct table_codec *codec, const struct schema *schema,
			    struct cursor in, struct table_destination destination)
{
	struct decoding d = { codec, schema, destination, schema->tables,
			      .room = FREE_EXPANSION + MOST_EXPANSION * cursor_left(&in) };

	for (size_t left = schema->count; left; left--, d.table++)
		if (left > schema->added || cursor_left(&in))
			TRY(decode_table(&d, &in));
	return NULL;
}
