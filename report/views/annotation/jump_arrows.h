/*
 * jump_arrows: the gutter between an annotation's figures and its addresses. Near jumps get a line
 * to their target, in one of a few lanes. Others get ^ or v, and every target gets >.
 *
 *     ,->  1230:  movq    (%rdi), %rdi
 *     | v  1233:  je      0x1300
 *     `--  1239:  jmp     0x1230
 */
#pragma once

#include "common/base/buffer.h"
#include "report/views/annotation/annotation.h"

enum {
	ARROW_HEAD_WIDTH = 2 /* the gutter's columns right of the lanes */
};

/* Each mask has the BIT() of some lanes. Lane 0 is the innermost. */
struct arrow_crossing {
	uint8_t above;	/* those that go on to the instruction before */
	uint8_t starts; /* the one that its own jump takes */
	uint8_t ends;	/* the one that leads to it */
};

struct jump_arrows {
	const struct annotation *annotation;
	VECTOR(struct arrow_crossing) crossings; /* for each instruction, and for the end */
	size_t lane_count;
	size_t width; /* 0 if nothing jumps; else with a column for the browser's cursor */
};

/* Leaves out the jumps from and to cold instructions. The first column stays empty. */
void jump_arrows_init(struct jump_arrows *arrows, const struct annotation *annotation);
void jump_arrows_free(struct jump_arrows *arrows);
/* These append the gutter: of an instruction, or of a line that stands before it. */
void jump_arrows_put(const struct jump_arrows *arrows, size_t index, byte_buffer *line);
void jump_arrows_put_above(const struct jump_arrows *arrows, size_t index, byte_buffer *line);
/* Of the gutter, that the instruction's jump runs in; the first, if it has no lane. */
size_t jump_arrows_column(const struct jump_arrows *arrows, size_t index);
/* Draws over a gutter's `column` and the rest of it. `corner` is ',' or '`'. */
void jump_arrows_draw_end(const struct jump_arrows *arrows, char *gutter, size_t column,
			  char corner, bool is_head);
