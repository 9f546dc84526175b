/* Gives each attr of a perf.data its column. */
#include "common/base/text.h"
#include "common/model/event_names.h"
#include "format/perf/perf_file.h"

/* A recording that was killed has no names. */
static char *name_from_attr(const struct perf_event_attr *attr)
{
	if (names_usual(attr->type, attr->config))
		return must_strdup(names_usual(attr->type, attr->config));
	if (attr->type == PERF_TYPE_RAW)
		return must_format("r%llx", attr->config);
	return must_format("type=%u/config=%#llx", attr->type, attr->config);
}

static enum event_source source_of(const struct stream *stream)
{
	const struct perf_event_attr *attr = &stream->attr;

	if (stream_is_timer(stream))
		return SOURCE_TIMER;
	if (attr->type == PERF_TYPE_SOFTWARE)
		return SOURCE_SOFTWARE;
	if (attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT)
		return attr->type == PERF_TYPE_TRACEPOINT ? SOURCE_TRACEPOINT : SOURCE_BREAKPOINT;
	if (stream->is_ibs)
		return SOURCE_IBS;
	return attr->precise_ip && attr->type != PERF_TYPE_HARDWARE &&
			       attr->sample_type & PERF_SAMPLE_DATA_SRC
		       ? SOURCE_PEBS
		       : SOURCE_HARDWARE;
}

/* Intel's event and umask for mem-loads and mem-stores, whatever the user called them. */
static enum event_role role_of_code(uint16_t code)
{
	switch (code) {
	case 0x01cd:
	case 0x05d0: /* Atom */
	case 0x100b: /* Nehalem */
		return ROLE_LOADS;
	case 0x02cd:
	case 0x06d0: /* Atom */
	case 0x82d0: /* Haswell to Ice Lake */
		return ROLE_STORES;
	default:
		return ROLE_PLAIN;
	}
}

/* An event of IBS has all operations, and keeps its one column, as in perf. */
static enum event_role role_of(const struct stream *stream, const char *name)
{
	if (source_of(stream) != SOURCE_PEBS || strstr(name, "-aux"))
		return ROLE_PLAIN;
	if (role_of_code(stream->attr.config))
		return role_of_code(stream->attr.config);
	if (strcasestr(name, "store"))
		return ROLE_STORES;
	return strcasestr(name, "load") ? ROLE_LOADS : ROLE_PLAIN;
}

/* On AMD, the kernel hands a precise event to IBS. Only with perf record -d does that show. */
static bool is_ibs(const struct perf_file *file, const struct perf_event_attr *attr,
		   const char *name)
{
	if (!file->ibs_type)
		return text_starts_with(name, "ibs_op");
	return attr->type == file->ibs_type ||
	       (attr->precise_ip && attr->sample_type & PERF_SAMPLE_DATA_SRC &&
		(attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW));
}

/* Columns are matched by name, so two events can't share one. */
static const char *distinct_name(struct perf_file *file, const char *name)
{
	vector_each(event, &file->events) {
		if (strcmp(event->name, name))
			continue;
		AUTO_FREE char *numbered = must_format("%s#%zu", name, file->events.count);

		return string_table_intern(&file->strings, numbered);
	}
	return string_table_intern(&file->strings, name);
}

bool perf_file_is_off_cpu(const struct perf_file *file, const struct stream *stream)
{
	return stream->attr.type == PERF_TYPE_SOFTWARE &&
	       stream->attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
	       !strcmp(file->stream_names.at[stream - file->streams.at] ?: "", "offcpu-time");
}

void perf_file_make_events(struct perf_file *file)
{
	for (size_t i = 0; i < file->streams.count; i++) {
		struct stream *stream = &file->streams.at[i];
		const struct perf_event_attr *attr = &stream->attr;
		AUTO_FREE char *name = file->stream_names.at[i]
					       ? must_strdup(file->stream_names.at[i])
					       : name_from_attr(attr);
		bool is_off_cpu = perf_file_is_off_cpu(file, stream);

		stream->has_stacks_in_payload = is_off_cpu && attr->sample_type & PERF_SAMPLE_RAW;
		stream->is_ibs = is_ibs(file, attr, name);
		stream->event = stream->load_event = stream->store_event = NO_ID;
		if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
			continue;
		if (file->events.count == MAX_EVENTS) {
			file->damage =
				"has more than the limit of 256 events, and the samples of the rest are left out";
			continue;
		}
		stream->routing = ROUTE_TO_EVENT;
		stream->event = file->events.count;
		vector_push(&file->events,
			    {
				    .name = distinct_name(file, name),
				    .source = source_of(stream),
				    .role = role_of(stream, name),
				    .flags = (attr->exclude_user ? EVENT_NO_USER : 0) |
					     (attr->exclude_kernel ? EVENT_NO_KERNEL : 0) |
					     (is_off_cpu ? EVENT_IS_WAITING : 0) |
					     (stream_has_stacks(stream) ? EVENT_HAS_STACKS : 0),
				    .frequency = attr->freq ? attr->sample_freq : 0,
				    .period = attr->freq || is_off_cpu ? 0 : attr->sample_period,
			    });
	}
}
