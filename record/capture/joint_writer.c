#include "record/capture/joint_writer.h"

#include "common/base/lock.h"
#include "format/prec/batch_order.h"

struct contributor {
	struct joint_writer *joint;
	struct batch_totals totals; /* of its last batch */
	struct table_codec codec;
	byte_buffer payload;
};

void joint_writer_init(struct joint_writer *joint, const struct output *output,
		       struct file_series series)
{
	*joint = (struct joint_writer){ .lock = PTHREAD_MUTEX_INITIALIZER,
					.turn_ended = PTHREAD_COND_INITIALIZER,
					.output = output,
					.series = series,
					.writer = { .fd = output->fd, .name = output->name } };
}

void joint_writer_free(struct joint_writer *joint)
{
	vector_each(contributor, &joint->contributors) {
		table_codec_free(&(*contributor)->codec);
		vector_free(&(*contributor)->payload);
		free(*contributor);
	}
	vector_free(&joint->contributors);
	vector_each(excerpt, &joint->excerpts)
		free(excerpt->at);
	vector_free(&joint->excerpts);
	writer_free(&joint->writer);
}

/* Every resolver sees the records of losses and throttling, but only its own samples. */
static struct batch_totals joint_totals(const struct joint_writer *joint, bool is_end)
{
	struct batch_totals all = { .samples_before = joint->samples };

	vector_each(contributor, &joint->contributors) {
		const struct batch_totals *own = &(*contributor)->totals;

		all.lost = MAX(all.lost, own->lost);
		all.throttles = MAX(all.throttles, own->throttles);
		all.dropped += own->dropped;
		all.command_time = is_end ? own->command_time : 0;
		all.sampled_time = MIN(all.sampled_time + own->sampled_time, all.command_time);
	}
	if (joint->missed.count && coverage_is_poor(all.sampled_time, all.command_time)) {
		uint64_t lacking = (all.command_time - all.sampled_time) / joint->missed.period;

		all.lost = MAX(all.lost, MIN(joint->missed.count, lacking));
	}
	return all;
}

static struct batch_totals totals_in_file(const struct joint_writer *joint, struct batch_totals all)
{
	all.samples_before -= joint->before_file.samples_before;
	all.lost -= joint->before_file.lost;
	all.throttles -= joint->before_file.throttles;
	all.dropped -= MIN(all.dropped, joint->before_file.dropped);
	return all;
}

/* This and the next two need the lock. */
static struct error *write_chunk(struct joint_writer *joint, enum chunk_type type,
				 const byte_buffer *payload)
{
	uint64_t before = joint->writer.bytes;
	struct error *error = joint->has_failed ? NULL
						: writer_add_chunk(&joint->writer, type,
								   payload->at, payload->count);

	joint->has_failed |= error != NULL;
	joint->progress.bytes += joint->writer.bytes - before;
	joint->progress.file_bytes += joint->writer.bytes - before;
	return error;
}

static void await_turn(struct joint_writer *joint, uint64_t turn)
{
	while (joint->turns_taken != turn)
		pthread_cond_wait(&joint->turn_ended, &joint->lock);
}

static void end_turn(struct joint_writer *joint)
{
	joint->turns_taken++;
	pthread_cond_broadcast(&joint->turn_ended);
}

static struct error *take_batch(void *context, struct batch *batch, bool is_last)
{
	struct contributor *contributor = context;
	struct joint_writer *joint = contributor->joint;

	batch_order(batch);
	pthread_mutex_lock(&joint->lock);
	contributor->totals = *batch->totals.at;
	bool is_end = is_last && ++joint->finished == joint->contributors.count;
	/* The empty batches of one are enough to show that the recording goes on. */
	bool is_wanted =
		is_end || batch->functions.count || contributor == joint->contributors.at[0];
	uint64_t turn = joint->turns_given;

	struct batch_totals totals = joint_totals(joint, is_end);

	*batch->totals.at = totals_in_file(joint, totals);
	joint->progress.lost = totals.lost;
	joint->samples += batch->sample_count;
	joint->turns_given += is_wanted;
	pthread_mutex_unlock(&joint->lock);
	if (!is_wanted)
		return NULL;
	contributor->payload.count = 0;
	batch_encode(&contributor->codec, batch, &contributor->payload);
	HOLD_LOCK(&joint->lock);

	await_turn(joint, turn);
	struct error *error =
		write_chunk(joint, is_end ? CHUNK_END : CHUNK_BATCH, &contributor->payload);

	joint->progress.samples += batch->sample_count;
	end_turn(joint);
	return error;
}

static struct error *take_excerpt(void *context, const struct excerpt *excerpt)
{
	struct contributor *contributor = context;
	struct joint_writer *joint = contributor->joint;
	AUTO_VECTOR byte_buffer payload = { 0 };

	excerpt_encode(&contributor->codec, excerpt, &payload);
	HOLD_LOCK(&joint->lock);

	TRY(write_chunk(joint, CHUNK_EXCERPT, &payload));
	if (joint->series.advance) {
		vector_push(&joint->excerpts, payload);
		payload.at = NULL;
	}
	return NULL;
}

/* `batch` has no samples. */
static struct error *write_totals(struct joint_writer *joint, enum chunk_type type,
				  struct batch *batch, struct batch_totals totals)
{
	AUTO_VECTOR byte_buffer payload = { 0 };

	batch->totals.count = 0;
	vector_push(&batch->totals, totals);
	batch_encode(&joint->writer.codec, batch, &payload);
	return write_chunk(joint, type, &payload);
}

static struct error *switch_file(struct joint_writer *joint, struct batch *batch,
				 struct batch_totals totals)
{
	TRY(write_totals(joint, CHUNK_END, batch, totals));
	TRY(joint->has_failed ? NULL : joint->series.advance(joint->series.context));
	writer_free(&joint->writer);
	joint->writer = (struct writer){ .fd = joint->output->fd, .name = joint->output->name };
	TRY(write_totals(joint, CHUNK_BATCH, batch, (struct batch_totals){ 0 }));
	vector_each(excerpt, &joint->excerpts)
		TRY(write_chunk(joint, CHUNK_EXCERPT, excerpt));
	joint->progress.file_bytes = 0;
	joint->progress.switches++;
	return NULL;
}

struct error *joint_writer_switch(struct joint_writer *joint, const event_vector *events,
				  const property_vector *properties)
{
	AUTO(batch_free) struct batch batch = { 0 };

	vector_each(event, events)
		vector_push(&batch.events, *event);
	vector_each(property, properties)
		vector_push(&batch.properties, *property);
	HOLD_LOCK(&joint->lock);
	struct batch_totals all = joint_totals(joint, false), in_file = totals_in_file(joint, all);

	joint->before_file = all;
	await_turn(joint, joint->turns_given++);
	struct error *error = switch_file(joint, &batch, in_file);

	joint->has_failed |= error != NULL;
	end_turn(joint);
	return error;
}

struct batch_sink joint_writer_add(struct joint_writer *joint)
{
	struct contributor *contributor =
		*vector_push(&joint->contributors, NEW(struct contributor));

	contributor->joint = joint;
	return (struct batch_sink){ contributor, take_batch, take_excerpt };
}

void joint_writer_set_missed(struct joint_writer *joint, struct missed_ticks missed)
{
	pthread_mutex_lock(&joint->lock);
	joint->missed = missed;
	pthread_mutex_unlock(&joint->lock);
}

struct writing_progress joint_writer_progress(struct joint_writer *joint)
{
	HOLD_LOCK(&joint->lock);

	return joint->progress;
}
