#include "format/perf/perf_reader.h"

#include <sys/mman.h>

#include "format/perf/record_scan.h"
#include "format/perf/recorded_machine.h"
#include "format/perf/unknowns.h"

enum {
	DROPPED_BY_FILTER = 1 << 15, /* in the `misc` of lost samples */
	KEPT_IN_MEMORY = 8 << 20,
	SAMPLES_A_BLOCK = 1024,
	BYTES_A_READER = 8 << 20,
	MOST_READERS = 4, /* each reads all the symbols for itself */
};

struct feeding {
	const struct perf_file *file;
	struct perf_reading reading;
	struct recorded_machine machine;
	struct record_parser parser;
	struct resolver *resolver;
	uint64_t samples;
	bool has_block;
	struct recorder_news news;
	const uint8_t *dropped_to;
	u64_vector callchain; /* of the last sample that was amended */
	struct unknowns unknowns;
	byte_buffer unknowns_text;
};

/* A block of samples goes to the first reader that gets there. */
static bool is_own_sample(struct feeding *feeding, struct perf_event_header header)
{
	if ((header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		return feeding->reading.takes_kernel;
	uint64_t block = feeding->samples / SAMPLES_A_BLOCK;

	if (feeding->samples++ % SAMPLES_A_BLOCK == 0)
		feeding->has_block = __sync_bool_compare_and_swap(feeding->reading.claimed_blocks,
								  block, block + 1);
	return feeding->has_block;
}

static void take_record(void *context, const void *record)
{
	struct feeding *feeding = context;
	struct perf_event_header header = record_header(record);
	struct mapping_record mapping;

	if (header.type == PERF_RECORD_SAMPLE) {
		if (is_own_sample(feeding, header))
			resolver_add_record(feeding->resolver, record);
	} else if (header.type == PERF_RECORD_LOST_SAMPLES) {
		/* perf appends the kernel's totals this way, so they repeat what other records
		 * said. */
		struct cursor body = record_body(record);

		*(header.misc & DROPPED_BY_FILTER ? &feeding->news.dropped : &feeding->news.lost) +=
			cursor_u64(&body);
		resolver_take_news(feeding->resolver, &feeding->news);
	} else if ((header.type == PERF_RECORD_MMAP || header.type == PERF_RECORD_MMAP2) &&
		   record_parse_mapping(&feeding->parser, record, &mapping) && mapping.in_kernel) {
		recorded_machine_add_kernel_mapping(&feeding->machine, &mapping);
	} else if (header.type < RECORD_CALLCHAIN_DEFERRED) {
		resolver_add_record(feeding->resolver, record);
	} else {
		unknowns_see_record(&feeding->unknowns, header.type);
	}
}

static void adopt(void *context, void *memory)
{
	resolver_adopt(((struct feeding *)context)->resolver, memory);
}

/* Pages that are needed again are simply read again. */
static void drop_pages(const uint8_t **dropped_to, const uint8_t *position)
{
	uintptr_t page = getpagesize(), start = (uintptr_t)*dropped_to / page * page;

	if (position - *dropped_to < 2 * KEPT_IN_MEMORY)
		return;
	*dropped_to = position - KEPT_IN_MEMORY;
	madvise((void *)start, (uintptr_t)*dropped_to - start, MADV_DONTNEED);
}

static struct error *end_round(void *context, const struct cursor *in)
{
	struct feeding *feeding = context;

	*feeding->reading.bytes_done = cursor_position(in);
	TRY(resolver_end_round(feeding->resolver));
	/* That reader is the one that falls behind. */
	if (feeding->reading.takes_kernel)
		drop_pages(&feeding->dropped_to, in->at);
	return NULL;
}

static bool amend(void *context, struct raw_sample *sample)
{
	struct feeding *feeding = context;

	return amendments_apply(feeding->reading.amendments, sample, &feeding->callchain);
}

static void tell_of_unknowns(struct feeding *feeding)
{
	unknowns_describe(&feeding->unknowns, feeding->file, &feeding->unknowns_text);
	if (!feeding->unknowns_text.count)
		return;
	vector_push(&feeding->news.last_properties,
		    { PROPERTY_UNREAD, buffer_string(&feeding->unknowns_text) });
	resolver_take_news(feeding->resolver, &feeding->news);
}

static void feeding_free(struct feeding *feeding)
{
	resolver_destroy(feeding->resolver);
	record_parser_free(&feeding->parser);
	recorded_machine_free(&feeding->machine);
	vector_free(&feeding->callchain);
	vector_free(&feeding->unknowns_text);
	vector_free(&feeding->news.last_properties);
}

/* With :S, a sample's period comes from the one before. */
static bool reads_counts(const struct perf_file *file)
{
	vector_each(stream, &file->streams)
		if (stream->attr.sample_type & PERF_SAMPLE_READ)
			return true;
	return false;
}

size_t perf_reader_count(const struct perf_file *file, size_t cores)
{
	size_t bytes = 0;

	if (reads_counts(file))
		return 1;
	vector_each(part, &file->parts)
		bytes += cursor_left(part);
	return MIN(1 + bytes / BYTES_A_READER, MIN(cores, MOST_READERS));
}

struct error *perf_read_samples(const struct perf_file *file, struct perf_reading reading)
{
	AUTO(feeding_free)
	struct feeding feeding = { .file = file,
				   .reading = reading,
				   .dropped_to = file->parts.at[0].at,
				   .machine = { .file = file,
						.symfs = reading.symfs,
						.vmlinux = reading.vmlinux,
						.needs_code = !reading.savings.only_functions } };

	reading.savings.no_order &= !reads_counts(file);
	record_parser_init(&feeding.parser, &file->streams);
	feeding.resolver = resolver_create(&(struct resolver_setup){
		.events = &file->events,
		.streams = &file->streams,
		.properties = &file->properties,
		.binaries = recorded_machine_binaries(&feeding.machine),
		.sink = reading.sink,
		.savings = reading.savings,
		.amender = { &feeding, reading.amendments->are_needed ? amend : NULL },
		.keeps_exited = reading.amendments->has_off_cpu,
	});
	TRY(resolver_flush(feeding.resolver));
	TRY(record_scan(file, (struct record_visitor){ &feeding, take_record, adopt, end_round,
						       reading.damage }));
	tell_of_unknowns(&feeding);
	/* Two more rounds let all go, so that every record has been looked at before the last
	 * batch. */
	TRY(resolver_end_round(feeding.resolver));
	TRY(resolver_end_round(feeding.resolver));
	if (!*reading.damage && resolver_counts(feeding.resolver).malformed)
		*reading.damage =
			"is damaged: some of its records make no sense, and were left out";
	return resolver_finish(feeding.resolver);
}
