#include "record/counters/notes.h"

#include <inttypes.h>

#include "common/model/event_names.h"

void notes_add(string_vector *notes, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = must_vformat(format, arguments);

	va_end(arguments);
	vector_each(note, notes)
		if (!strcmp(*note, text))
			return;
	vector_push(notes, TAKE(text));
}

static void compare_rates(string_vector *notes, const struct attribute_inputs *inputs,
			  const struct planned_stream *planned, bool is_ibs)
{
	struct rate asked = attributes_asked_rate(inputs, planned);
	struct rate granted = attributes_granted_rate(inputs, planned, is_ibs);
	uint64_t max_rate = inputs->machine->max_rate;
	bool at_max_rate =
		!inputs->machine->is_traced &&
		(granted.frequency == max_rate || granted.period == NS_PER_SECOND / max_rate);
	const char *limit = at_max_rate ? "the limit set by kernel.perf_event_max_sample_rate"
					: "the timer's limit";

	if (granted.frequency != asked.frequency)
		notes_add(notes, "sampling at %" PRIu64 " Hz, not %" PRIu64 ": that is %s",
			  granted.frequency, asked.frequency, limit);
	else if (granted.period != asked.period && is_ibs)
		notes_add(notes,
			  "using a period of %" PRIu64 ", not %" PRIu64
			  ": IBS takes multiples of 16, from 144",
			  granted.period, asked.period);
	else if (granted.period != asked.period)
		notes_add(notes, "sampling every %" PRIu64 " ns, not %" PRIu64 ": that is %s",
			  granted.period, asked.period, limit);
}

void notes_compare(string_vector *notes, const struct attribute_inputs *inputs,
		   const struct planned_stream *planned, const struct stream *stream)
{
	const struct perf_event_attr *attr = &stream->attr;

	if (inputs->machine->is_traced && inputs->machine->perf_refusal)
		notes_add(
			notes,
			"perf_event_open is refused, so user space is sampled by ptrace; see prec --check");
	else if (attr->exclude_kernel && !modifiers_exclude_kernel(&planned->modifiers) &&
		 !inputs->machine->is_traced)
		notes_add(
			notes,
			"recording user space only: the kernel needs root, or kernel.perf_event_paranoid 1 or less");
	if (attr->exclude_kernel && names_is_kernel_only(attr->type, attr->config))
		notes_add(notes, "%s will get no samples: it happens only in the kernel",
			  planned->label);
	if (planned->samples)
		compare_rates(notes, inputs, planned, stream->is_ibs);
	if (inputs->scope->pids.count && !inputs->scope->without_children && !attr->inherit)
		notes_add(
			notes,
			"groups with :S won't follow new threads and children: that needs Linux 6.12, or -a");
}
