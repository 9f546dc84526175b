#include "common/base/buffer.h"

void *buffer_extend(byte_buffer *buffer, size_t size)
{
	vector_resize(buffer, buffer->count + size);
	return buffer->at + buffer->count - size;
}

void buffer_append(byte_buffer *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_append_varint(byte_buffer *buffer, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		vector_push(buffer, (char)(value | 0x80));
	vector_push(buffer, (char)value);
}

void buffer_printf(byte_buffer *buffer, const char *format, ...)
{
	char usual[256];
	va_list arguments, again;

	va_start(arguments, format);
	va_copy(again, arguments);
	size_t length = vsnprintf(usual, sizeof(usual), format, arguments);
	AUTO_FREE char *longer = length < sizeof(usual) ? NULL : must_vformat(format, again);

	va_end(again);
	va_end(arguments);
	buffer_append(buffer, longer ?: usual, length);
}

char *buffer_string(byte_buffer *buffer)
{
	vector_reserve(buffer, buffer->count + 1);
	buffer->at[buffer->count] = '\0';
	return buffer->at;
}
