#include "record/counters/setup.h"

#include <errno.h>

#include "common/base/files.h"
#include "common/base/numbers.h"
#include "common/model/event_names.h"
#include "record/counters/filters.h"
#include "record/counters/notes.h"
#include "record/counters/pmu_probe.h"
#include "record/counters/refusal.h"
#include "record/counters/tracing.h"
#include "record/events/memory_sources.h"

/* Where a trial fails. */
struct failure {
	int number; /* the errno, or 0 if it didn't */
	size_t member;
};

static struct error *check_cpus(const struct machine *machine, const u32_vector *cpus)
{
	vector_each(cpu, cpus) {
		if (number_set_has(&machine->online_cpus, *cpu))
			continue;
		AUTO_FREE char *switch_path =
			must_format("/sys/devices/system/cpu/cpu%u/online", *cpu);
		AUTO_FREE char *state = file_read_text("%s%s", machine->kernel->root, switch_path);

		if (state)
			return error_new("cannot record CPU %u: it is offline\n"
					 "leave it out of -C, or bring it up: echo 1 | sudo tee %s",
					 *cpu, switch_path);
		return error_new("cannot record CPU %u: there is no such CPU\n"
				 "the highest one online is %u",
				 *cpu, vector_last(&machine->online_cpus));
	}
	return NULL;
}

static pid_t trial_thread(const struct sampling_scope *scope)
{
	return scope->pids.count || scope->tids.count ? THIS_THREAD : ALL_THREADS;
}

static struct failure try_group(const struct attribute_inputs *inputs, const struct setup *setup,
				const struct setup_group *group)
{
	const struct kernel *kernel = inputs->machine->kernel;
	AUTO_VECTOR VECTOR(int) fds = { 0 };
	struct failure failure = { 0 };

	while (fds.count < group->count) {
		struct perf_event_attr attr = setup->streams.at[group->first + fds.count].attr;
		int fd = kernel->open(kernel->context, &attr, trial_thread(inputs->scope),
				      group->cpus.at[0], fds.count ? fds.at[0] : -1);

		if (fd < 0) {
			failure = (struct failure){ .number = errno, .member = fds.count };
			break;
		}
		vector_push(&fds, fd);
	}
	/* The leader goes last, as its members would start to run without it. */
	while (fds.count)
		kernel->close(kernel->context, fds.at[--fds.count]);
	return failure;
}

static struct error *check_group(const struct attribute_inputs *inputs, const struct setup *setup,
				 const struct setup_group *group)
{
	if (inputs->machine->is_traced) {
		for (size_t i = group->first; i < group->first + group->count; i++)
			TRY(tracing_check_stream(inputs->machine, &setup->streams, i,
						 setup->labels.at[i]));
		return NULL;
	}
	struct failure failure = try_group(inputs, setup, group);
	struct refusal refusal = {
		.number = failure.number,
		.label = setup->labels.at[group->first + failure.member],
		.stream = &setup->streams.at[group->first + failure.member],
		.tid = trial_thread(inputs->scope),
		.cpu = group->cpus.at[0],
		.follows_leader = failure.member > 0,
	};

	return failure.number ? refusal_explain(inputs->machine, &refusal) : NULL;
}

/* One level at a time for all members, so that none takes a counter that another can't spare. */
static void raise_precision(const struct attribute_inputs *inputs, struct setup *setup,
			    const struct planned_group *planned, const struct setup_group *group)
{
	for (unsigned level = 1; level <= 3; level++) {
		for (size_t i = 0; i < group->count; i++) {
			const struct planned_stream *member = &planned->streams.at[i];
			struct stream *stream = &setup->streams.at[group->first + i];
			struct stream before = *stream;

			if (level <= member->least_precise || level > member->most_precise)
				continue;
			*stream = attributes_for_stream(inputs, planned, member, level);
			if (try_group(inputs, setup, group).number)
				*stream = before;
		}
	}
}

static void add_stream(struct setup *setup, struct stream stream, const char *label)
{
	vector_push(&setup->streams, stream);
	vector_push(&setup->labels, arena_strdup(&setup->names, label));
	vector_push(&setup->filters, { 0 });
	vector_last(&setup->groups).count++;
}

