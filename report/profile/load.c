#include "report/profile/load.h"

#include <inttypes.h>
#include <pthread.h>

#include "common/base/parallel.h"

#include "format/prec/batch_codec.h"
#include "format/prec/reader.h"

struct loading {
	struct profile *profile;
	const struct tally_request *request;
	struct recording *recording;
	uint32_t recording_id;

	pthread_mutex_t reader_lock;
	struct reader reader;
	struct chunk_observer observer;

	pthread_mutex_t profile_lock; /* for the profile, and all below */
	uint64_t samples_written;     /* as far as the batches that were read can tell */
	uint64_t bad_batches;
	struct error *first_fault;
};

struct worker {
	struct chunk chunk;
	struct table_codec codec;
	struct batch batch;
	struct tally tally;
};

static void note_batch(struct loading *loading, const struct batch *batch)
{
	struct recording *recording = loading->recording;
	struct catalog *catalog = &loading->profile->catalog;
	const struct batch_totals *totals = batch->totals.at;

	recording->samples += batch->sample_count;
	recording->lost = MAX(recording->lost, totals->lost);
	recording->throttles = MAX(recording->throttles, totals->throttles);
	loading->samples_written =
		MAX(loading->samples_written, totals->samples_before + batch->sample_count);
	vector_each(time, &batch->columns[COLUMN_TIME]) {
		recording->first_time = MIN(recording->first_time, *time);
		recording->last_time = MAX(recording->last_time, *time);
	}
	if (batch->properties.count <= recording->properties.count)
		return;
	recording->properties.count = 0;
	vector_each(property, &batch->properties)
		vector_push(&recording->properties,
			    { catalog_printable(catalog, property->name),
			      catalog_printable(catalog, property->value) });
}

static void count_chunk(struct loading *loading, struct worker *worker)
{
	const byte_buffer *payload = &worker->chunk.payload;
	AUTO(error_destroy_at)
	struct error *fault = batch_decode(&worker->codec, payload->at, payload->count,
					   tally_columns(loading->request), &worker->batch);

	pthread_mutex_lock(&loading->profile_lock);
	if (!fault && !tally_import(&worker->tally, &loading->profile->catalog, &worker->batch,
				    loading->recording_id, worker->chunk.sequence))
		fault = error_new("there are more than %d events", MAX_EVENTS);
	bool sound = !fault;

	if (sound)
		note_batch(loading, &worker->batch);
	else if (!loading->bad_batches++)
		loading->first_fault = TAKE(fault);
	pthread_mutex_unlock(&loading->profile_lock);
	if (sound)
		tally_count(&worker->tally, &worker->batch, loading->recording_id);
}

static bool take_chunk(struct loading *loading, struct chunk *chunk)
{
	pthread_mutex_lock(&loading->reader_lock);
	bool taken = reader_next(&loading->reader, chunk);

	if (taken && loading->observer.see)
		loading->observer.see(loading->observer.context, chunk);
	if (taken && chunk->type == CHUNK_PACK) {
		vector_push(&loading->profile->packs, chunk->payload);
		chunk->payload = (byte_buffer){ 0 };
	}
	pthread_mutex_unlock(&loading->reader_lock);
	return taken;
}

static void work(void *context, size_t index)
{
	(void)index;
	struct loading *loading = context;
	struct worker worker = { .tally.request = loading->request };

	while (take_chunk(loading, &worker.chunk))
		if (worker.chunk.type == CHUNK_BATCH || worker.chunk.type == CHUNK_END)
			count_chunk(loading, &worker);
	pthread_mutex_lock(&loading->profile_lock);
	tally_hand_over(&worker.tally, loading->profile);
	pthread_mutex_unlock(&loading->profile_lock);
	tally_free(&worker.tally);
	batch_free(&worker.batch);
	table_codec_free(&worker.codec);
	vector_free(&worker.chunk.payload);
}

static char *describe_damage(const struct loading *loading)
{
	const struct reader *reader = &loading->reader;
	const char *name = loading->recording->name;
	uint64_t missing = loading->samples_written -
			   MIN(loading->recording->samples, loading->samples_written);
	AUTO_VECTOR byte_buffer text = { 0 };

	if (reader->damaged_bytes || reader->missing_chunks || loading->bad_batches || missing)
		buffer_printf(&text,
			      "%s is damaged: %s%" PRIu64 " samples are missing (%" PRIu64
			      " bytes skipped, %" PRIu64 " chunks unusable)\n",
			      name, reader->ended ? "" : "at least ", missing,
			      reader->damaged_bytes, reader->missing_chunks + loading->bad_batches);
	if (loading->first_fault)
		buffer_printf(&text, "in one chunk, %s\n", loading->first_fault->message);
	if (reader->input->failure)
		buffer_printf(&text, "cannot read all of %s: %s\n", name,
			      strerror(reader->input->failure));
	else if (!reader->ended)
		buffer_printf(
			&text,
			"%s is unfinished: its last samples are missing, as prec was killed, is still running, or the file was cut\n",
			name);
	if (reader->trailing_bytes)
		buffer_printf(&text,
			      "%s has %" PRIu64 " bytes after its end, which were not read\n", name,
			      reader->trailing_bytes);
	return text.count ? must_strndup(text.at, text.count - 1) : NULL;
}

struct error *profile_load(struct profile *profile, const char *path,
			   const struct tally_request *request, struct chunk_observer observer)
{
	AUTO(input_close) struct input input = { .fd = -1 };
	struct loading loading = {
		.profile = profile,
		.request = request,
		.observer = observer,
		.recording_id = profile->recordings.count,
		.reader_lock = PTHREAD_MUTEX_INITIALIZER,
		.profile_lock = PTHREAD_MUTEX_INITIALIZER,
	};

	TRY(input_open(&input, path));
	TRY(reader_start(&loading.reader, &input));
	loading.recording =
		vector_push(&profile->recordings, { .name = input.name, .first_time = UINT64_MAX });
	parallel_for(parallel_core_count(), work, &loading);
	loading.recording->damage = describe_damage(&loading);
	error_destroy(loading.first_fault);
	return NULL;
}
