#include "common/base/arena.h"

#include <string.h>

#include "common/base/cleanup.h"

enum {
	SMALLEST_BLOCK = 1 << 10,
	LARGEST_BLOCK = 1 << 18
};

struct arena_block {
	struct arena_block *next;
	size_t used;
	size_t size;
	char bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	struct arena_block *block = arena->blocks;

	size = roundup(size, sizeof(uint64_t));
	if (!block || block->size - block->used < size) {
		size_t usual = MIN(MAX(arena->total, SMALLEST_BLOCK), LARGEST_BLOCK);

		block = must_realloc(NULL, 1, sizeof(*block) + MAX(size, usual));
		*block = (struct arena_block){ .next = arena->blocks, .size = MAX(size, usual) };
		arena->blocks = block;
	}
	block->used += size;
	arena->total += size;
	return memset(block->bytes + block->used - size, 0, size);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = must_vformat(format, arguments);

	va_end(arguments);
	return arena_strdup(arena, text);
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	arena->total = 0;
}
