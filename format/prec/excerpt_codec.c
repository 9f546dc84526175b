#include "format/prec/excerpt_codec.h"

static const struct field_schema subjects_fields[] = {
	TEXT(excerpt_subject, path),
	TEXT(excerpt_subject, build_id),
	NUMBER(excerpt_subject, origin, OFFSET),
	NUMBER(excerpt_subject, born, OFFSET),
};

static const struct field_schema pieces_fields[] = {
	NUMBER(excerpt_piece, start, OFFSET),
	NUMBER(excerpt_piece, size, OFFSET),
};

static const struct field_schema bytes_fields[] = {
	NUMBER(excerpt_byte, value, OFFSET),
};

static const struct field_schema symbols_fields[] = {
	NUMBER(excerpt_symbol, start, DELTA),
	NUMBER(excerpt_symbol, size, OFFSET),
	TEXT(excerpt_symbol, name),
	NUMBER(excerpt_symbol, binding, OFFSET),
	BELOW(excerpt_symbol, is_variable, 2),
};

static const struct field_schema marks_fields[] = {
	NUMBER(excerpt_mark, address, DELTA),
	SIGNED(excerpt_mark, distance),
	BELOW(excerpt_mark, kind, MARK_REWRITTEN),
};

static const struct field_schema lines_fields[] = {
	NUMBER(excerpt_line, start, DELTA),
	NUMBER(excerpt_line, size, OFFSET),
	NUMBER(excerpt_line, line, OFFSET),
	TEXT(excerpt_line, file),
};

static const struct table_schema tables[] = {
	TABLE(excerpt, subjects, 1),
	TABLE(excerpt, pieces, BATCH_MAX_ROWS),
	TABLE(excerpt, bytes, EXCERPT_MAX_BYTES),
	TABLE(excerpt, symbols, BATCH_MAX_ROWS),
	TABLE(excerpt, marks, BATCH_MAX_ROWS),
	TABLE(excerpt, lines, BATCH_MAX_ROWS),
};

static const struct schema schema = { tables, ARRAY_SIZE(tables), 1 };

void excerpt_encode(struct table_codec *codec, const struct excerpt *excerpt, byte_buffer *out)
{
	tables_encode(codec, &schema, excerpt, out);
}

struct error *excerpt_decode(struct table_codec *codec, const void *payload, size_t size,
			     struct excerpt *excerpt)
{
	uint64_t bytes = 0;

	TRY(tables_decode(codec, &schema, cursor_over(payload, size),
			  (struct table_destination){ excerpt, .strings = &excerpt->strings }));
	vector_each(piece, &excerpt->pieces)
		bytes += piece->size;
	if (!excerpt->subjects.count)
		return error_new("an excerpt names no binary");
	return bytes == excerpt->bytes.count ? NULL
					     : error_new("an excerpt's code has the wrong size");
}
