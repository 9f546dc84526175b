#include "report/profile/load.h"

#include "common/base/parallel.h"
#include "report/profile/load_perf.h"

struct loading {
	struct intake intake;
	pthread_mutex_t lock; /* for the rest */
	struct reader reader;
	struct load_observer observer;
};

static bool take_chunk(struct loading *loading, struct chunk *chunk)
{
	const struct load_observer *observer = &loading->observer;

	pthread_mutex_lock(&loading->lock);
	bool taken = reader_next(&loading->reader, chunk);

	if (taken && observer->see_chunk)
		observer->see_chunk(observer->context, chunk);
	if (observer->see_progress)
		observer->see_progress(observer->context, loading->reader.input);
	pthread_mutex_unlock(&loading->lock);
	return taken;
}

static void work(void *context, size_t index)
{
	struct loading *loading = context;
	AUTO(intake_worker_free) struct intake_worker worker = { 0 };
	struct chunk chunk = { 0 };

	(void)index;
	while (take_chunk(loading, &chunk))
		intake_chunk(&loading->intake, &worker, &chunk);
	intake_hand_over(&loading->intake, &worker);
	vector_free(&chunk.payload);
}

struct error *profile_load(struct profile *profile, const char *path,
			   const struct tally_request *request, struct load_observer observer)
{
	AUTO(input_close) struct input input = { .fd = -1 };
	struct loading loading = { .lock = PTHREAD_MUTEX_INITIALIZER, .observer = observer };

	TRY(input_open(&input, path));
	if (perf_file_is_next(&input))
		return profile_load_perf(profile, &input, request, observer);
	TRY(reader_start(&loading.reader, &input));
	intake_begin(&loading.intake, profile, input.name, request);
	loading.intake.see_batch = observer.see_batch;
	loading.intake.context = observer.context;
	parallel_for(observer.see_batch ? 1 : parallel_core_count(), work, &loading);
	intake_end(&loading.intake, &loading.reader);
	return NULL;
}
