/* table_lines: which rows and calls of a hist are showing, given what is unfolded and searched for.
 */
#pragma once

#include "report/views/table/hist.h"

struct table_line {
	uint64_t identity; /* 0 if it was not needed yet; see table_line_identity() */
	uint32_t row;
	uint8_t tree; /* enum tree_kind, for a call */
	bool can_unfold;
	bool is_unfolded;
	uint32_t indent;
	const struct call_node *call; /* NULL for the row itself */
};

/* A zeroed one has everything folded. */
struct table_lines {
	VECTOR(struct table_line) lines;
	KEY_TABLE(struct {
		uint64_t key;
		bool unfolded;
	}) folds;
	bool unfold_all; /* for the rows that `folds` doesn't have */
	bool has_stacks;
	bool wants_trees; /* a row with trees is unfolded, but the hist has none */
	char *search;	  /* or NULL */
	struct arena trees;
};

void table_lines_list(struct table_lines *lines, const struct hist *hist);
void table_lines_free(struct table_lines *lines);
/* The same for the same line of another hist. */
uint64_t table_line_identity(const struct table_line *line, const struct hist *hist);
