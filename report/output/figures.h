/* figures: the columns of numbers before a member or an instruction, some for each event. */
#pragma once

#include "report/workspace/workspace.h"

struct figure {
	double percent;
	struct cost cost;
};

/* Of all the columns, for that many events. */
int figures_width(const struct workspace *workspace, size_t events);
void figures_add_titles(byte_buffer *line, const struct workspace *workspace, size_t events);
void figures_add(byte_buffer *line, const struct workspace *workspace, const struct figure *figures,
		 size_t events);
