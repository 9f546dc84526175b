/* status: all that prec says on standard error while things go well. */
#pragma once

#include "record/capture/pipeline.h"
#include "record/command.h"
#include "record/options.h"

struct status {
	bool quiet;
	bool on_terminal;
	bool shares_terminal; /* with a command, whose output must not be overwritten */
	uint64_t started;
	uint64_t last_drawn;
	int column; /* where the status line begins, from 1; 0 if there is none */
};

void status_init(struct status *status, bool quiet, bool has_command);
void status_note(struct status *status, const char *note);
/* For -v. */
void status_describe(const struct counters *counters, size_t ring_pages);
/* Redraws the status line, now and then. */
void status_update(struct status *status, const struct pipeline_progress *progress);
void status_erase(struct status *status);
/* Says how much of a command's CPU time the samples cover, if short lives may have been missed. */
void status_note_coverage(struct status *status, const struct counters *counters,
			  const struct resolver_counts *counts, uint64_t command_time);
void status_note_guesses(struct status *status, uint64_t threads);
/* What a command that has ended took. This is all that is said of a later one of --runs. */
void status_note_usage(struct status *status, const struct record_options *options,
		       const struct command *command);
void status_summarise(struct status *status, const struct counters *counters,
		      const struct pipeline_progress *progress, bool may_have_overflowed,
		      const char *output);
