/*
 * string_table: keeps one copy of each string, so that equal strings have equal pointers.
 * The copies last until string_table_free(). A zeroed table is empty. Not thread-safe.
 */
#pragma once

#include "common/base/arena.h"
#include "common/base/key_table.h"

struct string_table {
	struct arena arena;
	VECTOR(const char *) strings;
	struct key_index index;
};

RETURNS_NONNULL const char *string_table_intern(struct string_table *table, const char *text);
/* The table's copy of `text`, or NULL. */
const char *string_table_find(const struct string_table *table, const char *text);
void string_table_free(struct string_table *table);
