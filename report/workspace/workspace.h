/* workspace: the loaded recordings, and all that the models of the views are built from. */
#pragma once

#include "report/profile/load.h"
#include "report/workspace/notes.h"
#include "report/workspace/paths.h"
#include "report/workspace/settings.h"
#include "report/workspace/typing.h"

/* How one of the profile's recordings was read. */
struct loaded_input {
	const char *path;
	struct time_ranges times; /* anchored */
	int copy;		  /* as for input_open_repeatable() */
};

struct workspace {
	const struct load_settings *load;
	struct display_settings display;
	const struct filter *filter; /* the display's, or the one of the browser's zoom */
	struct profile profile;
	VECTOR(struct loaded_input) inputs;
	struct debuginfod *servers;
	struct code_index *code;
	struct typing *typing;
	/* If all events are counts: those by which types rank, and their name. See counts.h. */
	u32_vector deepest_counts;
	const char *deepest_name;
	VECTOR(struct note) notes;
	KEY_SET(const char *) told;	      /* the notes that standard error has had */
	KEY_SET(struct code_frame) lines;     /* the ids of the sort key srcline */
	KEY_SET(const char *) placed_symbols; /* those of the filter's that got `symbol_places` */
	bool has_unknown_symbol;	      /* one that no binary has either */
	bool shows_kernel_data;		      /* a view has such an address, from a replay */
};

/* `workspace` must be zeroed, and must not move afterwards. `load` must outlive it. */
struct error *workspace_init(struct workspace *workspace, const struct load_settings *load,
			     const struct display_settings *display);
struct error *workspace_load(struct workspace *workspace, struct load_observer observer);
struct error *workspace_check_events(const struct workspace *workspace);
/* Fails if --vmlinux is none of the kernels that have samples. */
struct error *workspace_check_vmlinux(const struct workspace *workspace);
bool workspace_has_stacks(const struct workspace *workspace);
void workspace_note_missing_stacks(struct workspace *workspace);
/* The events whose samples can have a type: all but the timer's `other`. The caller frees it. */
u32_vector workspace_typed_events(const struct workspace *workspace);
/* The first path at which the binary was seen, printable. */
const char *workspace_binary_path(struct workspace *workspace, uint32_t binary);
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

/* The same; but with --children, it is enough that the filter keeps any frame of its stack. */
bool workspace_counts(struct workspace *workspace, struct paths *paths, const struct cell *cell);

/* Whether the profile lacks samples of some threads, rather than only hiding them. */
bool workspace_drops_threads(const struct workspace *workspace);

/* Whether `costs` have samples, and reach that share of `wholes`, for any event. */
bool workspace_reaches(const struct workspace *workspace, const struct cost *costs,
		       const struct cost *wholes, double percent);

static inline bool workspace_reaches_limit(const struct workspace *workspace,
					   const struct cost *costs, const struct cost *wholes)
{
	return workspace_reaches(workspace, costs, wholes, workspace->display.percent_limit);
}
