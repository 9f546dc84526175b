#include "record/capture/pipeline.h"

#include <malloc.h>

#include "common/base/clock.h"

#define TRIM_EVERY (10 * NS_PER_SECOND)

struct round {
	byte_buffer records;
	struct recorder_news news;
	bool flushes, switches;
};

typedef VECTOR(struct round) round_vector;

struct lane {
	struct pipeline *pipeline;
	struct resolver *resolver;
	struct error *error;
	uint64_t last_flush;
	uint64_t last_trim;
	pthread_t thread;
	bool started;
	/* Under the pipeline's lock. */
	round_vector rounds;
	struct resolver_counts counts;
};

struct pipeline {
	struct joint_writer writer;
	struct lane lanes[MOST_LANES];
	size_t lane_count;
	uint64_t flush_after;
	const event_vector *events;
	const property_vector *properties;
	bool is_flush_wanted, is_switch_wanted; /* of the thread that submits */

	pthread_mutex_t lock; /* for all below */
	pthread_cond_t changed;
	enum {
		RUNNING,
		FINISHING,
		ABANDONED
	} state;
	uint64_t bytes_waiting;
	struct writing_progress written;
	bool failed;
};

#define each_lane(lane, pipeline)                                                                  \
	for (struct lane *lane = (pipeline)->lanes;                                                \
	     lane < (pipeline)->lanes + (pipeline)->lane_count; lane++)

struct pipeline *pipeline_create(const struct output *output, struct file_series series)
{
	struct pipeline *pipeline = NEW(struct pipeline);

	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_cond_init(&pipeline->changed, NULL);
	joint_writer_init(&pipeline->writer, output, series);
	return pipeline;
}

static unsigned columns_never_sampled(const stream_vector *streams)
{
	uint64_t type = 0, registers = 0;

	vector_each(stream, streams) {
		type |= stream->attr.sample_type;
		registers |= stream->attr.sample_regs_user | stream->attr.sample_regs_intr;
	}
	return (type & PERF_SAMPLE_ADDR || registers & ~arch_of_host()->perf.for_blame
			? 0
			: BIT(COLUMN_ADDRESS) | BIT(COLUMN_STAND_IN)) |
	       (type & PERF_SAMPLE_WEIGHT_TYPE ? 0 : BIT(COLUMN_WEIGHT)) |
	       (type & PERF_SAMPLE_DATA_SRC ? 0 : BIT(COLUMN_DATA_SOURCE));
}

struct error *pipeline_add_lane(struct pipeline *pipeline, struct resolver_setup setup)
{
	struct lane *lane = &pipeline->lanes[pipeline->lane_count++];

	pipeline->events = setup.events;
	pipeline->properties = setup.properties;
	setup.sink = joint_writer_add(&pipeline->writer);
	setup.savings.no_columns = columns_never_sampled(setup.streams);
	*lane = (struct lane){ .pipeline = pipeline, .resolver = resolver_create(&setup) };
	return resolver_flush(lane->resolver);
}

size_t pipeline_lane_count(const struct pipeline *pipeline)
{
	return pipeline->lane_count;
}

void pipeline_add_thread(struct pipeline *pipeline, uint32_t pid, uint32_t tid, const char *comm)
{
	each_lane(lane, pipeline)
		resolver_add_thread(lane->resolver, pid, tid, comm);
}

void pipeline_add_mapping(struct pipeline *pipeline, const struct mapping_record *record)
{
	each_lane(lane, pipeline)
		resolver_add_mapping(lane->resolver, record);
}

/* Takes the memory of its records. */
static struct error *resolve_round(struct lane *lane, const struct round *round)
{
	uint64_t time = round->news.time;

	resolver_add_records(lane->resolver, round->records);
	resolver_take_news(lane->resolver, &round->news);
	TRY(resolver_end_round(lane->resolver));
	if (!lane->last_flush)
		lane->last_flush = lane->last_trim = time;
	if (time - lane->last_flush < lane->pipeline->flush_after && !round->flushes)
		return NULL;
	lane->last_flush = time;
	/* What a burst of large programs took would otherwise stay with the process for good. */
	if (lane == lane->pipeline->lanes && time - lane->last_trim >= TRIM_EVERY) {
		malloc_trim(0);
		lane->last_trim = time;
	}
	TRY(resolver_flush(lane->resolver));
	return round->switches
		       ? joint_writer_switch(&lane->pipeline->writer, lane->pipeline->events,
					     lane->pipeline->properties)
		       : NULL;
}

static void publish_progress(struct lane *lane, size_t bytes_done)
{
	struct pipeline *pipeline = lane->pipeline;
	struct writing_progress written = joint_writer_progress(&pipeline->writer);

	pthread_mutex_lock(&pipeline->lock);
	lane->counts = resolver_counts(lane->resolver);
	lane->counts.lost = MAX(lane->counts.lost, written.lost);
	pipeline->bytes_waiting -= bytes_done;
	if (written.bytes >= pipeline->written.bytes)
		pipeline->written = written;
	pipeline->failed |= lane->error != NULL;
	pthread_mutex_unlock(&pipeline->lock);
}

