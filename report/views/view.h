/*
 * view: one way of looking at a workspace: a model, and a printer for each kind of output. Printers
 * only print, so that all formats have the same figures and the same notes.
 *
 * To add one, make a folder whose NAME_view.c defines a struct view, and list that in view.c. Its
 * option, its line in --help, the refusal of formats that it lacks, its screen in the browser and
 * its place on the page follow.
 */
#pragma once

#include "common/base/embed.h"
#include "report/output/document.h"
#include "report/output/json.h"
#include "report/output/sheet.h"
#include "report/views/requests.h"

enum view_trait {
	VIEW_HAS_KEYS = 1,	  /* it takes --sort and the options for stacks */
	VIEW_COMPARES = 2,	  /* with --diff */
	VIEW_RUNS_LIVE = 4,	  /* and is browsed by default; any other only with --tui */
	VIEW_HAS_TOTALS = 8,	  /* its text tells of lost samples */
	VIEW_IS_ABOUT_TYPES = 16, /* so it has no column for the timer's `other` */
	VIEW_LISTS_CODE = 32,	  /* with addresses, and with instructions that have no samples */
	VIEW_REPLAYS = 64,	  /* the samples, for their data addresses; see replay.h */
	VIEW_TAKES_IN_BASE = 128, /* so with --diff it is shown itself, and not the comparison */
	VIEW_READS_TIMES = 256,	  /* of the first sample and the last */
};

struct view_set;

struct view {
	const char *name;    /* in the page's data */
	const char *option;  /* that chooses it, or NULL */
	const char *subject; /* the option's argument in the help, as "[=TYPE]"; or NULL */
	const char *help;
	unsigned traits;  /* enum view_trait */
	unsigned details; /* enum detail; besides those of the sort keys */
	size_t model_size;
	/* Fills a zeroed model, which is destroyed even after an error. */
	struct error *(*build)(void *model, struct view_set *set);
	void (*destroy)(void *model);
	/* All of these may be NULL. Without a printer, that format is refused. */
	void (*add_notes)(void *model, struct workspace *workspace);
	void (*to_text)(void *model, struct document *document);
	void (*to_json)(void *model, json_object *object);
	void (*to_sheet)(void *model, struct sheet *sheet);
	void (*to_page)(void *model, json_object *object); /* if the page needs other JSON */
	const char *page_style;
	const char *page_script; /* draws that; see EMBED() */
};

/* In the order of the page, and ending with NULL. */
extern const struct view *const all_views[];
/* Those that other code has to name. */
extern const struct view table_view, flame_view, members_view, annotation_view, contention_view,
	advice_view, comparison_view, gates_view, summary_view;

#define each_view(view) for (const struct view *const *view = all_views; *view; view++)

/* The models of one report. Each is built when first needed, so one view can build on another. */
struct view_set {
	struct workspace *workspace;
	const struct view_request *request;
	struct error *error; /* the first from any view, whose model is then not to be printed */
	KEY_TABLE(struct {
		const struct view *key;
		void *model;
	}) built;
};

void *view_model(struct view_set *set, const struct view *view);
void view_add_notes(struct view_set *set, const struct view *view);
/* The envelope alone, with the events that `view` has columns for. */
json_object *view_envelope(const struct view_set *set, const struct view *view);
void view_set_free(struct view_set *set);
