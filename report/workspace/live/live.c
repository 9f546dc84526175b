#include "report/workspace/live/live.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "common/base/clock.h"
#include "report/binaries/late_names.h"
#include "report/profile/intake.h"
#include "report/workspace/live/aging.h"
#include "report/workspace/live/recorder.h"

/* A blank screen needn't last for a whole interval. */
#define FIRST_INTERVAL_IN_BROWSER (600 * NS_PER_MS)

enum {
	MOST_BYTES_WAITING = 64 << 20
};

struct live {
	struct workspace *workspace;
	const struct live_request *asked;
	struct tally_request request;
	struct recorder recorder;
	struct input input;
	struct reader reader;
	struct intake intake;
	struct intake_worker worker;
	pthread_t thread;
	bool started;
	bool has_ended;
	uint64_t next_refresh;
	int wakeup; /* readable once a refresh should not wait */

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t taken;
	chunk_vector waiting;
	size_t bytes_waiting;
	bool stream_ended;
	bool closing;
};

/* False once nobody wants any more. */
static bool queue_chunk(struct live *live, struct chunk *chunk)
{
	pthread_mutex_lock(&live->lock);
	vector_push(&live->waiting, *chunk);
	live->bytes_waiting += chunk->payload.count;
	while (live->bytes_waiting > MOST_BYTES_WAITING && !live->closing) {
		eventfd_write(live->wakeup, 1);
		pthread_cond_wait(&live->taken, &live->lock);
	}
	bool wanted = !live->closing;

	pthread_mutex_unlock(&live->lock);
	*chunk = (struct chunk){ 0 };
	return wanted;
}

static void *gather(void *context)
{
	struct live *live = context;
	struct chunk chunk = { 0 };
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	/* What follows the end is not waited for: a command that prec ran may hold the pipe open.
	 */
	while (!live->reader.ended && reader_next(&live->reader, &chunk) &&
	       queue_chunk(live, &chunk))
		;
	pthread_mutex_lock(&live->lock);
	live->stream_ended = true;
	pthread_mutex_unlock(&live->lock);
	eventfd_write(live->wakeup, 1);
	return NULL;
}

static struct error *open_stream(struct live *live, bool in_browser)
{
	const struct load_settings *load = live->workspace->load;

	if (load->inputs.count) {
		TRY(input_open(&live->input, load->inputs.at[0]));
		return reader_start(&live->reader, &live->input);
	}
	live->input.name = "prec's output";
	TRY(recorder_start(&live->recorder, live->asked->recorder_options, in_browser,
			   &live->input.fd));
	if (!error_discard(reader_start(&live->reader, &live->input)))
		return NULL;
	recorder_finish(&live->recorder);
	return error_new(
		"prec could not start\n"
		"to watch one of your own processes instead: prep --top -p PID, or prep --top -- COMMAND");
}

struct error *live_start(struct workspace *workspace, const struct live_request *request,
			 bool in_browser, struct live **ret)
{
	struct live *live = *ret = NEW(struct live);
	uint64_t delay = request->delay;

	live->workspace = workspace;
	live->asked = request;
	live->request = workspace->load->tally;
	/* Decay is rounded for each thread. */
	live->request.details |= DETAIL_TASK;
	live->input.fd = -1;
	live->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	pthread_mutex_init(&live->lock, NULL);
	pthread_cond_init(&live->taken, NULL);
	TRY(open_stream(live, in_browser));
	intake_begin(&live->intake, &workspace->profile, live->input.name, &live->request);
	struct chunk first = { 0 };

	/* It has the events, which every view needs. */
	if (reader_next(&live->reader, &first)) {
		intake_survey(&live->intake, &live->worker, &first);
		intake_chunk(&live->intake, &live->worker, &first);
		intake_end_window(&live->intake, &live->worker);
	}
	vector_free(&first.payload);
	intake_hand_over(&live->intake, &live->worker);
	TRY(workspace_check_events(workspace));
	input_allow_interruption(&live->input);
	live->next_refresh =
		now_ns() + (in_browser ? MIN(delay, FIRST_INTERVAL_IN_BROWSER) : delay);
	int failure = pthread_create(&live->thread, NULL, gather, live);

	live->started = !failure;
	return failure ? error_from_errno(failure, "cannot start a thread") : NULL;
}

