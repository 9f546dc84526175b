#include "report/output/figures.h"

#include <inttypes.h>

enum {
	FIGURE_WIDTH = 8
};

int figures_width(const struct report *report, size_t events)
{
	return FIGURE_WIDTH * events * (1 + report->show_samples + report_has_latencies(report));
}

void figures_add_titles(byte_buffer *line, const struct report *report, size_t events)
{
	int width = FIGURE_WIDTH * events;

	buffer_printf(line, "%*s", width, "Percent");
	if (report->show_samples)
		buffer_printf(line, "%*s", width, "Samples");
	if (report_has_latencies(report))
		buffer_printf(line, "%*s", width, "Latency");
}

void figures_add(byte_buffer *line, const struct report *report, const struct figure *figures,
		 size_t events)
{
	for (size_t i = 0; i < events; i++)
		buffer_printf(line, "%*.2f", FIGURE_WIDTH, figures[i].percent);
	for (size_t i = 0; report->show_samples && i < events; i++)
		buffer_printf(line, " %*" PRIu64, FIGURE_WIDTH - 1, figures[i].cost.samples);
	for (size_t i = 0; report_has_latencies(report) && i < events; i++)
		buffer_printf(line, " %*.0f", FIGURE_WIDTH - 1, cost_latency(figures[i].cost));
}
