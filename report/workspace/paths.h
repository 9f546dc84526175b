/*
 * paths: call stacks as the views show them: by function, with inlined calls as frames of their
 * own, and with "[cut]" at the root of one that is not whole. Each distinct path has one id.
 */
#pragma once

#include "report/binaries/code.h"

/* Has no padding. */
struct code_frame {
	const char *file; /* NULL if not known, or not wanted */
	uint32_t line;
	uint32_t function;
};

struct path_node {
	struct {
		struct code_frame frame;
		uint64_t parent; /* or NO_ID */
	} key;
	uint32_t depth;	       /* of the outermost, 1 */
	const uint32_t *chain; /* see paths_chain() */
};

struct code_span {
	uint32_t first; /* in `frames` */
	uint32_t count;
};

/* Zero it but for the first four. */
struct paths {
	struct catalog *catalog;
	struct code_index *code;
	bool with_lines;
	bool with_inlines;
	KEY_TABLE(struct path_node) nodes;
	KEY_TABLE(struct {
		struct location_key key;
		struct code_span span;
	}) expansions;
	VECTOR(struct code_frame) frames;
	KEY_TABLE(struct {
		uint64_t key;
		uint32_t path;
	}) of_stack;
	struct arena chains;
};

/* Frees all that it has worked out, and leaves it ready for use. */
void paths_forget(struct paths *paths);

/* The function that was sampled, and the line that is blamed. */
struct code_frame paths_own_frame(struct paths *paths, const struct cell_key *cell);
/* Each function is at the line where it calls the next; the last, at the address's own. */
struct code_span paths_expand(struct paths *paths, struct location_key location);
uint32_t paths_of_cell(struct paths *paths, const struct cell_key *cell);
/* The path's nodes, outermost first. Lasts until paths_forget(). */
const uint32_t *paths_chain(struct paths *paths, uint32_t path);
