/* The findings about code: functions that grew, that are hot, or that wait. */
#include "common/base/text.h"
#include "report/profile/names.h"
#include "report/profile/usage.h"
#include "report/views/comparison/causes.h"
#include "report/views/summary/ranking.h"
#include "report/views/summary/summary.h"

#define LEAST_PERCENT 5.0
#define LEAST_GROWTH 1.0 /* percent of the new side's total */

enum {
	MOST_FUNCTIONS = 3
};

static void add_unseen_growth(struct summary *summary, const struct total *total)
{
	AUTO_FREE char *before = total_format(total->typical[SIDE_BASE], total->unit),
		       *after = total_format(total->typical[SIDE_NEW], total->unit);

	vector_push(
		&summary->findings,
		{ FINDING_GROWTH, 100 * (1 - total->typical[SIDE_BASE] / total->typical[SIDE_NEW]),
		  true,
		  must_format("The %s grew from %s to %s, and CPU time doesn't account for that.",
			      total->name, before, after),
		  .remedy = must_strdup(UNSEEN_GROWTH) });
}

void summary_find_growth(struct summary *summary, struct comparison *comparison)
{
	const struct total *total = totals_leading(comparison);

	if (total_grew_unseen(comparison, total)) {
		add_unseen_growth(summary, total);
		total = comparison->totals.at;
	}
	AUTO_VECTOR growth_vector grown = causes_among_functions(comparison, total);

	for (size_t i = 0; i < MIN(grown.count, MOST_FUNCTIONS); i++) {
		const struct growth *growth = &grown.at[i];
		AUTO_FREE char *before = total_format(growth->typical[SIDE_BASE],
						      total->yardstick.unit),
			       *after = total_format(growth->typical[SIDE_NEW],
						     total->yardstick.unit);
		double percent = growth->percent_of[SIDE_NEW];

		if (percent < LEAST_GROWTH)
			break;
		char *text =
			growth->typical[SIDE_BASE]
				? must_format(
					  "%s grew from %s to %s. The growth is %.1f%% of the new run.",
					  growth->name, before, after, percent)
				: must_format(
					  "%s costs %s, and cost nothing in the base. That is %.1f%% of the new run.",
					  growth->name, after, percent);

		vector_push(&summary->findings,
			    { FINDING_GROWTH, percent, true, text, .function = growth->name });
	}
}

/* The part of a cell's metric that belongs to a finding about its data. */
static uint64_t waits_for_types(const struct summary *summary, size_t metric,
				const struct cell *cell)
{
	struct workspace *workspace = summary->workspace;

	if (metric != metric_time(workspace) || !(cell->cost.miss || summary->contended.count) ||
	    workspace->profile.catalog.events.at[cell->key.event].role == ROLE_OTHER)
		return 0;
	struct typed_access access = typing_with_caller(workspace->typing, &cell->key);

	if (!access.spot.type)
		return 0;
	bool is_contended = key_table_find(&summary->contended,
					   typing_member_label(workspace->typing, &access));

	return metric_of_cell(workspace, is_contended ? metric : metric_miss(workspace), cell);
}

static uint64_t own_value(const struct summary *summary, size_t metric, const struct cell *cell)
{
	if (!workspace_shows(summary->workspace, cell))
		return 0;
	return metric_of_cell(summary->workspace, metric, cell) -
	       waits_for_types(summary, metric, cell);
}

/* A JIT compiler makes one function many times: in each tier, process and run. */
static struct ranked_key key_of_function(struct catalog *catalog, uint32_t id)
{
	uint32_t binary = catalog->functions.at[id].key.binary;
	const char *name = catalog_function_name(catalog, id);

	if (catalog->binaries.at[binary].kind == BINARY_ANONYMOUS &&
	    catalog_function_is_named(catalog, id))
		return (struct ranked_key){ .name = name, .number = NO_ID };
	return (struct ranked_key){ name, catalog_binary_name(catalog, binary), id };
}

static bool is_function(struct catalog *catalog, struct ranked_key key, uint32_t id)
{
	if (key.number != NO_ID)
		return id == key.number;
	struct ranked_key own = key_of_function(catalog, id);

	return own.number == NO_ID && own.name == key.name;
}

static void rank_functions(const struct summary *summary, size_t metric, ranking *functions)
{
	struct workspace *workspace = summary->workspace;
	struct catalog *catalog = &workspace->profile.catalog;
	AUTO_FREE uint64_t *sums = must_calloc(catalog->functions.count, sizeof(*sums));

	vector_each(cell, &workspace->profile.cells)
		sums[cell->key.function] += own_value(summary, metric, cell);
	for (uint32_t id = 0; id < catalog->functions.count; id++)
		if (sums[id])
			ranking_add(functions, key_of_function(catalog, id), sums[id]);
	ranking_sort(functions);
}

