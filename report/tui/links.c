/* Goes from a line of a view's text to the function or member that it names. */
#include "report/profile/names.h"
#include "report/tui/screen.h"
#include "report/views/annotation/annotation.h"
#include "report/workspace/counts.h"

/* A comparison names a function and its clones alike. */
static bool has_name(struct catalog *catalog, uint32_t function, const char *wanted)
{
	const char *name = catalog_function_name(catalog, function);
	size_t stem = function_stem_length(name);

	return !strcmp(name, wanted) || (strlen(wanted) == stem && !strncmp(name, wanted, stem));
}

static bool was_sampled_at(const struct profile *profile, const struct sampled_function *function,
			   uint64_t address)
{
	vector_each(id, &function->cells)
		if (cell_blamed_address(&profile->cells.at[*id].key) == address)
			return true;
	return false;
}

/* The costliest that fits, or NO_ID. */
static uint32_t find_function(struct workspace *workspace, struct document_link link)
{
	AUTO(annotator_free) struct annotator annotator = { 0 };
	const struct sampled_function *best = NULL;
	size_t metric = metric_for_order(workspace, false);

	annotator_init(&annotator, workspace);
	vector_each(function, &annotator.functions) {
		if (link.function
			    ? function->key != link.function - 1
			    : !has_name(&workspace->profile.catalog, function->key, link.name))
			continue;
		if (link.address && was_sampled_at(&workspace->profile, function, link.address))
			return function->key;
		if (!best || metric_compare(workspace, metric, function->costs, best->costs) < 0)
			best = function;
	}
	return best ? best->key : NO_ID;
}

void browser_follow_link(struct browser *browser, struct document_link link)
{
	uint32_t function =
		link.kind == LINK_FUNCTION ? find_function(browser->workspace, link) : NO_ID;

	if (function != NO_ID)
		browser_open_annotation(browser, function, link.address);
	else if (link.kind == LINK_NONE)
		browser_say(browser,
			    "This line names no function or member; Tab goes to one that does.");
	else if (link.kind == LINK_FUNCTION)
		browser_say(browser, "This recording has no %s in the code of %s.",
			    counts_noun(browser->workspace), link.name);
	else if (!browser_open_member(browser, link.name))
		browser_say(browser, "This recording has no layout to show for %s.", link.name);
}
