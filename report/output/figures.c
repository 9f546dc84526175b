#include "report/output/figures.h"

#include <inttypes.h>

enum {
	FIGURE_WIDTH = 8
};

int figures_width(const struct workspace *workspace, size_t events)
{
	return FIGURE_WIDTH * events *
	       (1 + workspace->show_samples + workspace_has_latencies(workspace));
}

void figures_add_titles(byte_buffer *line, const struct workspace *workspace, size_t events)
{
	int width = FIGURE_WIDTH * events;

	buffer_printf(line, "%*s", width, "Percent");
	if (workspace->show_samples)
		buffer_printf(line, "%*s", width, "Samples");
	if (workspace_has_latencies(workspace))
		buffer_printf(line, "%*s", width, "Latency");
}

void figures_add(byte_buffer *line, const struct workspace *workspace, const struct figure *figures,
		 size_t events)
{
	for (size_t i = 0; i < events; i++)
		buffer_printf(line, "%*.2f", FIGURE_WIDTH, figures[i].percent);
	for (size_t i = 0; workspace->show_samples && i < events; i++)
		buffer_printf(line, " %*" PRIu64, FIGURE_WIDTH - 1, figures[i].cost.samples);
	for (size_t i = 0; workspace_has_latencies(workspace) && i < events; i++)
		buffer_printf(line, " %*.0f", FIGURE_WIDTH - 1, cost_latency(figures[i].cost));
}
