/*
 * alloc: allocation that cannot fail. When memory runs out, the program says so and aborts.
 * Parsers therefore bound each length that they read before they allocate for it.
 */
#pragma once

#include <stdarg.h>

#include "common/base/macros.h"

#define RETURNS_NONNULL __attribute__((returns_nonnull))

/* `count` zeroed items. */
RETURNS_NONNULL void *must_calloc(size_t count, size_t size);
RETURNS_NONNULL void *must_realloc(void *memory, size_t count, size_t size);
RETURNS_NONNULL void *must_copy(const void *bytes, size_t size);
RETURNS_NONNULL char *must_strdup(const char *text);
RETURNS_NONNULL char *must_strndup(const char *text, size_t length);
RETURNS_NONNULL PRINTF_LIKE(1) char *must_format(const char *format, ...);
RETURNS_NONNULL char *must_vformat(const char *format, va_list arguments);

#define NEW(type) ((type *)must_calloc(1, sizeof(type)))
