#include "record/session.h"

#include <signal.h>

#include "common/base/clock.h"
#include "record/capture/losses.h"
#include "record/capture/running_tasks.h"
#include "record/counters/filters.h"
#include "record/counters/tracing.h"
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

/* To do without is no failure, unless the user named the file. */
static struct error *find_kernel_code(struct session *session, size_t lane,
				      struct property *outcome)
{
	const struct record_options *options = session->options;
	struct live_kernel *kernel = &session->kernels[lane];

	kernel->root = real_kernel.root;
	AUTO(error_destroy_at)
	struct error *lack = options->no_kernel_code
				     ? error_new("prec had --no-kernel-code")
				     : live_kernel_find_code(kernel, options->vmlinux);

	if (lack)
		*outcome = (struct property){ PROPERTY_NO_KERNEL_CODE,
					      arena_strndup(&session->strings, lack->message,
							    strcspn(lack->message, "\n")) };
	else
		*outcome = (struct property){ PROPERTY_KERNEL_CODE, kernel->code_path };
	return options->vmlinux ? TAKE(lack) : NULL;
}

static struct error *open_counters(struct session *session)
{
	const struct record_options *options = session->options;
	struct sampling_request request = options->request;
	struct sampling_scope scope = options->scope;
	uint32_t pid = session->command.pid;

	if (session->follows_command) {
		scope.pids = (u32_vector){ &pid, 1, 1 };
		scope.waits_for_exec = true;
		scope.delayed = options->delay_ms;
	}
	request.data_addresses |= filters_test(&request, TERM_ADDRESS);
	request.has_kernel_code = session->kernels->code_path;
	request.is_traced = session->tracer.link;
	/* Only the kernel could walk frame pointers, and unwinding gives no less. */
	if (request.is_traced && request.call_graph)
		request.call_graph = CALL_GRAPH_UNWIND;
	TRY(counters_open(&real_kernel, &request, &scope, &session->counters));
	vector_each(event, &session->counters->events)
		event->flags |= options->request.call_graph ? EVENT_HAS_STACKS : 0;
	if (!request.is_traced)
		return rings_map(&session->rings, session->counters, options->ring_pages);
	tracer_take_streams(&session->tracer, &session->counters->streams);
	return NULL;
}

static struct error *prepare_command(struct session *session)
{
	const struct record_options *options = session->options;
	struct tracer *tracer = &session->tracer;
	bool traces;

	session->follows_command = record_options_follow_command(options);
	TRY(tracing_choose(&real_kernel, options->sampler, session->follows_command, &traces));
	if (traces) {
		TRY(tracer_create(tracer, options->ring_pages, options->request.call_graph));
		rings_adopt(&session->rings, tracer->ring, tracer->ring_pages);
		vector_push(&session->properties, { PROPERTY_SAMPLER, "ptrace" });
	}
	if (!options->command)
		return NULL;
	return command_prepare(&session->command, options->command,
			       output_is_stdout(options->output), traces ? &tracer->keeper : NULL);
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

static struct error *make_pipeline(struct session *session)
{
	const struct record_options *options = session->options;
	size_t cpus = MAX(rings_count_sampled(&session->rings), 1);
	size_t lanes = MIN(options->threads ?: drain_lanes_needed(session->counters, cpus), cpus);

	if (lanes > 1)
		vector_push(&session->properties,
			    { "threads", arena_format(&session->strings, "%zu", lanes) });
	session->threads = (struct live_threads){ &options->scope, options->request.stack_bytes };
	session->pipeline = pipeline_create(&session->output);
	session->drain =
		(struct drain){ &session->rings, session->held, .pipeline = session->pipeline };
	for (size_t lane = 0; lane < lanes; lane++) {
		struct resolver_setup setup = {
			.events = &session->counters->events,
			.streams = &session->counters->streams,
			.properties = &session->properties,
			.binaries = live_binaries(session->held, &session->kernels[lane]),
			.filter = judge_as_filter(&session->judges[lane]),
			.threads = live_threads_probe(&session->threads),
		};

		session->judges[lane].counters = session->counters;
		if (lane)
			TRY(find_kernel_code(session, lane, &(struct property){ 0 }));
		TRY(pipeline_add_lane(session->pipeline, setup));
	}
	return NULL;
}

static struct error *prepare(struct session *session)
{
	const struct record_options *options = session->options;
	struct property kernel_code;

