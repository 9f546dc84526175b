#include "report/profile/intake.h"

#include <inttypes.h>

#include "common/base/numbers.h"
#include "format/prec/code_pack.h"
#include "format/prec/excerpt_codec.h"

/* Bound a window's memory, however well its chunks were compressed. */
enum {
	MOST_WINDOW_ROWS = 1 << 19,
	MOST_WINDOW_BATCHES = 256,
};

void intake_begin(struct intake *intake, struct profile *profile, const char *name,
		  const struct tally_request *request)
{
	*intake = (struct intake){ .profile = profile,
				   .request = request,
				   .recording = profile->recordings.count,
				   .lock = PTHREAD_MUTEX_INITIALIZER };
	profile->catalog.earlier_binaries = profile->catalog.binaries.count;
	vector_push(&profile->recordings, { .name = name, .first_time = UINT64_MAX });
}

static void note_batch(struct intake *intake, const struct batch *batch)
{
	struct recording *recording = &intake->profile->recordings.at[intake->recording];
	struct catalog *catalog = &intake->profile->catalog;
	const struct batch_totals *totals = batch->totals.at;

	recording->samples += batch->sample_count;
	recording->lost = MAX(recording->lost, totals->lost);
	recording->throttles = MAX(recording->throttles, totals->throttles);
	recording->dropped = MAX(recording->dropped, totals->dropped);
	recording->command_time = MAX(recording->command_time, totals->command_time);
	recording->sampled_time = MAX(recording->sampled_time, totals->sampled_time);
	intake->samples_written =
		MAX(intake->samples_written, totals->samples_before + batch->sample_count);
	for (size_t i = 0; intake->request->reads_times && i < batch->sample_count; i++) {
		uint64_t time = batch->columns[COLUMN_TIME].at[i];
		uint64_t length =
			batch_sample_is_wait(batch, i) ? batch->columns[COLUMN_PERIOD].at[i] : 0;

		recording->first_time = MIN(recording->first_time, time - MIN(length, time));
		recording->last_time = MAX(recording->last_time, time);
	}
	if (batch->properties.count <= recording->properties.count)
		return;
	recording->properties.count = 0;
	vector_each(property, &batch->properties)
		vector_push(&recording->properties,
			    { catalog_printable(catalog, property->name),
			      catalog_printable(catalog, property->value) });
}

/* Keeps the one that is first in the file, whichever thread gets here first. */
static void note_fault(struct intake *intake, struct error *fault, uint32_t sequence)
{
	pthread_mutex_lock(&intake->lock);
	if (!intake->bad_batches++ || sequence < intake->first_fault_at) {
		error_destroy(intake->first_fault);
		intake->first_fault = TAKE(fault);
		intake->first_fault_at = sequence;
	}
	pthread_mutex_unlock(&intake->lock);
	error_destroy(fault);
}

static void hand_cells_to_sink(struct intake *intake, struct tally *tally)
{
	const struct sample_sink *sink = intake->request->sink;

	pthread_mutex_lock(&intake->lock);
	vector_each(cell, &tally->cells)
		sink->take_cell(sink->context, cell);
	pthread_mutex_unlock(&intake->lock);
	key_table_clear(&tally->cells);
}

void intake_batch(struct intake *intake, struct intake_worker *worker, const struct batch *batch,
		  uint32_t sequence)
{
	const struct sample_sink *sink = intake->request->sink;
	bool counts_in_lock = sink && sink->take;

	worker->tally.request = intake->request;
	pthread_mutex_lock(&intake->lock);
	bool imported =
		tally_import(&worker->tally, sink ? sink->catalog : &intake->profile->catalog,
			     batch, sink ? sink->recording : intake->recording, sequence);

	if (imported)
		note_batch(intake, batch);
	if (imported && counts_in_lock)
		tally_count(&worker->tally, batch);
	pthread_mutex_unlock(&intake->lock);
	if (imported && !counts_in_lock)
		tally_count(&worker->tally, batch);
	if (sink && sink->take_cell)
		hand_cells_to_sink(intake, &worker->tally);
	if (!imported)
		note_fault(intake,
			   error_new("the events are more than the limit of %d", MAX_EVENTS),
			   sequence);
	if (imported && intake->see_batch)
		intake->see_batch(intake->context, batch, &worker->tally.ids, intake->request);
}

static struct error *check_code(struct table_codec *codec, const struct chunk *chunk,
				unsigned details)
{
	AUTO(code_pack_free) struct code_pack pack = { 0 };
	AUTO(excerpt_free) struct excerpt excerpt = { 0 };
	const byte_buffer *payload = &chunk->payload;
	enum pack_part part = details & (DETAIL_INSTRUCTION | DETAIL_DATA | DETAIL_STACK)
				      ? PACK_WHOLE
				      : PACK_NAMES;

	return chunk->type == CHUNK_PACK
		       ? code_pack_decode(codec, payload->at, payload->count, part, &pack)
		       : excerpt_decode(codec, payload->at, payload->count, &excerpt);
}

/* It is decoded for use only if a view needs it, but its faults must be known before any prints. */
static void take_code(struct intake *intake, struct intake_worker *worker, struct chunk *chunk)
{
	struct error *fault = check_code(&worker->codec, chunk, intake->request->details);

	if (fault) {
		note_fault(intake, fault, chunk->sequence);
		return;
	}
	pthread_mutex_lock(&intake->lock);
	vector_push(chunk->type == CHUNK_PACK ? &intake->profile->packs
					      : &intake->profile->excerpts,
		    { chunk->payload, intake->recording });
	pthread_mutex_unlock(&intake->lock);
	chunk->payload = (byte_buffer){ 0 };
}

