/* arena: many small allocations that are freed together. A zeroed arena is ready for use. */
#pragma once

#include "common/base/alloc.h"

struct arena {
	struct arena_block *blocks;
	size_t total; /* bytes handed out */
};

/* Zeroed, and aligned for any integer or pointer. */
RETURNS_NONNULL void *arena_alloc(struct arena *arena, size_t size);
RETURNS_NONNULL void *arena_copy(struct arena *arena, const void *bytes, size_t size);
RETURNS_NONNULL char *arena_strndup(struct arena *arena, const char *text, size_t length);
RETURNS_NONNULL char *arena_strdup(struct arena *arena, const char *text);
RETURNS_NONNULL PRINTF_LIKE(2) char *arena_format(struct arena *arena, const char *format, ...);
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
