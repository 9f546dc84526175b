/* session: one recording, from opening the events to the end of the file. */
#pragma once

#include "record/capture/drain.h"
#include "record/capture/judge.h"
#include "record/capture/live_binaries.h"
#include "record/capture/live_threads.h"
#include "record/capture/pace.h"
#include "record/capture/wakeups.h"
#include "record/command.h"
#include "record/control.h"
#include "record/file_limits.h"
#include "record/options.h"
#include "record/status.h"
#include "record/tracer/tracer.h"

/* Set `options`, and leave the rest to session_record(). */
struct session {
	const struct record_options *options;
	struct command command;
	struct counters *counters;
	struct tracer tracer;
	struct rings rings;
	struct output output;
	struct file_limits limits;
	struct control control;
	struct wakeups wakeups;
	struct held_files *held;
	struct live_threads threads;
	/* One of each for each lane. */
	struct live_kernel kernels[MOST_LANES];
	struct judge judges[MOST_LANES];
	struct pipeline *pipeline;
	struct recorder_news news;
	struct drain drain;
	struct pace pace;
	struct status status;
	struct arena strings;
	property_vector properties;
	uint64_t sampling_due; /* after -D; or 0 */
	bool is_sampling, has_sampled;
	bool has_enough; /* by --max-size or --control */
	bool has_finished;
	bool was_told_to_stop; /* by a signal */
	bool follows_command;  /* and doesn't merely run for as long as it does */
	int failure_status;    /* for prec to exit with, if session_record() fails */
};

/* The first step of session_record(). */
struct error *session_prepare(struct session *session);
struct error *session_record(struct session *session);
/*
 * Waits for a command that outlives the recording, as a shell would, unless prec is told to stop
 * once more. Returns the command's status, or 0 if there is none.
 */
int session_wait_for_command(struct session *session);
void session_free(struct session *session);
