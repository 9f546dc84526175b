/* source_paths: where source files are now, if not where the debug info says. */
#pragma once

#include "common/base/error.h"
#include "common/base/vector.h"

struct source_map {
	char *old; /* a folder, without its last slash; "." for every relative path */
	char *new;
};

/* A zeroed one moves nothing. */
struct source_paths {
	VECTOR(struct source_map) maps;
	const char *prefix;    /* or NULL */
	uint64_t strip_levels; /* how many leading folders the prefix replaces */
	bool are_withheld;     /* no source text is wanted, not even a pack's */
};

/* Adds a map that was typed as OLD=NEW. */
struct error *source_paths_add_map(struct source_paths *paths, const char *typed);
/* Appends the places to try for a path of the debug info's, in order, without that path itself. */
void source_paths_list(const struct source_paths *paths, const char *recorded,
		       string_vector *places);
void source_paths_free(struct source_paths *paths);

static inline bool source_paths_move_any(const struct source_paths *paths)
{
	return paths->maps.count || paths->prefix;
}
