/* annotation_lines: which of a function's lines are showing, and the arrow of the cursor's jump. */
#pragma once

#include "report/tui/screen.h"
#include "report/views/annotation/annotation_printers.h"

/* Zero it but for `workspace`. */
struct annotation_lines {
	struct workspace *workspace;
	KEY_SET(uint64_t) unfolded; /* addresses whose cold stretches are shown */
	bool unfold_all;
	/* Only from annotation_lines_list() to annotation_lines_release(). */
	struct annotation *annotation;
	struct jump_arrows arrows;
	struct document document;
	size_t gutter;	    /* its first column */
	u32_vector line_of; /* each instruction's own line, or its fold's */
};

/* Lists `annotation`, which must be set. Stretches that match the screen's search are unfolded. */
void annotation_lines_list(struct annotation_lines *lines, const struct screen *screen);
void annotation_lines_release(struct annotation_lines *lines);
/* Takes back the unfolding of that instruction's stretch. They must then be listed again. */
void annotation_lines_fold(struct annotation_lines *lines, size_t index);

/* The index of the instruction that a line goes with, or NO_ID. */
uint32_t annotation_lines_instruction(const struct annotation_lines *lines, size_t line);
uint64_t annotation_lines_identity(const struct annotation_lines *lines, size_t line);
/* What the jump on line `cursor` takes of a line's gutter; and the line with that drawn in. */
struct span annotation_lines_arrow(const struct annotation_lines *lines, size_t line,
				   size_t cursor);
void annotation_lines_put(const struct annotation_lines *lines, size_t line, size_t cursor,
			  byte_buffer *text);
