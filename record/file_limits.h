/*
 * file_limits: --max-size and --switch-output. Says when a file is full, and names and prunes the
 * files of a series.
 */
#pragma once

#include "record/capture/pipeline.h"
#include "record/options.h"

struct file_limits {
	const struct record_options *options;
	struct output *output;
	uint64_t next_switch; /* a time, or 0 */
	uint64_t switches;    /* asked for so far */
	uint64_t samples_at_flush;
	/* Of the thread that writes, until that has ended. */
	string_vector kept; /* the oldest first */
};

/* The result is for the pipeline. */
struct file_series file_limits_init(struct file_limits *limits,
				    const struct record_options *options, struct output *output);
/* Asks the pipeline for a flush or a switch, if one is due. False once --max-size is reached. */
bool file_limits_apply(struct file_limits *limits, struct pipeline *pipeline,
		       const struct pipeline_progress *progress, bool was_signalled);
/* In place of output_close(). */
struct error *file_limits_close(struct file_limits *limits);
/* What the summary calls the output. */
RETURNS_NONNULL char *file_limits_title(const struct file_limits *limits);
void file_limits_free(struct file_limits *limits);
