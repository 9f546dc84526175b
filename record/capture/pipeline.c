#include "record/capture/pipeline.h"

#include <pthread.h>

#include "common/base/clock.h"
#include "format/prec/writer.h"

enum {
	MOST_BYTES_WAITING = 512 << 20
};

struct round {
	byte_buffer records;
	struct recorder_news news;
};

typedef VECTOR(struct round) round_vector;

struct pipeline {
	struct resolver *resolver;
	struct writer writer;
	struct error *error;
	uint64_t flush_after;
	uint64_t last_flush;
	pthread_t thread;
	bool started;

	pthread_mutex_t lock; /* for all below */
	pthread_cond_t changed;
	round_vector rounds;
	size_t bytes_waiting;
	bool closing;
	struct pipeline_progress progress;
};

static struct error *write_batch(void *context, struct batch *batch, bool is_last)
{
	struct pipeline *pipeline = context;

	pipeline->last_flush = now_ns();
	return writer_add_batch(&pipeline->writer, batch, is_last);
}

static struct error *write_excerpt(void *context, const struct excerpt *excerpt)
{
	return writer_add_excerpt(&((struct pipeline *)context)->writer, excerpt);
}

struct error *pipeline_create(struct resolver_setup setup, const struct output *output,
			      struct pipeline **ret)
{
	struct pipeline *pipeline = *ret = NEW(struct pipeline);

	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_cond_init(&pipeline->changed, NULL);
	pipeline->writer = (struct writer){ .fd = output->fd, .name = output->name };
	setup.sink = (struct batch_sink){ pipeline, write_batch, write_excerpt };
	pipeline->resolver = resolver_create(&setup);
	return resolver_flush(pipeline->resolver);
}

struct resolver *pipeline_resolver(struct pipeline *pipeline)
{
	return pipeline->resolver;
}

/* Takes the memory of its records. */
static struct error *resolve_round(struct pipeline *pipeline, const struct round *round)
{
	resolver_add_records(pipeline->resolver, round->records);
	resolver_take_news(pipeline->resolver, &round->news);
	TRY(resolver_end_round(pipeline->resolver));
	return now_ns() - pipeline->last_flush >= pipeline->flush_after
		       ? resolver_flush(pipeline->resolver)
		       : NULL;
}

static void publish_progress(struct pipeline *pipeline, size_t bytes_done)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->bytes_waiting -= bytes_done;
	pipeline->progress.counts = resolver_counts(pipeline->resolver);
	pipeline->progress.bytes_written = pipeline->writer.bytes;
	pipeline->progress.failed = pipeline->error;
	pthread_mutex_unlock(&pipeline->lock);
}

/* Empty only when there will be no more. */
static round_vector wait_for_rounds(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->rounds.count && !pipeline->closing)
		pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	round_vector rounds = pipeline->rounds;

	pipeline->rounds = (round_vector){ 0 };
	pthread_mutex_unlock(&pipeline->lock);
	return rounds;
}

static void *work(void *context)
{
	struct pipeline *pipeline = context;

	for (;;) {
		AUTO_VECTOR round_vector rounds = wait_for_rounds(pipeline);

		if (!rounds.count)
			return NULL;
		vector_each(round, &rounds) {
			if (pipeline->error)
				free(round->records.at);
			else
				pipeline->error = resolve_round(pipeline, round);
			publish_progress(pipeline, round->records.count);
		}
	}
}

struct error *pipeline_start(struct pipeline *pipeline, uint64_t flush_after)
{
	pipeline->flush_after = flush_after;
	int failure = pthread_create(&pipeline->thread, NULL, work, pipeline);

	pipeline->started = !failure;
	return failure ? error_from_errno(failure, "cannot start a thread") : NULL;
}

void pipeline_submit(struct pipeline *pipeline, byte_buffer *records, struct recorder_news news)
{
	pthread_mutex_lock(&pipeline->lock);
	vector_push(&pipeline->rounds, { *records, news });
	pipeline->bytes_waiting += records->count;
	pthread_mutex_unlock(&pipeline->lock);
	pthread_cond_signal(&pipeline->changed);
	*records = (byte_buffer){ 0 };
}

struct pipeline_progress pipeline_progress(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	struct pipeline_progress progress = pipeline->progress;

	progress.backed_up = pipeline->bytes_waiting > MOST_BYTES_WAITING;
	pthread_mutex_unlock(&pipeline->lock);
	return progress;
}

static void stop_thread(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->closing = true;
	pthread_mutex_unlock(&pipeline->lock);
	pthread_cond_signal(&pipeline->changed);
	if (pipeline->started)
		pthread_join(pipeline->thread, NULL);
	pipeline->started = false;
}

struct error *pipeline_finish(struct pipeline *pipeline)
{
	stop_thread(pipeline);
	if (!pipeline->error)
		pipeline->error = resolver_finish(pipeline->resolver);
	publish_progress(pipeline, 0);
	return TAKE(pipeline->error);
}

void pipeline_destroy(struct pipeline *pipeline)
{
	if (!pipeline)
		return;
	stop_thread(pipeline);
	vector_each(round, &pipeline->rounds)
		free(round->records.at);
	vector_free(&pipeline->rounds);
	resolver_destroy(pipeline->resolver);
	writer_free(&pipeline->writer);
	error_destroy(pipeline->error);
	free(pipeline);
}
