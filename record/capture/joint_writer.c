#include "record/capture/joint_writer.h"

#include "format/prec/batch_order.h"

struct contributor {
	struct joint_writer *joint;
	struct batch_totals totals; /* of its last batch */
	struct table_codec codec;
	byte_buffer payload;
};

void joint_writer_init(struct joint_writer *joint, const struct output *output)
{
	*joint = (struct joint_writer){ .lock = PTHREAD_MUTEX_INITIALIZER,
					.turn_ended = PTHREAD_COND_INITIALIZER,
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

static struct error *write_in_turn(struct joint_writer *joint, uint64_t turn, enum chunk_type type,
				   const byte_buffer *payload)
{
	pthread_mutex_lock(&joint->lock);
	while (joint->turns_taken != turn)
		pthread_cond_wait(&joint->turn_ended, &joint->lock);
	struct error *error = joint->has_failed ? NULL
						: writer_add_chunk(&joint->writer, type,
								   payload->at, payload->count);

	joint->has_failed |= error != NULL;
	joint->turns_taken++;
	pthread_mutex_unlock(&joint->lock);
	pthread_cond_broadcast(&joint->turn_ended);
	return error;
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

	*batch->totals.at = joint_totals(joint, is_end);
	joint->lost = batch->totals.at->lost;
	joint->samples += batch->sample_count;
	joint->turns_given += is_wanted;
	pthread_mutex_unlock(&joint->lock);
	if (!is_wanted)
		return NULL;
	contributor->payload.count = 0;
	batch_encode(&contributor->codec, batch, &contributor->payload);
	return write_in_turn(joint, turn, is_end ? CHUNK_END : CHUNK_BATCH, &contributor->payload);
}

static struct error *take_excerpt(void *context, const struct excerpt *excerpt)
{
	struct joint_writer *joint = ((struct contributor *)context)->joint;

	pthread_mutex_lock(&joint->lock);
	struct error *error =
		joint->has_failed ? NULL : writer_add_excerpt(&joint->writer, excerpt);

	joint->has_failed |= error != NULL;
	pthread_mutex_unlock(&joint->lock);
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

uint64_t joint_writer_lost(struct joint_writer *joint)
{
	pthread_mutex_lock(&joint->lock);
	uint64_t lost = joint->lost;

	pthread_mutex_unlock(&joint->lock);
	return lost;
}

uint64_t joint_writer_bytes(struct joint_writer *joint)
{
	pthread_mutex_lock(&joint->lock);
	uint64_t bytes = joint->writer.bytes;

	pthread_mutex_unlock(&joint->lock);
	return bytes;
}
