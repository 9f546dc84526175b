#include "record/session.h"

#include <signal.h>
#include <sys/resource.h>

#include "common/base/clock.h"
#include "record/capture/losses.h"
#include "record/capture/running_tasks.h"
#include "record/properties.h"

enum {
	LIVE_FLUSH_MS = 200,
	STUCK_AFTER_MS = 2000,
	LARGEST_ROUND = 1 << 20, /* for each lane */
	MOST_BYTES_WAITING = 512 << 20,
	PROCESSES_BETWEEN_DRAINS = 32,
};

static void end_round(struct session *session, bool is_last)
{
	if (pace_end_round(&session->pace, session->news.time) || is_last)
		session->news.dropped = counters_read_dropped(session->counters);
	drain_end_round(&session->drain, session->news);
}

static void drain(struct session *session)
{
	session->news.time = now_ns();
	bool saw_exec = drain_rings(&session->drain);

	if (pace_after_drain(&session->pace, session->news.time, saw_exec) ||
	    session->drain.bytes > LARGEST_ROUND * pipeline_lane_count(session->pipeline))
		end_round(session, false);
}

/* Tracking is on already, so nothing that changes during the scan is missed. */
static void describe_running_tasks(struct session *session)
{
	const struct sampling_scope *scope = &session->options->scope;
	bool with_data = session->counters->streams.at[0].attr.mmap_data;
	AUTO_VECTOR u32_vector ids = { 0 };

	vector_each(pid, &scope->pids)
		vector_push(&ids, *pid);
	vector_each(tid, &scope->tids)
		vector_push(&ids, *tid);
	if (!ids.count)
		running_tasks_list(&ids);
	for (size_t i = 0; i < ids.count; i++) {
		running_tasks_describe(session->pipeline, ids.at[i], with_data);
		if (i % PROCESSES_BETWEEN_DRAINS == PROCESSES_BETWEEN_DRAINS - 1)
			drain(session);
	}
}

static struct error *start_tracking(struct session *session)
{
	if (session->follows_command) {
		/* Samples can come from the exec itself, before the kernel reports the new name. */
		AUTO_FREE char *comm = must_strndup(basename(session->command.name), LONGEST_COMM);

		pipeline_add_thread(session->pipeline, session->command.pid, session->command.pid,
				    comm);
	} else {
		TRY(counters_start_tracking(session->counters));
		describe_running_tasks(session);
	}
	return pipeline_start(session->pipeline,
			      (session->options->live ? LIVE_FLUSH_MS : FLUSH_MS) * NS_PER_MS);
}

static struct error *set_sampling(struct session *session, bool samples)
{
	/* A command that is still held has yet to wait for anything of its own. */
	bool has_waits = session->options->request.off_cpu &&
			 !(session->follows_command && session->command.held);

	session->sampling_due = 0;
	if (session->is_sampling == samples)
		return NULL;
	session->is_sampling = samples;
	session->has_sampled |= samples;
	if (has_waits)
		*(samples ? &session->news.waits_start : &session->news.waits_end) = now_ns();
	if (samples)
		TRY(counters_start_sampling(session->counters));
	else
		counters_pause_sampling(session->counters);
	tracer_set_sampling(&session->tracer, samples);
	if (has_waits)
		end_round(session, false);
	return NULL;
}

/* Even a wrong or a late order is acknowledged, or its sender would wait for ever. */
static struct error *take_orders(struct session *session)
{
	enum control_order order;

	if (!session->wakeups.has_orders)
		return NULL;
	const event_vector *events = &session->counters->events;

	session->wakeups.has_orders = false;
	if (!control_read(&session->control))
		TRY(wakeups_watch_orders(&session->wakeups, -1));
	for (char *line; (line = control_next_line(&session->control));) {
		AUTO(error_destroy_at)
		struct error *mistake = error_context(
			control_parse(line, events->count == 1 ? events->at->name : NULL, &order),
			"--control");

		free(line);
		if (mistake)
			tell_user("prec", mistake->message);
		session->has_enough |= order == CONTROL_STOP;
		if (order != CONTROL_PING && !session->has_finished)
			TRY(set_sampling(session, order == CONTROL_ENABLE && !session->has_enough));
		control_acknowledge(&session->control);
	}
	return NULL;
}

static struct error *start(struct session *session)
{
	const struct record_options *options = session->options;