	TRY(prepare_command(session));
	output_claim(&session->output, options->output);
	TRY(find_kernel_code(session, 0, &kernel_code));
	TRY(open_counters(session));
	TRY(output_open(&session->output));
	TRY(wakeups_open(&session->wakeups));
	TRY(wakeups_watch(&session->wakeups, session->counters));
	properties_gather(options, &session->strings, &session->properties);
	vector_push(&session->properties, kernel_code);
	session->held = held_files_create(&session->counters->streams);
	session->pace = (struct pace){ .wait_ms = SHORTEST_WAIT_MS,
				       .is_always_prompt = options->request.off_cpu ||
							   options->request.filters.count ||
							   options->live };
	return make_pipeline(session);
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

static struct error *start_sampling(struct session *session)
{
	TRY(counters_start_sampling(session->counters));
	tracer_set_sampling(&session->tracer, true);
	/* A command that is still held has yet to wait for anything of its own. */
	if (session->options->request.off_cpu &&
	    !(session->follows_command && session->command.held))
		session->news.waits_start = now_ns();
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
	if (options->verbose)
		status_describe(session->counters, session->rings.pages);
	if (!options->delay_ms)
		TRY(start_sampling(session));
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
	if (session->wakeups.stop_signal)
		return true;
	return session->command.pid ? !session->command.running : !session->wakeups.live_targets;
}

static struct error *run(struct session *session)
{
	uint64_t sampling_due =
		session->options->delay_ms ? now_ns() + session->options->delay_ms * NS_PER_MS : 0;

	while (!is_over(session)) {
		struct pipeline_progress progress = pipeline_progress(session->pipeline);
		uint64_t now = now_ns();

		if (progress.failed)
			break;
		if (sampling_due && now >= sampling_due) {
			TRY(start_sampling(session));
			sampling_due = 0;
		}
		status_update(&session->status, &progress);
		wakeups_wait(&session->wakeups,
			     sampling_due ? MIN(session->pace.wait_ms,
						howmany(sampling_due - now, NS_PER_MS))
					  : session->pace.wait_ms);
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

/* For PROPERTY_SCOPE. NULL if the samples are of a command, and of all of it. */
static const char *scope_of(const struct session *session)
{
	const struct record_options *options = session->options;

	if (!session->follows_command)
		return SCOPE_TIME_SPAN;
	return options->delay_ms || options->request.filters.count ? SCOPE_PART : NULL;
}

/* The CPU time that the first timer's samples should add up to; 0 if there is no telling. */
static uint64_t command_time(const struct session *session)
{
	const struct stream *timer = streams_first_timer(&session->counters->streams);

	if (!timer || scope_of(session))
		return 0;
	return (timer->attr.exclude_user ? 0 : session->command.usage.user_time) +
	       (timer->attr.exclude_kernel ? 0 : session->command.usage.kernel_time);
}

static bool has_moved(struct session *session, struct pipeline_progress *last)
{
	struct pipeline_progress before = *last;

	*last = pipeline_progress(session->pipeline);
	return last->bytes_waiting != before.bytes_waiting ||
	       last->bytes_written != before.bytes_written;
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

static struct error *finish(struct session *session)
{
	AUTO(string_vector_free) string_vector omissions = { 0 };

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
	if (scope_of(session))
		vector_push(&session->news.last_properties, { PROPERTY_SCOPE, scope_of(session) });
	end_round(session, true);
	status_erase(&session->status);
	struct error *error = finish_pipeline(session);

	error = error ?: output_close(&session->output);
	if (error)
		return error_hint(error,
				  "the recording ends here; prep can report what was written");
	struct pipeline_progress progress = pipeline_progress(session->pipeline);

	tracer_note_omissions(&session->tracer, &omissions);
	vector_each(note, &omissions)
		status_note(&session->status, *note);
	if (!omissions.count)
		status_note_coverage(&session->status, session->counters, &progress.counts,
				     session->news.command_time);
	status_note_guesses(&session->status, guessed_threads(session));
	status_note_usage(&session->status, session->options, &session->command);
	status_summarise(&session->status, session->counters, &progress,
			 session->rings.came_near_full, session->output.name);
	return NULL;
}

struct error *session_record(struct session *session)
{
	session->failure_status = STATUS_PREC_FAILED;
	TRY(prepare(session));
	TRY(start(session));
	TRY(run(session));
	return finish(session);
}

int session_wait_for_command(struct session *session)
{
	struct command *command = &session->command;

	tracer_stop(&session->tracer);
	command_free(command);
	for (command_poll(command); command->running; command_poll(command)) {
		wakeups_wait(&session->wakeups, -1);
		int again = session->was_told_to_stop ? session->wakeups.stop_signal : 0;

		pass_signal_on(session);
		if (again)
			return STATUS_SIGNALLED + again;
	}
	return command->status;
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
	wakeups_close(&session->wakeups);
	output_free(&session->output);
	tracer_free(&session->tracer);
	rings_free(&session->rings);
	counters_destroy(session->counters);
	vector_free(&session->properties);
	vector_free(&session->news.last_properties);
	arena_free(&session->strings);
}
