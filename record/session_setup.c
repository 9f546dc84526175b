/* Opens all that a session needs, up to the point where the command could be released. */
#include "record/counters/filters.h"
#include "record/counters/tracing.h"
#include "record/properties.h"
#include "record/session.h"
#include "record/skid/recorded_skid.h"

/* To do without is no failure, unless the user named the file. */
static struct error *find_kernel_code(struct session *session, size_t lane,
				      struct property *outcome)
{
	const struct record_options *options = session->options;
	struct live_kernel *kernel = &session->kernels[lane];

	kernel->root = real_kernel.root;
	kernel->arch = arch_of_host();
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
		scope.delayed = options->delay_ms || options->starts_paused;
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

static struct error *make_pipeline(struct session *session)
{
	const struct record_options *options = session->options;
	size_t cpus = MAX(rings_count_sampled(&session->rings), 1);
	size_t lanes = MIN(options->threads ?: drain_lanes_needed(session->counters, cpus), cpus);

	if (lanes > 1)
		vector_push(&session->properties,
			    { "threads", arena_format(&session->strings, "%zu", lanes) });
	session->threads = (struct live_threads){
		&options->scope,
		options->request.call_graph ? options->request.stack_bytes ?: LARGEST_STACK_COPY : 0
	};
	session->pipeline = pipeline_create(
		&session->output, file_limits_init(&session->limits, options, &session->output));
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
			.stack_ends = &session->rings.stack_ends,
		};

		session->judges[lane].counters = session->counters;
		if (lane)
			TRY(find_kernel_code(session, lane, &(struct property){ 0 }));
		TRY(pipeline_add_lane(session->pipeline, setup));
	}
	return NULL;
}

struct error *session_prepare(struct session *session)
{
	const struct record_options *options = session->options;
	struct property kernel_code;

	if (options->control)
		TRY(error_context(control_open(&session->control, options->control), "--control"));
	TRY(prepare_command(session));
	output_claim(&session->output, options->output);
	TRY(find_kernel_code(session, 0, &kernel_code));
	TRY(open_counters(session));
	recorded_skid_settle(session->counters, &session->strings, &session->properties);
	TRY(output_open(&session->output));
	if (options->switching.is_on && !session->output.path)
		return error_new("--switch-output needs a file, and %s is none",
				 session->output.name);
	TRY(wakeups_open(&session->wakeups, options->switching.is_on));
	TRY(wakeups_watch_orders(&session->wakeups,
				 options->control ? session->control.orders : -1));
	TRY(wakeups_watch(&session->wakeups, session->counters));
	properties_gather(options, &session->strings, &session->properties);
	vector_push(&session->properties, kernel_code);
	session->held = held_files_create(&session->counters->streams);
	session->pace = (struct pace){ .wait_ms = SHORTEST_WAIT_MS,
				       .is_always_prompt = options->request.off_cpu ||
							   options->request.filters.count ||
							   options->live || options->max_size ||
							   options->switching.is_on };
	return make_pipeline(session);
}