/* For the last group. The kernel doesn't count what a tracepoint's filter drops, so a twin does. */
static struct error *add_filters(const struct attribute_inputs *inputs, struct setup *setup)
{
	for (size_t i = vector_last(&setup->groups).first; i < setup->streams.count; i++) {
		TRY(filters_settle(inputs, &setup->events, &setup->streams.at[i],
				   setup->labels.at[i], &setup->filters.at[i]));
		if (!setup->filters.at[i].for_tracepoint)
			continue;
		setup->filters.at[i].unfiltered = setup->streams.count;
		add_stream(setup, attributes_for_counting(&setup->streams.at[i]),
			   setup->labels.at[i]);
	}
	return NULL;
}

/* Starts a group on those of `cpus` that `pmu` covers. NULL if there are none. */
static struct setup_group *start_group(struct setup *setup, const u32_vector *cpus,
				       const struct pmu *pmu)
{
	struct setup_group group = { .first = setup->streams.count };

	vector_each(cpu, cpus)
		if (!pmu || number_set_has(&pmu->cpus, *cpu))
			vector_push(&group.cpus, *cpu);
	return group.cpus.count ? vector_push(&setup->groups, group) : NULL;
}

static void describe_events(const struct attribute_inputs *inputs, struct setup *setup,
			    const struct planned_stream *planned, const struct stream *stream)
{
	struct rate rate = { 0 };

	if (planned->samples)
		rate = attributes_granted_rate(inputs, planned, stream->is_ibs);
	vector_each(event, &setup->events) {
		if (!stream_feeds(stream, event - setup->events.at))
			continue;
		event->flags = (stream->attr.exclude_user ? EVENT_NO_USER : 0) |
			       (stream->attr.exclude_kernel ? EVENT_NO_KERNEL : 0);
		event->frequency = rate.frequency;
		event->period = rate.period;
	}
}

static struct error *add_group(const struct attribute_inputs *inputs, struct setup *setup,
			       const struct planned_group *planned)
{
	const u32_vector *cpus =
		inputs->scope->cpus.count ? &inputs->scope->cpus : &inputs->machine->online_cpus;
	const struct setup_group *group = start_group(setup, cpus, planned->pmu);

	if (!group)
		return NULL;
	vector_each(member, &planned->streams)
		add_stream(setup,
			   attributes_for_stream(inputs, planned, member, member->least_precise),
			   member->label);
	TRY(check_group(inputs, setup, group));
	raise_precision(inputs, setup, planned, group);
	for (size_t i = 0; i < group->count; i++) {
		const struct stream *stream = &setup->streams.at[group->first + i];

		describe_events(inputs, setup, &planned->streams.at[i], stream);
		notes_compare(&setup->notes, inputs, &planned->streams.at[i], stream);
	}
	return add_filters(inputs, setup);
}

static struct error *add_waits(const struct attribute_inputs *inputs, struct setup *setup)
{
	static const char *const names[] = { "off-cpu", "preempted" };
	const struct setup_group *group = start_group(setup, &inputs->machine->online_cpus, NULL);

	add_stream(setup, attributes_for_waits(inputs, setup->events.count), "context switches");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		vector_each(event, &setup->events)
			if (!strcmp(event->name, names[i]))
				return error_new("--off-cpu needs the name %s for its own event",
						 names[i]);
		vector_push(&setup->events,
			    { names[i], .source = SOURCE_SOFTWARE, .flags = EVENT_IS_WAITING });
	}
	if (!inputs->machine->samples_kernel)
		notes_add(
			&setup->notes,
			"without kernel samples, short waits will have no place; see prec --check");
	TRY(check_group(inputs, setup, group));
	return add_filters(inputs, setup);
}

