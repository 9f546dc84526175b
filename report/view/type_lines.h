/* type_lines: a type's tree of members as the lines of a declaration, for any view that has lines.
 */
#pragma once

#include "report/types/type_report.h"

struct type_line {
	const struct member_node *node;	 /* that the line declares; NULL for any other line */
	const struct member_node *owner; /* the member that the line belongs to or is inside of */
	const struct cost *costs;	 /* NULL if the line has no figures */
	unsigned depth;
	const char *text;
};

struct type_lines {
	struct arena strings;
	VECTOR(struct type_line) lines;
};

/* `lines` must be zeroed. Besides members: holes, padding, cache lines, and the code behind each.
 */
void type_lines_build(struct type_lines *lines, const struct type_entry *entry);
void type_lines_free(struct type_lines *lines);