/* Empty only when there will be no more, after which the state never changes. */
static round_vector wait_for_rounds(struct lane *lane)
{
	struct pipeline *pipeline = lane->pipeline;

	pthread_mutex_lock(&pipeline->lock);
	while (!lane->rounds.count && pipeline->state == RUNNING)
		pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	round_vector rounds = lane->rounds;

	lane->rounds = (round_vector){ 0 };
	pthread_mutex_unlock(&pipeline->lock);
	return rounds;
}

static void *work(void *context)
{
	struct lane *lane = context;

	for (round_vector rounds; (rounds = wait_for_rounds(lane)).count; free(rounds.at)) {
		vector_each(round, &rounds) {
			if (lane->error)
				free(round->records.at);
			else
				lane->error = resolve_round(lane, round);
			publish_progress(lane, round->records.count);
		}
	}
	if (lane->pipeline->state == FINISHING && !lane->error)
		lane->error = resolver_finish(lane->resolver);
	publish_progress(lane, 0);
	return NULL;
}

struct error *pipeline_start(struct pipeline *pipeline, uint64_t flush_after)
{
	pipeline->flush_after = flush_after;
	each_lane(lane, pipeline) {
		int failure = pthread_create(&lane->thread, NULL, work, lane);

		if (failure)
			return error_from_errno(failure, "cannot start a thread");
		lane->started = true;
	}
	return NULL;
}

void pipeline_submit(struct pipeline *pipeline, byte_buffer *records, struct recorder_news news)
{
	pthread_mutex_lock(&pipeline->lock);
	each_lane(lane, pipeline) {
		vector_push(&lane->rounds, { *records, news, pipeline->is_flush_wanted,
					     pipeline->is_switch_wanted });
		pipeline->is_switch_wanted = false; /* the first lane does that */
		pipeline->bytes_waiting += records->count;
		*records++ = (byte_buffer){ 0 };
		news.dropped = 0; /* the lanes' counts of those are added up */
	}
	pipeline->is_flush_wanted = false;
	pthread_mutex_unlock(&pipeline->lock);
	pthread_cond_broadcast(&pipeline->changed);
}

void pipeline_ask_for_flush(struct pipeline *pipeline, bool switches)
{
	pipeline->is_flush_wanted = true;
	pipeline->is_switch_wanted |= switches;
}

void pipeline_set_missed(struct pipeline *pipeline, struct missed_ticks missed)
{
	joint_writer_set_missed(&pipeline->writer, missed);
}

struct pipeline_progress pipeline_progress(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	struct pipeline_progress progress = { .written = pipeline->written,
					      .bytes_waiting = pipeline->bytes_waiting,
					      .failed = pipeline->failed };
	struct resolver_counts *all = &progress.counts;

	each_lane(lane, pipeline) {
		all->samples += lane->counts.samples;
		all->dropped += lane->counts.dropped;
		all->sampled_time += lane->counts.sampled_time;
		all->untracked += lane->counts.untracked;
		if (lane->counts.cut_stacks > all->cut_stacks)
			all->usual_cut = lane->counts.usual_cut;
		all->cut_stacks += lane->counts.cut_stacks;
		all->lost = MAX(all->lost, lane->counts.lost);
		all->throttles = MAX(all->throttles, lane->counts.throttles);
	}
	pthread_mutex_unlock(&pipeline->lock);
	return progress;
}

static void ask_to_stop(struct pipeline *pipeline, bool ends_file)
{
	pthread_mutex_lock(&pipeline->lock);
	if (pipeline->state == RUNNING)
		pipeline->state = ends_file ? FINISHING : ABANDONED;
	pthread_mutex_unlock(&pipeline->lock);
	pthread_cond_broadcast(&pipeline->changed);
}

bool pipeline_ends_within(struct pipeline *pipeline, uint64_t nanoseconds)
{
	uint64_t time = clock_ns(CLOCK_REALTIME) + nanoseconds;
	struct timespec deadline = { time / NS_PER_SECOND, time % NS_PER_SECOND };

	ask_to_stop(pipeline, true);
	each_lane(lane, pipeline) {
		if (lane->started && pthread_timedjoin_np(lane->thread, NULL, &deadline))
			return false;
		lane->started = false;
	}
	return true;
}

static void stop_threads(struct pipeline *pipeline, bool ends_file)
{
	ask_to_stop(pipeline, ends_file);
	each_lane(lane, pipeline) {
		if (lane->started)
			pthread_join(lane->thread, NULL);
		lane->started = false;
	}
}

struct error *pipeline_finish(struct pipeline *pipeline)
{
	stop_threads(pipeline, true);
	each_lane(lane, pipeline)
		if (lane->error)
			return TAKE(lane->error);
	return NULL;
}

void pipeline_destroy(struct pipeline *pipeline)
{
	if (!pipeline)
		return;
	stop_threads(pipeline, false);
	each_lane(lane, pipeline) {
		vector_each(round, &lane->rounds)
			free(round->records.at);
		vector_free(&lane->rounds);
		resolver_destroy(lane->resolver);
		error_destroy(lane->error);
	}
	joint_writer_free(&pipeline->writer);
	free(pipeline);
}
