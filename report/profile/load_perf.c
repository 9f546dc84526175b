#include "report/profile/load_perf.h"

#include "format/perf/perf_reader.h"
#include "format/prec/batch_order.h"

struct perf_loading {
	struct perf_file file;
	struct input *input;
	struct load_observer observer;
	struct intake intake;
	struct intake_worker worker;
	struct chunk chunk;
};

static struct error *take_batch(void *context, struct batch *batch, bool is_last)
{
	struct perf_loading *loading = context;
	const struct load_observer *observer = &loading->observer;
	struct chunk *chunk = &loading->chunk;

	if (observer->see_chunk) {
		/* A copy of a damaged file must not pass for whole. */
		chunk->type = is_last && !loading->file.damage ? CHUNK_END : CHUNK_BATCH;
		chunk->payload.count = 0;
		batch_order(batch);
		batch_encode(&loading->worker.codec, batch, &chunk->payload);
		observer->see_chunk(observer->context, chunk);
	}
	if (observer->see_progress)
		observer->see_progress(observer->context, loading->input);
	intake_batch(&loading->intake, &loading->worker, batch, chunk->sequence++);
	return NULL;
}

static void perf_loading_free(struct perf_loading *loading)
{
	perf_file_free(&loading->file);
	intake_worker_free(&loading->worker);
	vector_free(&loading->chunk.payload);
}

struct error *profile_load_perf(struct profile *profile, struct input *input,
				const struct tally_request *request, struct load_observer observer)
{
	AUTO(perf_loading_free)
	struct perf_loading loading = { .input = input, .observer = observer };
	struct perf_reading reading = {
		.symfs = request->symfs,
		.savings = { .no_blame = !observer.see_chunk &&
					 !(request->details & DETAIL_INSTRUCTION),
			     .no_stacks =
				     !observer.see_chunk && !(request->details & DETAIL_STACK) },
		.sink = { &loading, take_batch },
		.bytes_done = &input->bytes_read,
	};

	TRY(perf_file_open(&loading.file, input));
	intake_begin(&loading.intake, profile, input->name, request);
	loading.intake.see_batch = observer.see_batch;
	loading.intake.context = observer.context;
	struct error *error = perf_read_samples(&loading.file, reading);
	struct recording *recording = &vector_last(&profile->recordings);

	intake_hand_over(&loading.intake, &loading.worker);
	intake_end(&loading.intake, NULL);
	if (loading.file.damage && !recording->damage)
		recording->damage = must_format("%s %s", input->name, loading.file.damage);
	return error;
}