static struct error *decode_next(struct intake_worker *worker, const struct chunk *chunk,
				 unsigned columns, struct batch **ret)
{
	if (worker->batches.count == worker->sequences.count)
		vector_push(&worker->batches, { 0 });
	*ret = &worker->batches.at[worker->sequences.count];
	return batch_decode(&worker->codec, chunk->payload.at, chunk->payload.count, columns, *ret);
}

static uint64_t l2_size_of(const struct batch *batch)
{
	uint64_t size =
		strtoull(property_find(&batch->properties, PROPERTY_L2_SIZE) ?: "", NULL, 10);

	return size >= 64 << 10 && size <= 1 << 30 ? size : USUAL_L2_SIZE;
}

bool intake_survey(struct intake *intake, struct intake_worker *worker, const struct chunk *chunk)
{
	struct batch *batch;

	if (!chunk_has_batch(chunk) ||
	    error_discard(decode_next(worker, chunk, ONLY_HEADING, &batch)))
		return false;
	/* Whoever sees each batch wants the samples, and not their sums. */
	intake->columns = intake->see_batch ? 0 : tally_columns_for_events(&batch->events);
	intake->l2_size = intake->columns & BIT(COLUMN_STAND_IN) ? l2_size_of(batch) : 0;
	return true;
}

void intake_chunk(struct intake *intake, struct intake_worker *worker, struct chunk *chunk)
{
	struct batch *batch;

	if ((chunk->type == CHUNK_PACK || chunk->type == CHUNK_EXCERPT) && !intake->request->sink)
		take_code(intake, worker, chunk);
	if (!chunk_has_batch(chunk))
		return;
	unsigned columns = tally_columns(intake->request) | intake->columns;
	struct error *fault =
		decode_next(worker, chunk, columns | (intake->see_batch ? 0 : MAY_MERGE), &batch);

	if (fault) {
		note_fault(intake, fault, chunk->sequence);
		return;
	}
	vector_push(&worker->sequences, chunk->sequence);
	worker->rows += MAX(batch->sample_count, batch_largest_table(batch));
	if (!intake->l2_size || worker->rows >= MOST_WINDOW_ROWS ||
	    worker->sequences.count == MOST_WINDOW_BATCHES)
		intake_end_window(intake, worker);
}

void intake_end_window(struct intake *intake, struct intake_worker *worker)
{
	if (worker->sequences.count && intake->l2_size) {
		struct miss_support support = misses_estimate(
			worker->batches.at, worker->sequences.count, intake->l2_size);

		pthread_mutex_lock(&intake->lock);
		miss_support_add(&intake->profile->miss_support, support, 8);
		pthread_mutex_unlock(&intake->lock);
	}
	for (size_t i = 0; i < worker->sequences.count; i++)
		intake_batch(intake, worker, &worker->batches.at[i], worker->sequences.at[i]);
	worker->sequences.count = worker->rows = 0;
}

void intake_say_progress(const struct intake *intake, const struct input *input)
{
	AUTO_FREE char *done = format_byte_size(input->bytes_read);

	progress_say(intake->request->progress, input->bytes_read, input->size, "Loading %s%s: %s",
		     input->name, intake->request->sink ? " again" : "", done);
}

void intake_hand_over(struct intake *intake, struct intake_worker *worker)
{
	pthread_mutex_lock(&intake->lock);
	tally_hand_over(&worker->tally, intake->profile);
	pthread_mutex_unlock(&intake->lock);
}

void intake_worker_free(struct intake_worker *worker)
{
	tally_free(&worker->tally);
	vector_each(batch, &worker->batches)
		batch_free(batch);
	vector_free(&worker->batches);
	vector_free(&worker->sequences);
	table_codec_free(&worker->codec);
}

void intake_note_damage(struct intake *intake, const struct reader *reader)
{
	struct recording *recording = &intake->profile->recordings.at[intake->recording];
	uint64_t missing =
		intake->samples_written - MIN(recording->samples, intake->samples_written);
	const struct error *fault = intake->first_fault;
	AUTO_VECTOR byte_buffer text = { 0 };
	const char *name = recording->name;

	if (reader &&
	    (reader->damaged_bytes || reader->missing_chunks || intake->bad_batches || missing))
		buffer_printf(&text,
			      "%s is damaged: %s%" PRIu64 " samples are missing (%" PRIu64
			      " bytes skipped, %" PRIu64 " chunks unusable)\n",
			      name, reader->ended ? "" : "at least ", missing,
			      reader->damaged_bytes, reader->missing_chunks + intake->bad_batches);
	else if (missing)
		buffer_printf(&text, "%s is damaged: at least %" PRIu64 " samples are missing\n",
			      name, missing);
	if (fault)
		buffer_printf(&text, "in one chunk, %s\n", fault->message);
	if (reader && reader->oversized_payload)
		buffer_printf(&text, "one chunk has %u bytes, more than the limit of %d MiB\n",
			      reader->oversized_payload, CHUNK_MAX_PAYLOAD >> 20);
	if (reader && reader->input->failure)
		buffer_printf(&text, "cannot read all of %s: %s\n", name,
			      strerror(reader->input->failure));
	else if (reader && !reader->ended)
		buffer_printf(
			&text,
			"%s is unfinished: its last samples are missing, as prec was killed, is still running, or the file was cut\n",
			name);
	if (reader && reader->trailing_bytes)
		buffer_printf(&text,
			      "%s has %" PRIu64 " bytes after its end, which were not read\n", name,
			      reader->trailing_bytes);
	free(recording->damage);
	recording->damage = text.count ? must_strndup(text.at, text.count - 1) : NULL;
}

void intake_end(struct intake *intake, const struct reader *reader)
{
	intake_note_damage(intake, reader);
	error_destroy(TAKE(intake->first_fault));
}
