#include "report/profile/load_perf.h"

#include "common/base/parallel.h"
#include "format/perf/perf_reader.h"
#include "format/prec/batch_order.h"
#include "format/prec/excerpt_codec.h"

struct perf_loading {
	struct perf_file file;
	struct amendments amendments;
	struct input *input;
	struct load_observer observer;
	struct intake intake;
	size_t readers;
	uint64_t claimed_blocks;
	/* Under the intake's lock. */
	const char *damage;
	struct error *error;
};

struct perf_worker {
	struct perf_loading *loading;
	bool is_first;
	struct intake_worker intake;
	struct chunk chunk;
	uint64_t bytes_done;
	const char *damage;
};

static struct error *take_batch(void *context, struct batch *batch, bool is_last)
{
	struct perf_worker *worker = context;
	struct perf_loading *loading = worker->loading;
	const struct load_observer *observer = &loading->observer;
	struct chunk *chunk = &worker->chunk;

	if (observer->see_chunk) {
		/* A copy of a damaged file must not pass for whole. */
		chunk->type = is_last && !worker->damage ? CHUNK_END : CHUNK_BATCH;
		chunk->payload.count = 0;
		batch_order(batch);
		batch_encode(&worker->intake.codec, batch, &chunk->payload);
		observer->see_chunk(observer->context, chunk);
	}
	if (worker->is_first) {
		loading->input->bytes_read = worker->bytes_done;
		intake_say_progress(&loading->intake, loading->input);
	}
	intake_batch(&loading->intake, &worker->intake, batch,
		     loading->readers > 1 ? SEQUENCE_BY_TIME : chunk->sequence++);
	return NULL;
}

static struct error *take_excerpt(void *context, const struct excerpt *excerpt)
{
	struct perf_worker *worker = context;
	const struct load_observer *observer = &worker->loading->observer;
	struct chunk chunk = { .type = CHUNK_EXCERPT };

	excerpt_encode(&worker->intake.codec, excerpt, &chunk.payload);
	if (observer->see_chunk)
		observer->see_chunk(observer->context, &chunk);
	intake_chunk(&worker->loading->intake, &worker->intake, &chunk);
	vector_free(&chunk.payload);
	return NULL;
}

static struct resolver_savings savings_for(const struct perf_loading *loading)
{
	const struct tally_request *request = loading->intake.request;
	bool only_counts = !loading->observer.see_chunk && !loading->observer.see_batch;
	/* With several readers, times tell which of a thread's names is the latest. */
	unsigned columns = tally_columns(request) |
			   tally_columns_for_events(&loading->file.events) |
			   (request->details & DETAIL_TASK ? BIT(COLUMN_TIME) : 0);

	return (struct resolver_savings){
		.only_functions = only_counts && !(request->details & DETAIL_INSTRUCTION),
		.no_stacks = !loading->observer.see_chunk && !(request->details & DETAIL_STACK) &&
			     !tally_notes_callers(request),
		.no_order = only_counts,
		.no_columns = only_counts ? ~columns : 0,
	};
}

static void work(void *context, size_t index)
{
	struct perf_loading *loading = context;
	const struct tally_request *request = loading->intake.request;
	struct perf_worker worker = { .loading = loading,
				      .is_first = !index,
				      .damage = loading->file.damage };
	struct perf_reading reading = {
		.symfs = request->symfs,
		.vmlinux = request->vmlinux,
		.amendments = &loading->amendments,
		.savings = savings_for(loading),
		.sink = { &worker, take_batch, take_excerpt },
		.bytes_done = &worker.bytes_done,
		.claimed_blocks = &loading->claimed_blocks,
		.takes_kernel = !index,
		.damage = &worker.damage,
	};
	AUTO(error_destroy_at) struct error *error = perf_read_samples(&loading->file, reading);

	intake_hand_over(&loading->intake, &worker.intake);
	intake_worker_free(&worker.intake);
	vector_free(&worker.chunk.payload);
	pthread_mutex_lock(&loading->intake.lock);
	loading->damage = loading->damage ?: worker.damage;
	loading->error = loading->error ?: TAKE(error);
	pthread_mutex_unlock(&loading->intake.lock);
}

static void perf_loading_free(struct perf_loading *loading)
{
	amendments_free(&loading->amendments);
	perf_file_free(&loading->file);
}

/* perf has the kernel enable an event at exec only if it starts the program that it watches. */
static void note_scope(struct perf_file *file)
{
	vector_each(stream, &file->streams)
		if (stream->attr.enable_on_exec)
			return;
	vector_push(&file->properties, { PROPERTY_SCOPE, SCOPE_TIME_SPAN });
}

struct error *profile_load_perf(struct profile *profile, struct input *input,
				const struct tally_request *request, struct load_observer observer)
{
	AUTO(perf_loading_free)
	struct perf_loading loading = { .input = input, .observer = observer };

	TRY(perf_file_open(&loading.file, input));
	note_scope(&loading.file);
	loading.readers = perf_reader_count(&loading.file, observer.see_chunk || observer.see_batch
								   ? 1
								   : parallel_core_count());
	intake_begin(&loading.intake, profile, input->name, request);
	loading.intake.see_batch = observer.see_batch;
	loading.intake.context = observer.context;
	amendments_gather(&loading.amendments, &loading.file, !savings_for(&loading).no_stacks);
	parallel_for(loading.readers, work, &loading);
	intake_end(&loading.intake, NULL);
	struct recording *recording = &vector_last(&profile->recordings);

	if (loading.damage && !recording->damage)
		recording->damage = must_format("%s %s", input->name, loading.damage);
	return loading.error;
}
