#include "report/views/comparison/blind_spots.h"

#include "report/debuginfo/types/ties.h"
#include "report/workspace/counts.h"

#define TOO_MANY(clause)                                                                           \
	(counts_are_all(workspace) ? "too many counts " clause : "too many samples " clause)

const char *blind_spot_reason(const struct workspace *workspace, const struct sort_key *key)
{
	if (key->needs_types)
		return TOO_MANY("have no type, and prep --data-type says why");
	if (key->needs_lines)
		return TOO_MANY(
			"have no source line, as a binary is gone or changed, or has no debug info");
	return TOO_MANY("have no function name, as a binary is stripped, gone or changed");
}

static bool needs_changed_binary(struct workspace *workspace, const struct sort_key *key,
				 const struct cell_key *cell)
{
	const struct catalog *catalog = &workspace->profile.catalog;

	if (!event_is_counted(&catalog->events.at[cell->event]) ||
	    !(key->needs_types || key->needs_lines))
		return false;
	uint32_t binary = catalog->functions.at[cell->function].key.binary;

	return catalog->binaries.at[binary].kind == BINARY_FILE &&
	       !code_has_file(workspace->code, binary);
}

bool blind_spot_in_binaries(struct workspace *workspace, const struct sort_key *key,
			    const measure_vector *measures, double limit)
{
	struct cost lacking[MAX_EVENTS] = { 0 };

	vector_each(cell, &workspace->profile.cells)
		if (needs_changed_binary(workspace, key, &cell->key) &&
		    workspace_shows(workspace, cell))
			cost_add(&lacking[cell->key.event], cell->cost);
	vector_each(measure, measures)
		if (percent_of(measure_sum(measure, workspace, lacking).period,
			       measure_sum(measure, workspace, workspace->profile.totals).period) >
		    limit)
			return true;
	return false;
}

/* valgrind counts an access for each byte of memset's, so these may outnumber the program's own. */
static bool is_counted_in_system_library(const struct catalog *catalog, const struct cell_key *cell)
{
	const char *path =
		catalog->binaries.at[catalog->functions.at[cell->function].key.binary].paths.at[0];

	return event_is_counted(&catalog->events.at[cell->event]) && path_is_of_system(path) &&
	       strstr(path, ".so");
}

static enum sight test_type(struct workspace *workspace, const struct cell_key *cell)
{
	if (workspace->profile.catalog.events.at[cell->event].role == ROLE_OTHER &&
	    cell->blame != BLAME_IMPRECISE)
		return BESIDE_THE_POINT;
	struct typed_access access = typing_with_caller(workspace->typing, cell);

	if (access.spot.type || access.reason == UNTYPED_STACK ||
	    access.reason == UNTYPED_GENERATED)
		return IN_SIGHT;
	return access.reason == UNTYPED_NOT_MEMORY ||
			       is_counted_in_system_library(&workspace->profile.catalog, cell)
		       ? BESIDE_THE_POINT
		       : OUT_OF_SIGHT;
}

enum sight blind_spot_test(struct workspace *workspace, const struct sort_key *key,
			   const struct cell_key *cell)
{
	struct catalog *catalog = &workspace->profile.catalog;

	if (!key->needs_types && !key->needs_lines && !key->is_function)
		return IN_SIGHT;
	const struct catalog_function *function = &catalog->functions.at[cell->function];
	uint32_t binary = function->key.binary;
	bool is_kernel =
		binary_is_kernel(catalog->binaries.at[binary].kind) || cell->mode == MODE_KERNEL;

	if (key->needs_types)
		return test_type(workspace, cell);
	/* Most users can't have the kernel's lines, and some not its names. It hides none of
	 * theirs. */
	if (is_kernel)
		return IN_SIGHT;
	if (key->needs_lines)
		return code_has_lines(workspace->code, binary) ? IN_SIGHT : OUT_OF_SIGHT;
	return catalog_function_is_named(catalog, cell->function) ? IN_SIGHT : OUT_OF_SIGHT;
}

const char *blind_spot_in_stacks(const struct workspace *workspace, const struct sort_key *key)
{
	if (!workspace->display.counts_callers ||
	    !(key->details & (DETAIL_FUNCTION | DETAIL_INSTRUCTION)))
		return NULL;
	if (!workspace_has_stacks(workspace))
		return "--children needs call stacks, which prec -g records";
	return 2 * workspace->profile.cut_stacks > profile_overall(&workspace->profile).samples
		       ? "most stacks are cut"
		       : NULL;
}
