#include "common/base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory)
{
	if (!memory) {
		fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
		abort();
	}
	return memory;
}

void *must_calloc(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), size));
}

void *must_realloc(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, MAX(count, 1), size));
}

void *must_copy(const void *bytes, size_t size)
{
	void *copy = must_realloc(NULL, size, 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *must_strdup(const char *text)
{
	return checked(strdup(text));
}

char *must_strndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *must_vformat(const char *format, va_list arguments)
{
	char *text;

	return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *must_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = must_vformat(format, arguments);

	va_end(arguments);
	return text;
}
