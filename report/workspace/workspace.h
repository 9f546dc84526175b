/* workspace: the loaded recordings, and all that the models of the views are built from. */
#pragma once

#include "report/cli/report_options.h"
#include "report/profile/load.h"
#include "report/workspace/paths.h"
#include "report/workspace/typing.h"

struct workspace {
	const struct report_options *options;
	struct profile profile;
	struct debuginfod *servers;
	struct code_index *code;
	struct typing *typing;
	unsigned details;		      /* enum detail: what its cells have */
	KEY_SET(struct code_frame) lines;     /* the ids of the sort key srcline */
	const struct assessment *assessment;  /* or NULL */
	struct filter typed_filter;	      /* the options', with what the binaries add to it */
	KEY_SET(const char *) placed_symbols; /* those of its symbols that got `symbol_places` */
	bool has_unknown_symbol;	      /* one that no binary has either */
	/* These begin as the options say. */
	const struct filter *filter;
	size_t sort_event;
	enum percent_type percent_type;
	bool show_samples;
};

/* `workspace` must be zeroed, and must not move afterwards. */
struct error *workspace_init(struct workspace *workspace, const struct report_options *options);
struct error *workspace_load(struct workspace *workspace, struct load_observer observer);
/* For feeding it in some other way. The request borrows from the options. */
struct tally_request workspace_tally_request(const struct workspace *workspace);
struct error *workspace_check_events(const struct workspace *workspace);
/* Fails if --vmlinux is none of the kernels that have samples. */
struct error *workspace_check_vmlinux(const struct workspace *workspace);
bool workspace_has_latencies(const struct workspace *workspace);
bool workspace_has_stacks(const struct workspace *workspace);
/* Empty; the caller frees it with paths_forget(). */
struct paths workspace_paths(struct workspace *workspace, bool with_lines);
void workspace_free(struct workspace *workspace);

static inline size_t workspace_event_count(const struct workspace *workspace)
{
	return workspace->profile.catalog.events.count;
}

static inline bool workspace_shows(struct workspace *workspace, const struct cell *cell)
{
	return filter_keeps(workspace->filter, &workspace->profile.catalog, &cell->key,
			    cell->key.function);
}

/* Orders two arrays of costs, the greater first: by the sort event, and then by the others. */
int workspace_compare_costs(const struct workspace *workspace, const struct cost *a,
			    const struct cost *b);
/* Whether `costs` have samples, and reach that share of `wholes`, for any event. */
bool workspace_reaches(const struct workspace *workspace, const struct cost *costs,
		       const struct cost *wholes, double percent);

static inline bool workspace_reaches_limit(const struct workspace *workspace,
					   const struct cost *costs, const struct cost *wholes)
{
	return workspace_reaches(workspace, costs, wholes, workspace->options->percent_limit);
}
