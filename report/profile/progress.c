#include "report/profile/progress.h"

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/lock.h"
#include "common/base/text.h"

#define TICK (100 * NS_PER_MS)

static void show_if_due(struct progress *progress)
{
	uint64_t elapsed = now_ns() - progress->began;

	if (!progress->show || !progress->began || elapsed < progress->delay)
		return;
	AUTO_FREE char *text = text_printable(progress->text ?: "Working");

	progress->is_shown = true;
	progress->show(progress->context,
		       (struct progress_state){ text, progress->text ? progress->percent : -1,
						elapsed / NS_PER_SECOND });
}

static void *watch(void *context)
{
	struct progress *progress = context;
	HOLD_LOCK(&progress->lock);

	while (progress->show) {
		uint64_t next = clock_ns(CLOCK_REALTIME) + TICK;

		if (progress->began)
			pthread_cond_timedwait(&progress->changed, &progress->lock,
					       &(struct timespec){ (time_t)(next / NS_PER_SECOND),
								   (long)(next % NS_PER_SECOND) });
		else
			pthread_cond_wait(&progress->changed, &progress->lock);
		show_if_due(progress);
	}
	return NULL;
}

/* If no thread is to be had, the work goes on in silence. */
void progress_watch(struct progress *progress, uint64_t delay, progress_shower *show, void *context)
{
	progress->delay = delay;
	progress->show = show;
	progress->context = context;
	if (pthread_create(&progress->thread, NULL, watch, progress))
		progress->show = NULL;
}

void progress_stop_watching(struct progress *progress)
{
	if (!progress->show)
		return;
	pthread_mutex_lock(&progress->lock);
	progress->show = NULL;
	free(TAKE(progress->text));
	pthread_cond_signal(&progress->changed);
	pthread_mutex_unlock(&progress->lock);
	pthread_join(progress->thread, NULL);
}

void progress_begin(struct progress *progress)
{
	HOLD_LOCK(&progress->lock);

	progress->began = now_ns();
	progress->is_shown = false;
	free(TAKE(progress->text));
	pthread_cond_signal(&progress->changed);
}

bool progress_end(struct progress *progress)
{
	HOLD_LOCK(&progress->lock);
	bool was_shown = progress->is_shown;

	progress->began = 0;
	progress->is_shown = false;
	return was_shown;
}

void progress_say(struct progress *progress, uint64_t done, uint64_t total, const char *format, ...)
{
	va_list arguments;

	if (!progress || !progress->show)
		return;
	HOLD_LOCK(&progress->lock);

	free(progress->text);
	va_start(arguments, format);
	progress->text = must_vformat(format, arguments);
	va_end(arguments);
	progress->percent = total ? 100.0 * (double)MIN(done, total) / (double)total : -1;
}
