/* source_text: lines of source files. A zeroed cache is empty. */
#pragma once

#include "common/base/string_table.h"
#include "report/debug/debug_info.h"

struct source_file {
	const char *key; /* its path */
	char *contents;
	VECTOR(const char *) lines;
	uint64_t modified;
};

struct source_cache {
	struct string_table paths;
	KEY_TABLE(struct source_file) files;
};

/* Trimmed. NULL if the file is missing, or was edited after `binary` was built. */
const char *source_text(struct source_cache *cache, const struct binary *binary,
			struct source_line where);
void source_cache_free(struct source_cache *cache);
