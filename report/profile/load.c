#include "report/profile/load.h"

#include "common/base/files.h"
#include "common/base/parallel.h"
#include "format/callgrind/callgrind_file.h"
#include "report/profile/callgrind/load_callgrind.h"
#include "report/profile/load_perf.h"

/* Of batches as they are stored: some 300,000 samples. */
enum {
	WINDOW_BYTES = 3 << 19
};

struct loading {
	struct intake intake;
	pthread_mutex_t lock; /* for the rest */
	struct reader reader;
	struct load_observer observer;
	bool is_surveyed;
};

/* Takes one chunk, or a window's if misses are estimated. Which, depends on the file alone. */
static size_t take_chunks(struct loading *loading, struct intake_worker *worker,
			  chunk_vector *chunks)
{
	const struct load_observer *observer = &loading->observer;
	size_t taken = 0, bytes = 0;

	pthread_mutex_lock(&loading->lock);
	while (!taken || !loading->is_surveyed ||
	       (loading->intake.l2_size && bytes < WINDOW_BYTES)) {
		struct chunk *chunk =
			taken < chunks->count ? &chunks->at[taken] : vector_push(chunks, { 0 });

		if (!reader_next(&loading->reader, chunk))
			break;
		taken++;
		bytes += chunk_has_batch(chunk) ? chunk->payload.count : 0;
		if (!loading->is_surveyed)
			loading->is_surveyed = intake_survey(&loading->intake, worker, chunk);
		if (observer->see_chunk)
			observer->see_chunk(observer->context, chunk);
	}
	intake_say_progress(&loading->intake, loading->reader.input);
	pthread_mutex_unlock(&loading->lock);
	/* The tables of stacks grow by doubling, and such a heap would keep each size. */
	if (bytes > WINDOW_BYTES / 16 && !(loading->intake.request->details & DETAIL_STACK))
		alloc_expect_megabytes();
	return taken;
}

static void work(void *context, size_t index)
{
	struct loading *loading = context;
	AUTO(intake_worker_free) struct intake_worker worker = { 0 };
	AUTO(chunks_free) chunk_vector chunks = { 0 };

	(void)index;
	for (size_t taken; (taken = take_chunks(loading, &worker, &chunks));) {
		for (size_t i = 0; i < taken; i++)
			intake_chunk(&loading->intake, &worker, &chunks.at[i]);
		intake_end_window(&loading->intake, &worker);
	}
	intake_hand_over(&loading->intake, &worker);
}

struct error *profile_load(struct profile *profile, const char *path,
			   const struct tally_request *request, struct load_observer observer)
{
	AUTO(input_close) struct input input = { .fd = -1 };
	struct loading loading = { .lock = PTHREAD_MUTEX_INITIALIZER, .observer = observer };

	TRY(observer.copy ? input_open_repeatable(&input, path, observer.copy)
			  : input_open(&input, path));
	if (perf_file_is_next(&input))
		return profile_load_perf(profile, &input, request, observer);
	if (callgrind_left_empty(path))
		return error_new(
			"%s is empty, as callgrind wrote a file for each thread\nname those: %s-*",
			path, path);
	if (callgrind_file_is_next(&input))
		return profile_load_callgrind(profile, &input, request, observer);
	TRY(reader_start(&loading.reader, &input));
	intake_begin(&loading.intake, profile, input.name, request);
	loading.intake.see_batch = observer.see_batch;
	loading.intake.context = observer.context;
	parallel_for(observer.see_batch ? 1 : parallel_core_count(), work, &loading);
	intake_end(&loading.intake, &loading.reader);
	return NULL;
}

bool profile_is_stored_at(const char *path)
{
	AUTO(close_fd) int fd = strcmp(path, "-") ? file_open_regular(path) : -1;
	char magic[MAGIC_SIZE];

	return file_read_at(fd, magic, MAGIC_SIZE, 0) && !memcmp(magic, FILE_MAGIC, MAGIC_SIZE);
}
