#include "report/workspace/filter_terms.h"

#include "common/base/nearest_name.h"
#include "report/profile/names.h"
#include "report/workspace/counts.h"
#include "report/workspace/function_search.h"

static void add_place(struct workspace *workspace, const char *symbol, uint64_t address,
		      uint32_t function)
{
	key_table_get(&workspace->display.filter.symbol_places, { address, function });
	key_table_get(&workspace->placed_symbols, symbol);
}

static void resolve_symbol(struct workspace *workspace, const char *symbol)
{
	struct catalog *catalog = &workspace->profile.catalog;
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);
	AUTO(function_search_free) struct function_search search = { 0 };

	function_search_init(&search, catalog, symbol);
	if (search.is_sampled)
		return;
	function_search_ask_binaries(&search, workspace->code);
	workspace->has_unknown_symbol |= !search.is_known;
	for (uint32_t function = 0; function < catalog->functions.count; function++)
		if (function_search_matches(&search, function))
			add_place(workspace, symbol, 0, function);
	/* With --children, an inlined function is a frame like any other. */
	vector_each(cell, &workspace->profile.cells)
		if (!workspace->display.counts_callers &&
		    function_search_covers(&search, &paths, &cell->key))
			add_place(workspace, symbol, cell_blamed_address(&cell->key),
				  cell->key.function);
}

void filter_terms_resolve(struct workspace *workspace)
{
	vector_each(symbol, &workspace->display.filter.symbols)
		resolve_symbol(workspace, *symbol);
}

/* These tell whether `name` matches, and offer what does not to `nearest`. */
typedef bool term_test(struct workspace *workspace, const char *name, struct nearest_name *nearest);

static bool has_comm(struct workspace *workspace, const char *name, struct nearest_name *nearest)
{
	vector_each(task, &workspace->profile.catalog.tasks) {
		if (comm_matches(name, task->key.comm))
			return true;
		nearest_name_offer(nearest, task->key.comm);
	}
	return false;
}

static bool has_binary(struct workspace *workspace, const char *name, struct nearest_name *nearest)
{
	struct catalog *catalog = &workspace->profile.catalog;

	for (uint32_t id = 0; id < catalog->binaries.count; id++) {
		if (filter_binary_matches(name, catalog, id))
			return true;
		nearest_name_offer(nearest, catalog_binary_name(catalog, id));
	}
	return false;
}

static bool has_function(struct workspace *workspace, const char *name,
			 struct nearest_name *nearest)
{
	struct catalog *catalog = &workspace->profile.catalog;

	if (key_table_find(&workspace->placed_symbols, name))
		return true;
	for (uint32_t id = 0; id < catalog->functions.count; id++)
		if (filter_function_matches(name, catalog, id))
			return true;
	for (uint32_t id = 0; id < catalog->functions.count; id++)
		nearest_name_offer(nearest, catalog_function_name(catalog, id));
	return false;
}

static void explain_names(struct workspace *workspace, struct workspace *base,
			  const string_vector *names, term_test *test, const char *option)
{
	vector_each(name, names) {
		struct nearest_name nearest = { .typed = *name };

		if (!test(workspace, *name, &nearest) && !(base && test(base, *name, &nearest)))
			note_add(workspace, NOTE_ALARM, "the filter %s '%s' matches no %s%s%s%s",
				 option, *name, counts_noun(workspace),
				 nearest.name ? "; did you mean " : "", nearest.name ?: "",
				 nearest.name ? "?" : "");
		free(nearest.name);
	}
}

static bool has_task(const struct workspace *workspace, uint32_t number, bool is_pid)
{
	const struct catalog *catalog = workspace ? &workspace->profile.catalog : NULL;

	for (uint32_t task = 0; catalog && task < catalog->tasks.count; task++)
		if (number == (is_pid ? catalog_process_of(catalog, task)->key.pid
				      : catalog_thread_of(catalog, task)->key.tid))
			return true;
	return false;
}

static void explain_numbers(struct workspace *workspace, const struct workspace *base, bool is_pid)
{
	const struct filter *filter = &workspace->display.filter;

	vector_each(number, is_pid ? &filter->pids : &filter->tids)
		if (!has_task(workspace, *number, is_pid) && !has_task(base, *number, is_pid))
			note_add(workspace, NOTE_ALARM, "the filter %s %u matches no %s",
				 is_pid ? "--pid" : "--tid", *number, counts_noun(workspace));
}

static bool keeps_any(struct workspace *workspace)
{
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);

	vector_each(cell, &workspace->profile.cells)
		if (workspace_counts(workspace, &paths, cell))
			return true;
	return false;
}

void filter_terms_explain(struct workspace *workspace, struct workspace *base)
{
	const struct filter *filter = &workspace->display.filter;
	const struct tally_request *tally = &workspace->load->tally;
	size_t earlier = workspace->notes.count;

	if (!profile_overall(&workspace->profile).samples)
		return;
	explain_names(workspace, base, &filter->comms, has_comm, "--comms");
	explain_names(workspace, base, &filter->dsos, has_binary, "--dsos");
	explain_names(workspace, base, &filter->symbols, has_function, "--symbols");
	explain_numbers(workspace, base, true);
	explain_numbers(workspace, base, false);
	if (workspace->notes.count > earlier || keeps_any(workspace))
		return;
	if (workspace->profile.cells.count)
		note_add(workspace, NOTE_ALARM, "the filters leave no %s", counts_noun(workspace));
	else if (tally->cpus.count || tally->times.ranges.count)
		note_add(workspace, NOTE_ALARM, "the filters leave no samples: none matches %s",
			 tally->times.ranges.count
				 ? "--time\n--header shows the times of the recording"
				 : "--cpu");
}
