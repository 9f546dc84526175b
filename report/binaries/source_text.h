/* source_text: lines of source files, if they are what was compiled. */
#pragma once

#include "common/base/string_table.h"
#include "report/binaries/source_paths.h"
#include "report/debuginfo/debug_info.h"

struct source_file {
	const char *key; /* its path, as the debug info has it */
	char *contents;
	VECTOR(const char *) lines; /* as they are in the file, without their ends */
	uint8_t md5[16];
	uint64_t modified;
	bool has_moved;	 /* it was found by `paths` */
	bool was_sought; /* at `key` */
	bool was_refused;
};

/* Zero it but for `paths`. */
struct source_cache {
	const struct source_paths *paths;
	bool has_unchecked_text;
	uint64_t recorded; /* when the last recording began, in seconds since 1970; or 0 */
	struct string_table strings;
	KEY_TABLE(struct source_file) files;
	/* Each unit may have been compiled from another version of a header. */
	KEY_TABLE(struct {
		struct {
			const void *unit;
			const char *path;
		} key;
		bool is_as_compiled;
	}) verdicts;
};

/*
 * The text of `where`, trimmed. NULL if the file is missing, or is not the one that the code at
 * `address` came from. `built` is when that was written, on the real-time clock. `info` may be
 * NULL.
 */
const char *source_text(struct source_cache *cache, uint64_t built, struct debug_info *info,
			uint64_t address, struct source_line where);
/* The same for a line that a pack has no text for. Only a file that has moved is read, unchecked.
 */
const char *source_text_for_pack(struct source_cache *cache, struct source_line where);
/* Appends a note if any file was left out for having changed, or `paths` led to none. */
void source_cache_explain(const struct source_cache *cache, string_vector *notes);
void source_cache_free(struct source_cache *cache);