bool live_wait(struct live *live, int fd)
{
	for (;;) {
		uint64_t now = now_ns();
		struct pollfd watched[] = {
			{ .fd = fd, .events = POLLIN },
			{ .fd = live->has_ended ? -1 : live->wakeup, .events = POLLIN },
			{ .fd = live->recorder.pid ? live->recorder.messages : -1,
			  .events = POLLIN },
		};

		if (now >= live->next_refresh && !live->has_ended)
			return true;
		if (poll(watched, ARRAY_SIZE(watched),
			 live->has_ended ? -1 : (int)howmany(live->next_refresh - now, NS_PER_MS)) <
			    0 ||
		    watched[0].revents)
			return false;
		if (watched[1].revents)
			return true;
		recorder_read_messages(&live->recorder);
	}
}

static chunk_vector take_waiting(struct live *live)
{
	eventfd_t count;

	pthread_mutex_lock(&live->lock);
	chunk_vector chunks = live->waiting;

	live->waiting = (chunk_vector){ 0 };
	live->bytes_waiting = 0;
	live->has_ended = live->stream_ended;
	eventfd_read(live->wakeup, &count);
	pthread_cond_signal(&live->taken);
	pthread_mutex_unlock(&live->lock);
	return chunks;
}

void live_refresh(struct live *live, enum refresh_kind kind)
{
	AUTO_VECTOR chunk_vector chunks = take_waiting(live);
	struct tally_request nothing = { 0 };

	live->next_refresh = now_ns() + live->asked->delay;
	if (kind == REFRESH_SKIP)
		live->intake.request = &nothing;
	else
		profile_age(&live->workspace->profile, kind == REFRESH_DECAY ? 7 : 0);
	vector_each(chunk, &chunks) {
		intake_chunk(&live->intake, &live->worker, chunk);
		vector_free(&chunk->payload);
	}
	intake_end_window(&live->intake, &live->worker);
	live->intake.request = &live->request;
	/* Until the stream ends, the reader is the other thread's. */
	intake_note_damage(&live->intake, live->has_ended ? &live->reader : NULL);
	if (kind == REFRESH_SKIP) {
		key_table_clear(&live->worker.tally.cells);
		return;
	}
	intake_hand_over(&live->intake, &live->worker);
	late_names_apply(&live->workspace->profile, live->workspace->code);
}

void live_start_afresh(struct live *live)
{
	live_refresh(live, REFRESH_SKIP);
	profile_age(&live->workspace->profile, 0);
}

bool live_has_ended(const struct live *live)
{
	return live->has_ended;
}

static void stop_gathering(struct live *live)
{
	/* A recorder of our own is read to its end, so that it can finish in good order. */
	if (!live->has_ended)
		recorder_ask_to_stop(&live->recorder);
	while (live->recorder.pid && !live->has_ended) {
		live->next_refresh = now_ns() + NS_PER_SECOND;
		live_wait(live, -1);
		chunk_vector dropped = take_waiting(live);

		chunks_free(&dropped);
	}
	pthread_mutex_lock(&live->lock);
	live->closing = true;
	pthread_cond_signal(&live->taken);
	pthread_mutex_unlock(&live->lock);
	input_interrupt(&live->input);
	pthread_join(live->thread, NULL);
}

void live_destroy(struct live *live)
{
	if (!live)
		return;
	bool was_read_to_end = live->has_ended;

	if (live->started)
		stop_gathering(live);
	if (live->intake.profile)
		intake_end(&live->intake, was_read_to_end ? &live->reader : NULL);
	input_close(&live->input);
	recorder_finish(&live->recorder);
	chunks_free(&live->waiting);
	intake_worker_free(&live->worker);
	close_fd(&live->wakeup);
	free(live);
}
