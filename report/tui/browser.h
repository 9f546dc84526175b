/* browser: prep --tui, and prep --top on a terminal. */
#pragma once

#include "report/views/view.h"
#include "report/workspace/live/live.h"

struct browser_request {
	const struct view *first_view;
	const struct view_request *views;
	bool keeps_flat;		 /* when the user changes the sort keys */
	const struct live_request *live; /* or NULL */
};

/* Loads `workspace`, which must be initialised, or feeds it live; returns when the user quits. */
struct error *browser_run(struct workspace *workspace, const struct browser_request *request);
