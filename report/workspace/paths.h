/*
 * paths: call stacks as the views show them: by function, with inlined calls as frames of their
 * own, and with "[cut]" at the root of one that is not whole. Each distinct frame has one id.
 */
#pragma once

#include "report/binaries/code.h"

/* Has no padding. */
struct code_frame {
	const char *file; /* NULL if not known, or not wanted */
	uint32_t line;
	uint32_t function;
};

struct code_span {
	uint32_t first; /* in `expanded` */
	uint32_t count;
};

/* Zero it but for the first four. */
struct paths {
	struct catalog *catalog;
	struct code_index *code;
	bool with_lines;
	bool with_inlines;
	KEY_SET(struct code_frame) frames;
	u32_vector expanded; /* ids of frames */
	KEY_TABLE(struct {
		struct location_key key;
		struct code_span span;
	}) expansions;
	VECTOR(struct code_span) of_location; /* the same by the catalog's id, or zeros */
	u32_vector callers;
	u32_vector path;
};

/* Frees all that it has worked out, and leaves it ready for use. */
void paths_forget(struct paths *paths);

/* The function that was sampled, and the line that is blamed. */
struct code_frame paths_own_frame(struct paths *paths, const struct cell_key *cell);
/* Each function is at the line where it calls the next; the last, at the address's own. */
struct code_span paths_expand(struct paths *paths, struct location_key location);
/* The ids of its frames, outermost first. Lasts until the next call. */
const u32_vector *paths_of_cell(struct paths *paths, const struct cell_key *cell);

static inline struct code_frame paths_frame(const struct paths *paths, uint32_t id)
{
	return paths->frames.at[id].key;
}

static inline struct code_frame paths_frame_in(const struct paths *paths, struct code_span span,
					       uint32_t index)
{
	return paths_frame(paths, paths->expanded.at[span.first + index]);
}