	TRY(start_tracking(session));
	status_init(&session->status, options->quiet || options->run.number > 1, options->command);
	/* The other end of the pipe may be drawing on the same terminal. */
	session->status.on_terminal &= !output_is_stdout(options->output);
	vector_each(note, &session->counters->notes)
		status_note(&session->status, *note);
	for (char **word = options->command; word && *word && !options->runs; word++)
		if (!strcmp(*word, "--versus"))
			status_note(&session->status,
				    "without --runs, --versus goes to the command");
	if (options->verbose)
		status_describe(session->counters, session->rings.pages);
	if (!options->delay_ms && !options->starts_paused)
		TRY(set_sampling(session, true));
	struct error *error = options->command ? command_release(&session->command) : NULL;

	if (error) {
		session->failure_status = session->command.status;
		return error;
	}
	AUTO(error_destroy_at) struct error *renaming = output_commit(&session->output);

	if (renaming)
		tell_user("prec", renaming->message);
	return NULL;
}

static bool is_over(struct session *session)
{
	command_poll(&session->command);
	if (session->wakeups.stop_signal || session->has_enough)
		return true;
	return session->command.pid ? !session->command.running : !session->wakeups.live_targets;
}

static void apply_limits(struct session *session, const struct pipeline_progress *progress)
{
	bool was_signalled = session->wakeups.has_switch_signal;

	session->wakeups.has_switch_signal = false;
	if (file_limits_apply(&session->limits, session->pipeline, progress, was_signalled))
		return;
	status_note(&session->status, "the recording has reached --max-size, and ends here");
	session->has_enough = true;
}

static uint64_t time_to_wait(const struct session *session)
{
	uint64_t due = session->sampling_due;

	return due ? MIN(session->pace.wait_ms, howmany(due - MIN(due, now_ns()), NS_PER_MS))
		   : session->pace.wait_ms;
}

/*
 * Copies of the stack can fill a ring within another thread's time slice. On Linux, a nice value is
 * the calling thread's alone. One that the user chose stands.
 */
static bool raise_priority(const struct session *session)
{
	return rings_have_stacks(&session->rings) && !getpriority(PRIO_PROCESS, 0) &&
	       !setpriority(PRIO_PROCESS, 0, PRIO_MIN);
}

static struct error *run(struct session *session)
{
	if (session->options->delay_ms)
		session->sampling_due = now_ns() + session->options->delay_ms * NS_PER_MS;
	while (!is_over(session)) {
		wakeups_wait(&session->wakeups, time_to_wait(session));
		struct pipeline_progress progress = pipeline_progress(session->pipeline);

		if (progress.failed)
			break;
		if (session->sampling_due && now_ns() >= session->sampling_due)
			TRY(set_sampling(session, true));
		TRY(take_orders(session));
		apply_limits(session, &progress);
		status_update(&session->status, &progress);
		/* Else the records stay in the rings, and the kernel counts what it has to drop. */
		if (progress.bytes_waiting < MOST_BYTES_WAITING)
			drain(session);
	}
	return NULL;
}

static void pass_signal_on(struct session *session)
{
	int number = session->wakeups.stop_signal;

	session->wakeups.stop_signal = 0;
	session->was_told_to_stop |= number != 0;
	if (!number || !session->command.running)
		return;
	/* A script's background job starts with SIGINT ignored, and the command has inherited that.
	 */
	if (signal_is_ignored(number))
		kill(session->command.pid, SIGTERM);
	else if (!session->wakeups.from_terminal)
		kill(session->command.pid, number);
}

/* The CPU time that the first timer's samples should add up to; 0 if there is no telling. */
static uint64_t command_time(const struct session *session)
{
	const struct stream *timer = streams_first_timer(&session->counters->streams);

	if (!timer || record_options_scope(session->options) || session->has_enough)
		return 0;
	return (timer->attr.exclude_user ? 0 : session->command.usage.user_time) +
	       (timer->attr.exclude_kernel ? 0 : session->command.usage.kernel_time);
}

static bool has_moved(struct session *session, struct pipeline_progress *last)
{
	struct pipeline_progress before = *last;

	*last = pipeline_progress(session->pipeline);
	return last->bytes_waiting != before.bytes_waiting ||
	       last->written.bytes != before.written.bytes;
}

/* A thread that is stuck in a write can't be ended, and so the only way out is to exit. */
static struct error *finish_pipeline(struct session *session)
{
	struct pipeline_progress last = { 0 };