/* A mapping is reported on the CPU that made it, so every CPU is tracked, whichever are sampled. */
static struct error *add_tracking(const struct attribute_inputs *inputs, struct setup *setup,
				  const struct plan *plan)
{
	const struct setup_group *group = start_group(setup, &inputs->machine->online_cpus, NULL);
	bool data_mappings = false;

	if (!group)
		return error_new("cannot record: no CPU is online");
	vector_each(planned, &plan->groups)
		vector_each(member, &planned->streams)
			data_mappings |= attributes_give_addresses(inputs, member);
	add_stream(setup, attributes_for_tracking(inputs, data_mappings), "forks and mappings");
	return check_group(inputs, setup, group);
}

static struct error *check_fed(const struct setup *setup, uint32_t event)
{
	vector_each(stream, &setup->streams)
		if (stream_feeds(stream, event))
			return NULL;
	return error_new(
		"cannot record %s: its PMU, or its group's, covers none of the CPUs to record\n"
		"choose other CPUs with -C, or another PMU",
		setup->events.at[event].name);
}

/* Precise and plain samples come by different ways, so one stream of each is tried. */
static void find_silent_stream(const struct machine *machine, struct setup *setup)
{
	bool tried[2] = { false, false };

	vector_each(stream, &setup->streams) {
		bool is_precise = stream_is_precise(stream);

		if (stream->routing == ROUTE_NOWHERE || !stream_is_hardware(stream) ||
		    tried[is_precise])
			continue;
		tried[is_precise] = true;
		if (pmu_probe_is_silent(machine, stream)) {
			setup->silent = setup->labels.at[stream - setup->streams.at];
			return;
		}
	}
}

static struct error *settle_with(const struct attribute_inputs *inputs,
				 const struct typed_events *typed, enum event_source memory_source,
				 struct setup *setup)
{
	const struct machine *machine = inputs->machine;
	AUTO(plan_free) struct plan plan = { 0 };

	TRY(plan_make(machine->kernel->root, &machine->pmus, typed, memory_source, &plan));
	if (machine->refusal)
		return error_context(refusal_of_everything(machine), "cannot record");
	vector_each(event, &plan.events)
		vector_push(&setup->events, *event)->name =
			arena_strdup(&setup->names, event->name);
	TRY(add_tracking(inputs, setup, &plan));
	vector_each(planned, &plan.groups)
		TRY(add_group(inputs, setup, planned));
	for (uint32_t event = 0; event < setup->events.count; event++)
		TRY(check_fed(setup, event));
	if (inputs->request->off_cpu)
		TRY(add_waits(inputs, setup));
	vector_each(event, &typed->events)
		if (memory_role_of(event) != ROLE_PLAIN && event->terms.count &&
		    memory_source != SOURCE_PEBS)
			notes_add(&setup->notes, "ldlat has no effect on the %s source",
				  event_source_name(memory_source));
	find_silent_stream(machine, setup);
	return NULL;
}

static bool has_plain_memory_event(const struct typed_events *typed)
{
	vector_each(event, &typed->events)
		if (memory_role_of(event) != ROLE_PLAIN)
			return true;
	return false;
}

/* Why a hardware source that has opened would give no memory samples; or NULL. */
static const char *fault_of_source(const struct machine *machine, const struct setup *setup)
{
	vector_each(stream, &setup->streams) {
		if (!(stream->attr.sample_type & PERF_SAMPLE_DATA_SRC))
			continue;
		if (setup->silent && pmu_probe_is_silent(machine, stream))
			return "opens but never interrupts";
		if (stream->is_ibs && !pmu_probe_has_data_source(machine, stream))
			return "can't tell loads from stores before Linux 6.1";
	}
	return NULL;
}

static struct error *settle_best(const struct attribute_inputs *inputs,
				 const struct typed_events *typed, struct setup *setup)
{
	enum event_source source = memory_best_source(&inputs->machine->pmus);
	AUTO(error_destroy_at) struct error *error = settle_with(inputs, typed, source, setup);

	/* Only the kernel's refusals have an errno. Other errors are the user's to put right. */
	if ((error && !error->number) || source == SOURCE_TIMER || !has_plain_memory_event(typed))
		return TAKE(error);
	AUTO_FREE char *refused =
		error ? must_format("won't open: %.*s", (int)strcspn(error->message, "\n"),
				    error->message)
		      : NULL;
	const char *fault = refused ?: fault_of_source(inputs->machine, setup);

	if (!fault)
		return NULL;
	setup_free(setup);
	TRY(settle_with(inputs, typed, SOURCE_TIMER, setup));
	notes_add(&setup->notes, "using the timer for memory samples, as %s %s",
		  event_source_name(source), fault);
	return NULL;
}

