/* annotation_printers: one annotated function in each format. */
#pragma once

#include "report/views/annotation/jump_arrows.h"
#include "report/views/view.h"

/*
 * Prints the annotation that `arrows` are for, with one line for each cold stretch. The `section`
 * of a line is the instruction that it goes with, or the first of the stretch. So is the `subject`
 * of the line that stands for that. Returns the column at which the gutter begins.
 */
size_t annotation_to_text(const struct jump_arrows *arrows, struct workspace *workspace,
			  struct document *document);
/* The object takes the annotation. */
void annotation_to_json(struct annotation *annotation, struct workspace *workspace,
			json_object *object);