	while (!pipeline_ends_within(session->pipeline, STUCK_AFTER_MS * NS_PER_MS)) {
		if (!has_moved(session, &last) && wakeups_stop_is_pending()) {
			tell_user("prec",
				  "the output takes no more, so the recording is unfinished");
			wakeups_wait(&session->wakeups, 0);
			pass_signal_on(session);
			_exit(STATUS_PREC_FAILED);
		}
	}
	return pipeline_finish(session->pipeline);
}

static uint64_t guessed_threads(const struct session *session)
{
	uint64_t count = 0;

	for (size_t lane = 0; lane < MOST_LANES; lane++)
		count += session->judges[lane].guessed_threads;
	return count;
}

static void summarise(struct session *session)
{
	struct pipeline_progress progress = pipeline_progress(session->pipeline);
	AUTO(string_vector_free) string_vector omissions = { 0 };
	AUTO_FREE char *output = file_limits_title(&session->limits);

	tracer_note_omissions(&session->tracer, &omissions);
	vector_each(note, &omissions)
		status_note(&session->status, *note);
	if (!omissions.count)
		status_note_coverage(&session->status, session->counters, &progress.counts,
				     session->news.command_time);
	if (!session->has_sampled && session->options->starts_paused)
		status_note(&session->status,
			    "--control never said enable, so nothing was sampled");
	status_note_guesses(&session->status, guessed_threads(session));
	status_note_usage(&session->status, session->options, &session->command);
	status_summarise(&session->status, session->counters, &progress,
			 session->rings.came_near_full, output);
}

static struct error *finish(struct session *session)
{
	counters_stop(session->counters);
	tracer_stop(&session->tracer);
	pass_signal_on(session);
	drain(session);
	pipeline_set_missed(session->pipeline,
			    losses_settle(session->counters, &session->rings, &session->news));
	session->news.lost += tracer_lost(&session->tracer);
	session->rings.came_near_full |= tracer_lost(&session->tracer) > 0;
	session->news.command_time = command_time(session);
	properties_of_ending(&session->command, &session->strings, &session->news.last_properties);
	/* A command that was cut off may have no other sign of that. */
	if (session->has_enough && !record_options_scope(session->options))
		vector_push(&session->news.last_properties, { PROPERTY_SCOPE, SCOPE_PART });
	end_round(session, true);
	status_erase(&session->status);
	struct error *error = finish_pipeline(session);

	error = error ?: file_limits_close(&session->limits);
	if (error)
		return error_hint(error,
				  "the recording ends here; prep can report what was written");
	summarise(session);
	return NULL;
}

struct error *session_record(struct session *session)
{
	session->failure_status = STATUS_PREC_FAILED;
	TRY(session_prepare(session));
	TRY(start(session));
	bool was_raised = raise_priority(session);
	struct error *error = run(session);

	/* The next command of --runs must not inherit it. */
	if (was_raised)
		setpriority(PRIO_PROCESS, 0, 0);
	return error ?: finish(session);
}

int session_wait_for_command(struct session *session)
{
	struct command *command = &session->command;

	/* One that only sets the duration has no more to do. */
	bool dismisses = session->has_enough && !session->follows_command && command->running;

	session->has_finished = true;
	tracer_stop(&session->tracer);
	command_free(command);
	if (dismisses)
		kill(command->pid, SIGTERM);
	for (command_poll(command); command->running; command_poll(command)) {
		wakeups_wait(&session->wakeups, -1);
		if (session->was_told_to_stop && session->wakeups.is_relayed)
			session->wakeups.stop_signal = 0;
		int again = session->was_told_to_stop ? session->wakeups.stop_signal : 0;

		error_discard(take_orders(session));
		pass_signal_on(session);
		if (again)
			return STATUS_SIGNALLED + again;
	}
	return dismisses && command->status == STATUS_SIGNALLED + SIGTERM ? 0 : command->status;
}

void session_free(struct session *session)
{
	command_free(&session->command);
	pipeline_destroy(session->pipeline);
	held_files_destroy(session->held);
	for (size_t lane = 0; lane < MOST_LANES; lane++) {
		live_kernel_free(&session->kernels[lane]);
		judge_free(&session->judges[lane]);
	}
	drain_free(&session->drain);
	control_close(&session->control);
	file_limits_free(&session->limits);
	wakeups_close(&session->wakeups);
	output_free(&session->output);
	tracer_free(&session->tracer);
	rings_free(&session->rings);
	counters_destroy(session->counters);
	vector_free(&session->properties);
	vector_free(&session->news.last_properties);
	arena_free(&session->strings);
}
