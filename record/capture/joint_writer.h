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

struct joint_writer {
	pthread_mutex_t lock; /* for all below */
	pthread_cond_t turn_ended;
	struct writer writer;
	VECTOR(struct contributor *) contributors;
	size_t finished; /* contributors */
	uint64_t samples;
	uint64_t lost; /* as in the last batch */
	struct missed_ticks missed;
	uint64_t turns_given;
	uint64_t turns_taken;
	bool has_failed; /* so nothing more is written */
};

void joint_writer_init(struct joint_writer *joint, const struct output *output);
void joint_writer_free(struct joint_writer *joint);
/* A sink for one more resolver. Add them all before any runs on another thread. */
struct batch_sink joint_writer_add(struct joint_writer *joint);
/* Call before the last batches. Those that the command's CPU time lacks then count as lost. */
void joint_writer_set_missed(struct joint_writer *joint, struct missed_ticks missed);
uint64_t joint_writer_bytes(struct joint_writer *joint);
uint64_t joint_writer_lost(struct joint_writer *joint);
