#include "format/perf/unknowns.h"

#include <inttypes.h>

/* How many bits of each field have a meaning in Linux 7.3. */
enum {
	SAMPLE_TYPE_BITS = 25,
	READ_FORMAT_BITS = 5,
	BRANCH_TYPE_BITS = 20,
	FLAG_BITS = 40,
};

void unknowns_see_record(struct unknowns *unknowns, uint32_t type)
{
	unknowns->has_trace |= type == RECORD_AUXTRACE;
	if (type <= RECORD_CALLCHAIN_DEFERRED ||
	    (type >= RECORD_ATTR && type <= RECORD_SCHEDSTAT_DOMAIN))
		return;
	for (size_t i = 0; i < unknowns->record_type_count; i++)
		if (unknowns->record_types[i] == type)
			return;
	if (unknowns->record_type_count < ARRAY_SIZE(unknowns->record_types))
		unknowns->record_types[unknowns->record_type_count++] = type;
}

static byte_buffer *next_item(byte_buffer *text)
{
	if (text->count)
		buffer_printf(text, ", ");
	return text;
}

static void describe_bits(byte_buffer *text, const char *field, uint64_t bits, unsigned known)
{
	if (bits >> known)
		buffer_printf(next_item(text), "%s %#" PRIx64, field, bits >> known << known);
}

void unknowns_describe(const struct unknowns *unknowns, const struct perf_file *file,
		       byte_buffer *text)
{
	uint64_t fields = 0, counts = 0, branches = 0, flags = 0;
	bool has_nameless_output = false;

	vector_each(stream, &file->streams) {
		const struct perf_event_attr *attr = &stream->attr;

		fields |= attr->sample_type;
		counts |= attr->sample_type & PERF_SAMPLE_READ ? attr->read_format : 0;
		branches |=
			attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? attr->branch_sample_type : 0;
		flags |= perf_attr_flags(attr);
		has_nameless_output |= attr->type == PERF_TYPE_SOFTWARE &&
				       attr->config == PERF_COUNT_SW_BPF_OUTPUT &&
				       !file->stream_names.at[stream - file->streams.at];
	}
	describe_bits(text, "sample_type", fields, SAMPLE_TYPE_BITS);
	describe_bits(text, "read_format", counts, READ_FORMAT_BITS);
	describe_bits(text, "branch_sample_type", branches, BRANCH_TYPE_BITS);
	describe_bits(text, "event flags", flags, FLAG_BITS);
	for (size_t i = 0; i < unknowns->record_type_count; i++)
		buffer_printf(next_item(text), "records of type %u", unknowns->record_types[i]);
	if (unknowns->has_trace)
		buffer_printf(next_item(text), "a hardware trace (AUX data)");
	if (has_nameless_output)
		buffer_printf(next_item(text), "BPF output with no name, perhaps from --off-cpu");
}
