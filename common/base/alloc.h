/*
 * alloc: allocation that cannot fail. When memory runs out, the program says so and ends.
 * Parsers therefore bound each length that they read before they allocate for it.
 */
#pragma once

#include <stdarg.h>

#include "common/base/macros.h"

#define RETURNS_NONNULL __attribute__((returns_nonnull))

struct alloc_policy {
	int exit_status;
	/* Else a library that gets no memory carries on, and may leave out part of its answer. */
	bool covers_libraries;
	void (*last_act)(void); /* after the message; it must not allocate. May be NULL. */
};

/* Call once, first thing in main(). The program ends through quick_exit(). */
void alloc_init(struct alloc_policy chosen);
/* What ulimit -v or -d allows, in bytes; or UINT64_MAX. */
uint64_t alloc_memory_cap(void);
/* Asks for huge pages behind what this thread allocates next, which saves most page faults. */
void alloc_expect_megabytes(void);
/* For what a library has allocated. */
RETURNS_NONNULL void *must_have(void *memory);
/* `count` zeroed items. */
RETURNS_NONNULL void *must_calloc(size_t count, size_t size);
RETURNS_NONNULL void *must_realloc(void *memory, size_t count, size_t size);
RETURNS_NONNULL void *must_copy(const void *bytes, size_t size);
RETURNS_NONNULL char *must_strdup(const char *text);
RETURNS_NONNULL char *must_strndup(const char *text, size_t length);
RETURNS_NONNULL PRINTF_LIKE(1) char *must_format(const char *format, ...);
RETURNS_NONNULL char *must_vformat(const char *format, va_list arguments);

#define NEW(type) ((type *)must_calloc(1, sizeof(type)))
