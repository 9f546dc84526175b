/* intake: counts one recording's batches into a profile, from any number of threads. */
#pragma once

#include <pthread.h>

#include "format/prec/batch_codec.h"
#include "format/prec/reader.h"
#include "report/profile/tally.h"

typedef void batch_seer(void *context, const struct batch *batch, const struct batch_ids *ids,
			const struct tally_request *request);

struct intake {
	struct profile *profile;
	const struct tally_request *request;
	uint32_t recording;
	batch_seer *see_batch; /* or NULL; only for a lone worker */
	void *context;
	/* Set by intake_survey(). */
	unsigned columns;
	uint64_t l2_size; /* 0 unless misses are to be estimated */

	pthread_mutex_t lock;	  /* for the profile, and all below */
	uint64_t samples_written; /* as far as the batches that were read can tell */
	uint64_t bad_batches;
	struct error *first_fault;
	uint32_t first_fault_at; /* its chunk's sequence number */
};

/* One thread's working memory. A zeroed one is ready for use. */
struct intake_worker {
	struct table_codec codec;
	/* The window: batches that wait to be counted, as misses are estimated from all. */
	VECTOR(struct batch) batches; /* more, if an earlier window had more */
	u32_vector sequences;
	size_t rows;
	struct tally tally;
};

/* Adds an entry to profile->recordings. `name` and `request` must outlive it. */
void intake_begin(struct intake *intake, struct profile *profile, const char *name,
		  const struct tally_request *request);
/* Learns what the recording is of. Call it on each chunk until it says true, before all threads. */
bool intake_survey(struct intake *intake, struct intake_worker *worker, const struct chunk *chunk);
/* Takes the payload of a pack or an excerpt. A batch may wait for intake_end_window(). */
void intake_chunk(struct intake *intake, struct intake_worker *worker, struct chunk *chunk);
void intake_end_window(struct intake *intake, struct intake_worker *worker);
void intake_batch(struct intake *intake, struct intake_worker *worker, const struct batch *batch,
		  uint32_t sequence);
void intake_say_progress(const struct intake *intake, const struct input *input);
/* Moves what the worker has counted into the profile. */
void intake_hand_over(struct intake *intake, struct intake_worker *worker);
void intake_worker_free(struct intake_worker *worker);
/* Sets the recording's `damage` from what the reader, which may be NULL, and the batches showed. */
void intake_note_damage(struct intake *intake, const struct reader *reader);
/* Does that for the last time. */
void intake_end(struct intake *intake, const struct reader *reader);
