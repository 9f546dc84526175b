/* buffer: bytes or text being put together. The writing counterpart of a cursor. */
#pragma once

#include "common/base/vector.h"

typedef VECTOR(char) byte_buffer;

/* Adds `size` bytes for the caller to fill. */
RETURNS_NONNULL void *buffer_extend(byte_buffer *buffer, size_t size);
void buffer_append(byte_buffer *buffer, const void *bytes, size_t size);
/* LEB128. */
void buffer_append_varint(byte_buffer *buffer, uint64_t value);
PRINTF_LIKE(2) void buffer_printf(byte_buffer *buffer, const char *format, ...);
/* The contents as a string. The NUL behind them is not counted. */
RETURNS_NONNULL char *buffer_string(byte_buffer *buffer);
