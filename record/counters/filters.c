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

static bool list_feeds(const char *list, const event_vector *events, const struct stream *stream)
{
	const uint32_t fed[] = { stream->event, stream->load_event, stream->store_event };
	AUTO(typed_events_free) struct typed_events typed = { 0 };

	error_discard(syntax_parse(list, &typed));
	vector_each(event, &typed.events)
		for (size_t i = 0; i < ARRAY_SIZE(fed); i++)
			if (fed[i] != NO_ID && !strcmp(events->at[fed[i]].name, event->label))
				return true;
	return false;
}

/* As in perf, a filter belongs to the -e before it. --off-cpu shares one that is about threads. */
static bool applies(const struct sampling_request *request, const struct typed_filter *typed,
		    const event_vector *events, const struct stream *stream)
{
	if (!typed->lists_before)
		return true;
	if (stream->routing == ROUTE_WAITS)
		return request->event_lists.count == 1 &&
		       !error_discard(expression_add(typed->text, &(struct filter_program){ 0 }));
	return list_feeds(request->event_lists.at[typed->lists_before - 1], events, stream);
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

	if (is_tracepoint && kernel_accepts(machine, stream, text)) {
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
		struct error *error = add_filter(inputs->machine, stream, typed->text, filter);

		if (error)
			return is_tracepoint ? error_context(error, "%s", label) : error;
	}
	return NULL;
}
