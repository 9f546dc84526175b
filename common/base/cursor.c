#include "common/base/cursor.h"

static uint64_t read_varint(struct cursor *cursor, unsigned *bits)
{
	uint64_t value = 0;

	for (*bits = 7; *bits <= 70; *bits += 7) {
		uint8_t byte = cursor_u8(cursor);

		value |= (uint64_t)(byte & 0x7f) << (*bits - 7);
		if (!(byte & 0x80))
			return value;
	}
	cursor_fail(cursor);
	return 0;
}

uint64_t cursor_long_varint(struct cursor *cursor)
{
	unsigned bits;

	return read_varint(cursor, &bits);
}

int64_t cursor_signed_varint(struct cursor *cursor)
{
	unsigned bits;
	uint64_t value = read_varint(cursor, &bits);

	return bits < 64 && value & BIT(bits - 1) ? value - BIT(bits) : value;
}

struct cursor cursor_block(struct cursor *cursor)
{
	uint64_t size = cursor_varint(cursor);
	const void *bytes = cursor_bytes(cursor, size);

	return cursor_over(bytes, bytes ? size : 0);
}

const char *cursor_string(struct cursor *cursor)
{
	const char *text =
		cursor_bytes(cursor, strnlen((const char *)cursor->at, cursor_left(cursor)) + 1);

	return text ? text : "";
}

struct error *cursor_error(const struct cursor *cursor, const char *what)
{
	if (!cursor->failed)
		return NULL;
	return error_new("%s is malformed at byte %zu", what, cursor_position(cursor));
}