/* The user's choice never gives way. */
static struct error *settle_chosen(const struct attribute_inputs *inputs,
				   const struct typed_events *typed, struct setup *setup)
{
	enum event_source source = inputs->request->memory_source;

	if (!has_plain_memory_event(typed))
		return error_new("--memory-source is for the events mem-loads and mem-stores\n"
				 "add -e '" MEM_EVENTS "', or leave it out");
	TRY(memory_check_source(&inputs->machine->pmus, source));
	TRY(settle_with(inputs, typed, source, setup));
	const char *fault = source == SOURCE_TIMER ? NULL : fault_of_source(inputs->machine, setup);

	return fault ? error_new("%s %s\nuse --memory-source timer", event_source_name(source),
				 fault)
		     : NULL;
}

static struct error *settle_lists(const struct attribute_inputs *inputs, char *const *lists,
				  size_t count, struct setup *setup)
{
	AUTO(typed_events_free) struct typed_events typed = { 0 };

	for (size_t i = 0; i < count; i++)
		TRY(syntax_parse(lists[i], &typed));
	vector_each(event, &typed.events) {
		if (inputs->request->only_user || inputs->request->only_kernel) {
			event->modifiers.user = inputs->request->only_user;
			event->modifiers.kernel = inputs->request->only_kernel;
		}
	}
	return (inputs->request->memory_source ? settle_chosen : settle_best)(inputs, &typed,
									      setup);
}

static bool is_precise_everywhere(const struct setup *setup)
{
	vector_each(stream, &setup->streams)
		if (stream->routing == ROUTE_TO_EVENT && !stream->attr.precise_ip)
			return false;
	return true;
}

/*
 * Cycles with unknown skid are worse than the timer, whose skid the resolver can undo. So are
 * precise ones with stacks: a function that has returned by the interrupt has lost its callers.
 */
static struct error *settle_default(const struct attribute_inputs *inputs, struct setup *setup)
{
	bool has_cycles =
		inputs->machine->pmus.cores && inputs->request->call_graph == CALL_GRAPH_NONE &&
		!error_discard(settle_lists(inputs, (char *[]){ "cycles:P" }, 1, setup)) &&
		is_precise_everywhere(setup);

	if (has_cycles && !setup->silent)
		return NULL;
	setup_free(setup);
	TRY(settle_lists(inputs, (char *[]){ "cpu-clock" }, 1, setup));
	if (has_cycles)
		notes_add(&setup->notes, "using cpu-clock, as the PMU opens but never interrupts");
	return NULL;
}

struct error *setup_settle(const struct machine *machine, const struct sampling_request *request,
			   const struct sampling_scope *scope, struct setup *setup)
{
	struct attribute_inputs inputs = { .machine = machine, .request = request, .scope = scope };

	TRY(check_cpus(machine, &scope->cpus));
	if (!request->event_lists.count)
		return settle_default(&inputs, setup);
	TRY(settle_lists(&inputs, request->event_lists.at, request->event_lists.count, setup));
	if (setup->silent) {
		AUTO(error_destroy_at) struct error *why = refusal_of_silent_pmu();

		notes_add(&setup->notes, "%s will get no samples: %s", setup->silent, why->message);
	}
	return NULL;
}

void setup_free(struct setup *setup)
{
	vector_each(group, &setup->groups)
		vector_free(&group->cpus);
	vector_free(&setup->groups);
	vector_free(&setup->labels);
	stream_filters_free(&setup->filters);
	gate_destroy(TAKE(setup->tree));
	error_destroy(TAKE(setup->why_no_tree));
	vector_free(&setup->streams);
	vector_free(&setup->events);
	string_vector_free(&setup->notes);
	setup->silent = NULL;
	arena_free(&setup->names);
}
