/*
 * joint_writer: makes one file of the batches of several resolvers, as if one had seen it all.
 * Each compresses on its own thread, and they take turns to write.
 */
#pragma once

#include <pthread.h>

#include "common/resolver/resolver.h"
#include "format/output.h"
#include "format/prec/writer.h"

/* Timer ticks that the kernel dropped without saying whose they were. */
struct missed_ticks {
	uint64_t count;
	uint64_t period; /* in nanoseconds */
};

/* Where a recording goes on after each switch. */
struct file_series {
	void *context;
	/* Puts away the file that has just ended, and gives the output another descriptor. */
	struct error *(*advance)(void *context);
};

struct writing_progress {
	uint64_t bytes;	     /* in all files */
	uint64_t file_bytes; /* in the present one, less what every file starts with */
	uint64_t samples;
	uint64_t lost; /* as in the last batch */
	uint64_t switches;
};

struct joint_writer {
	pthread_mutex_t lock; /* for all below */
	pthread_cond_t turn_ended;
	const struct output *output;
	struct file_series series; /* or zero */
	struct writer writer;
	VECTOR(byte_buffer) excerpts; /* encoded; kept only with a series, for each file */
	VECTOR(struct contributor *) contributors;
	size_t finished;  /* contributors */
	uint64_t samples; /* that have a turn */
	struct batch_totals before_file;
	struct writing_progress progress;
	struct missed_ticks missed;
	uint64_t turns_given;
	uint64_t turns_taken;
	bool has_failed; /* so nothing more is written */
};

void joint_writer_init(struct joint_writer *joint, const struct output *output,
		       struct file_series series);
void joint_writer_free(struct joint_writer *joint);
/* A sink for one more resolver. Add them all before any runs on another thread. */
struct batch_sink joint_writer_add(struct joint_writer *joint);
/* Call before the last batches. Those that the command's CPU time lacks then count as lost. */
void joint_writer_set_missed(struct joint_writer *joint, struct missed_ticks missed);
/* Ends the file, and starts the next of the series. Each is a whole recording. */
struct error *joint_writer_switch(struct joint_writer *joint, const event_vector *events,
				  const property_vector *properties);
struct writing_progress joint_writer_progress(struct joint_writer *joint);
