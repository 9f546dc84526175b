#include "record/counters/gates.h"

#include "record/counters/notes.h"
#include "record/filter/cgroups.h"

/* The counts that a group reads would include those of other processes. */
static bool has_only_timers(const struct setup *setup, const struct setup_group *group)
{
	for (size_t i = group->first; i < group->first + group->count; i++)
		if (!stream_is_timer(&setup->streams.at[i]) ||
		    setup->streams.at[i].attr.sample_type & PERF_SAMPLE_READ)
			return false;
	return true;
}

static void widen_timers(const struct sampling_scope *scope, struct setup *setup)
{
	vector_each(group, &setup->groups) {
		if (!has_only_timers(setup, group))
			continue;
		if (!setup->tree && !setup->why_no_tree)
			setup->why_no_tree = gate_for_tree(scope->pids.at[0], &setup->tree);
		group->on_whole_cpus = setup->tree;
		for (size_t i = group->first; setup->tree && i < group->first + group->count; i++) {
			struct perf_event_attr *attr = &setup->streams.at[i].attr;

			attr->inherit = attr->enable_on_exec = 0;
			attr->exclude_idle = 1;
		}
	}
	if (!setup->tree && !setup->why_no_tree)
		setup->why_no_tree =
			error_new("the timer is in a group with other events, or with :S");
}

/* A timer's data address is worked out in prec, as are waits and the periods of a group's counts.
 */
static bool kernel_can_judge(const struct stream *stream, const struct filter_program *program)
{
	return stream->routing != ROUTE_WAITS && stream->attr.type != PERF_TYPE_TRACEPOINT &&
	       !(stream->attr.sample_type & PERF_SAMPLE_READ) &&
	       !(stream_is_timer(stream) && filter_tests_term(program, TERM_ADDRESS));
}

static void load_filter(struct setup *setup, const struct setup_group *group,
			struct stream_filter *filter)
{
	AUTO(error_destroy_at)
	struct error *error = gate_for_filter(
		filter->program, group->on_whole_cpus ? setup->tree : NULL, &filter->gate);

	if (error)
		notes_add(&setup->notes, "filtering in prec, and not in the kernel: %s",
			  error->message);
}

static void leave_to_prec(struct stream *stream, const struct filter_program *program)
{
	stream->is_filtered = true;
	stream->is_filtered_by_period = filter_tests_term(program, TERM_PERIOD);
	if (filter_tests_term(program, TERM_CGROUP) && cgroups_are_sampled())
		stream->attr.sample_type |= PERF_SAMPLE_CGROUP;
}

void gates_load(const struct attribute_inputs *inputs, struct setup *setup)
{
	bool may_load = inputs->machine->kernel->has_bpf && !inputs->request->without_bpf &&
			!inputs->machine->is_traced;

	if (may_load && inputs->scope->waits_for_exec && !inputs->scope->without_children)
		widen_timers(inputs->scope, setup);
	vector_each(group, &setup->groups) {
		for (size_t i = group->first; i < group->first + group->count; i++) {
			struct stream_filter *filter = &setup->filters.at[i];

			if (!filter->program)
				continue;
			if (may_load && kernel_can_judge(&setup->streams.at[i], filter->program))
				load_filter(setup, group, filter);
			if (!filter->gate)
				leave_to_prec(&setup->streams.at[i], filter->program);
		}
	}
}