static bool has_grown(const struct summary *summary, const char *name)
{
	vector_each(finding, &summary->findings)
		if (finding->kind == FINDING_GROWTH && finding->function &&
		    strlen(finding->function) == function_stem_length(name) &&
		    !strncmp(finding->function, name, strlen(finding->function)))
			return true;
	return false;
}

static void add_function(struct summary *summary, size_t metric, const struct ranked *ranked,
			 uint64_t whole)
{
	struct workspace *workspace = summary->workspace;
	struct catalog *catalog = &workspace->profile.catalog;
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, true);
	struct finding finding = { FINDING_FUNCTION, percent_of(ranked->sum, whole), true,
				   .function = ranked->key.name };
	AUTO(ranking_free) ranking lines = { 0 };
	byte_buffer text = { 0 };
	uint64_t misses = 0;

	vector_each(cell, &workspace->profile.cells) {
		if (!is_function(catalog, ranked->key, cell->key.function) ||
		    !workspace_shows(workspace, cell))
			continue;
		struct code_frame own = paths_own_frame(&paths, &cell->key);

		misses += waits_for_types(summary, metric, cell);
		if (own.file)
			ranking_add(&lines,
				    (struct ranked_key){ .file = own.file, .number = own.line },
				    own_value(summary, metric, cell));
	}
	ranking_sort(&lines);
	if (finding.percent < LEAST_PERCENT)
		buffer_printf(&text, "Nothing stands out. At the top, ");
	buffer_printf(&text, "%s", finding.function);
	if (ranked->key.number != NO_ID && !catalog_function_is_named(catalog, ranked->key.number))
		buffer_printf(&text, ", which is unnamed code in %s,", ranked->key.file);
	buffer_printf(&text, " takes %.1f%% of %s", finding.percent,
		      summary_whole(workspace, metric));
	bool tells_of_misses = percent_of(misses, whole) >= 1;

	if (tells_of_misses)
		buffer_printf(&text, ", besides %.1f%% in the misses of known types",
			      percent_of(misses, whole));
	buffer_printf(&text, ".");
	if (lines.count) {
		finding.file = catalog_printable(catalog, lines.at->key.file);
		finding.line = lines.at->key.number;
		buffer_printf(&text, " %s hottest line is %s:%u, with %.1f%%.",
			      tells_of_misses ? "Those aside, its" : "Its",
			      text_base_name(finding.file), finding.line,
			      percent_of(lines.at->sum, whole));
	}
	finding.text = buffer_string(&text);
	vector_push(&summary->findings, finding);
}

void summary_find_functions(struct summary *summary)
{
	struct workspace *workspace = summary->workspace;
	size_t metric = metric_of_run(workspace);
	uint64_t whole = metric_whole(workspace, metric, workspace->profile.totals);
	AUTO(ranking_free) ranking functions = { 0 };

	rank_functions(summary, metric, &functions);
	for (size_t i = 0; i < MIN(functions.count, MOST_FUNCTIONS); i++)
		/* A flat profile still has a place to start. */
		if ((percent_of(functions.at[i].sum, whole) >= LEAST_PERCENT ||
		     !summary->findings.count) &&
		    !has_grown(summary, functions.at[i].key.name))
			add_function(summary, metric, &functions.at[i], whole);
}

/* No gain is claimed, since a thread that waits may have nothing to do. */
void summary_find_waits(struct summary *summary)
{
	struct workspace *workspace = summary->workspace;
	uint64_t waiting = 0;

	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		if (workspace->profile.catalog.events.at[event].flags & EVENT_IS_WAITING)
			waiting += workspace->profile.totals[event].period;
	for (size_t event = 0; event < workspace_event_count(workspace); event++) {
		const struct event *own = &workspace->profile.catalog.events.at[event];
		AUTO(ranking_free) ranking functions = { 0 };
		uint64_t all = 0;

		if (own->flags & EVENT_IS_WAITING)
			rank_functions(summary, event, &functions);
		vector_each(function, &functions)
			all += function->sum;
		if (!all)
			continue;
		AUTO_FREE char *total = usage_format_time((double)all),
			       *most = usage_format_time((double)functions.at->sum);

		vector_push(&summary->findings,
			    { FINDING_WAIT, percent_of(all, waiting),
			      .text = must_format(
				      "Threads were %s for %s in all, longest in %s, with %s.",
				      own->name, total, functions.at->key.name, most),
			      .function = functions.at->key.name });
	}
}
