/*
 * cursor: reads little-endian data without leaving its bounds. A read past the end yields zeros
 * and marks the cursor as failed, so a parser may read a whole structure and check once.
 */
#pragma once

#include <string.h>

#include "common/base/error.h"

struct cursor {
	const uint8_t *start;
	const uint8_t *at;
	const uint8_t *end;
	bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	const uint8_t *start = size ? bytes : "";

	return (struct cursor){ .start = start, .at = start, .end = start + size };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return cursor->end - cursor->at;
}

static inline size_t cursor_position(const struct cursor *cursor)
{
	return cursor->at - cursor->start;
}

/* Stops the cursor where it is, so that the error gives that position. */
static inline void cursor_fail(struct cursor *cursor)
{
	cursor->failed = true;
	cursor->end = cursor->at;
}

/* The next `size` bytes, or NULL. */
static inline const void *cursor_bytes(struct cursor *cursor, uint64_t size)
{
	if (size > cursor_left(cursor)) {
		cursor_fail(cursor);
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

/* The next `count` 64-bit words, which need not be aligned, or NULL. */
static inline const void *cursor_words(struct cursor *cursor, uint64_t count)
{
	return cursor_bytes(cursor, count > UINT32_MAX ? UINT64_MAX : 8 * count);
}

static inline uint64_t cursor_uint(struct cursor *cursor, size_t size)
{
	const void *bytes = cursor_bytes(cursor, size);
	uint64_t value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	return cursor_uint(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
	return cursor_uint(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	return cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	return cursor_uint(cursor, 8);
}

/* Word `index` of what cursor_words() returned. */
static inline uint64_t word_at(const void *words, size_t index)
{
	uint64_t value;

	memcpy(&value, (const char *)words + 8 * index, 8);
	return value;
}

/* cursor_varint(), for any length. */
uint64_t cursor_long_varint(struct cursor *cursor);

/* LEB128. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
	return cursor_left(cursor) && *cursor->at < 0x80 ? *cursor->at++
							 : cursor_long_varint(cursor);
}

int64_t cursor_signed_varint(struct cursor *cursor);
/* A varint, and then that many bytes, which the result is over; empty on failure. */
struct cursor cursor_block(struct cursor *cursor);
/* A string that ends in NUL; "" on failure. */
const char *cursor_string(struct cursor *cursor);
/* NULL, or an error that gives `what` and the position of the failure. */
struct error *cursor_error(const struct cursor *cursor, const char *what);
