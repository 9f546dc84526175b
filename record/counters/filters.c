#include "record/counters/filters.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "common/base/buffer.h"
#include "record/events/tracepoints.h"
#include "record/filter/expression.h"

void stream_filters_free(stream_filter_vector *filters)
{
	vector_each(filter, filters) {
		free(filter->for_tracepoint);
		free(filter->program);
		gate_destroy(filter->gate);
	}
	vector_free(filters);
}

bool filters_test(const struct sampling_request *request, enum filter_term term)
{
	vector_each(typed, &request->filters) {
		struct filter_program program = { 0 };

		if (!error_discard(expression_add(typed->text, &program)) &&
		    filter_tests_term(&program, term))
			return true;
	}
	return false;
}

/* As in perf, a filter belongs to the -e before it. `event` may be NO_ID. */
static bool is_for_event(const struct sampling_request *request, const struct typed_filter *filter,
			 const event_vector *events, uint32_t event)
{
	AUTO(typed_events_free) struct typed_events listed = { 0 };

	if (!filter->lists_before || event == NO_ID)
		return !filter->lists_before;
	error_discard(syntax_parse(request->event_lists.at[filter->lists_before - 1], &listed));
	vector_each(typed, &listed.events)
		if (!strcmp(events->at[event].name, typed->label))
			return true;
	return false;
}

/* --off-cpu shares a filter that is about threads. */
static bool applies(const struct sampling_request *request, const struct typed_filter *typed,
		    const event_vector *events, const struct stream *stream)
{
	if (typed->lists_before && stream->routing == ROUTE_WAITS)
		return request->event_lists.count == 1 &&
		       !error_discard(expression_add(typed->text, &(struct filter_program){ 0 }));
	return is_for_event(request, typed, events, stream->event) ||
	       is_for_event(request, typed, events, stream->load_event) ||
	       is_for_event(request, typed, events, stream->store_event);
}

static bool has_filter(const struct sampling_request *request, const char *text,
		       const event_vector *events, uint32_t event)
{
	vector_each(typed, &request->filters)
		if (!strcmp(typed->text, text) && is_for_event(request, typed, events, event))
			return true;
	return false;
}

static struct error *check_sharing(const struct sampling_request *request, const char *text,
				   const event_vector *events, const struct stream *stream)
{
	if (stream->load_event == NO_ID || stream->store_event == NO_ID ||
	    has_filter(request, text, events, stream->load_event) ==
		    has_filter(request, text, events, stream->store_event))
		return NULL;
	return error_new(
		"%s and %s can't have different filters here: they come from one stream of samples\n"
		"list both in one -e, before the --filter",
		events->at[stream->load_event].name, events->at[stream->store_event].name);
}

/* The kernel's == goes letter for letter, where prec's takes a final * and cuts a long name. */
static bool has_loose_name(const char *text, bool counts_long_ones)
{
	struct filter_program program = { 0 };

	if (strchr(text, '~') || error_discard(expression_add(text, &program)))
		return false;
	for (const struct filter_test *test = program.tests; test < program.tests + program.count;
	     test++) {
		size_t length = strnlen((const char *)test->comm.bytes, LONGEST_COMM);
		bool has_star = !((const char *)test->comm.mask)[length];

		if (test->term == TERM_COMM &&
		    (has_star || (counts_long_ones && length == LONGEST_COMM)))
			return true;
	}
	return false;
}

/* Such a field may name another thread than the one that runs, as in sched_wakeup. */
static bool has_comm_field(const struct machine *machine, const struct stream *stream)
{
	AUTO(string_vector_free) string_vector fields = { 0 };
	size_t count = 0;

	tracepoints_list_fields(machine->kernel->root, stream->attr.config, &fields);
	vector_each(field, &fields)
		count += !strcmp(*field, "comm");
	/* One is the running thread's, which every tracepoint has. */
	return count > 1;
}

static bool kernel_accepts(const struct machine *machine, const struct stream *stream,
			   const char *text)
{
	const struct kernel *kernel = machine->kernel;
	struct perf_event_attr attr = stream->attr;

	attr.disabled = 1;
	int fd = kernel->open(kernel->context, &attr, THIS_THREAD, ANY_CPU, -1);

	if (fd < 0)
		return false;
	bool accepts =
		!kernel->ioctl(kernel->context, fd, PERF_EVENT_IOC_SET_FILTER, (uintptr_t)text);

	kernel->close(kernel->context, fd);
	return accepts;
}

static struct error *explain_refusal(const struct machine *machine, const struct stream *stream,
				     const char *text)
{
	AUTO(string_vector_free) string_vector fields = { 0 };

	tracepoints_list_fields(machine->kernel->root, stream->attr.config, &fields);
	return expression_check_fields(text, &fields)
		       ?: error_new(
				  "the kernel refuses %s\nnumbers take == != < <= > >= &, and text takes == != ~",
				  text);
}

/* What the kernel's own filter doesn't know, such as `user`, may still be one of prec's terms. */
static struct error *add_filter(const struct machine *machine, const struct stream *stream,
				const char *text, struct stream_filter *filter)
{
	bool is_tracepoint = stream->attr.type == PERF_TYPE_TRACEPOINT;
	bool is_for_kernel = is_tracepoint && kernel_accepts(machine, stream, text);

	if (is_for_kernel && has_loose_name(text, true))
		is_for_kernel = has_comm_field(machine, stream);
	if (is_for_kernel && has_loose_name(text, false))
		return error_new(
			"its own field comm takes no * after ==\nuse ~, as in comm ~ \"ssh*\"");
	if (is_for_kernel) {
		AUTO_FREE char *earlier = filter->for_tracepoint;

		filter->for_tracepoint =
			earlier ? must_format("(%s) && (%s)", earlier, text) : must_strdup(text);
		return NULL;
	}
	filter->program = filter->program ?: NEW(struct filter_program);
	struct error *error = expression_add(text, filter->program);

	return is_tracepoint && error_discard(error) ? explain_refusal(machine, stream, text)
						     : error;
}

struct error *filters_settle(const struct attribute_inputs *inputs, const event_vector *events,
			     const struct stream *stream, const char *label,
			     struct stream_filter *filter)
{
	bool is_tracepoint = stream->attr.type == PERF_TYPE_TRACEPOINT;

	if (!stream->attr.sample_period)
		return NULL;
	vector_each(typed, &inputs->request->filters) {
		if (!applies(inputs->request, typed, events, stream))
			continue;
		TRY(check_sharing(inputs->request, typed->text, events, stream));
		struct error *error = add_filter(inputs->machine, stream, typed->text, filter);

		if (error)
			return is_tracepoint ? error_context(error, "%s", label) : error;
	}
	return NULL;
}
