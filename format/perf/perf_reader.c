#include "format/perf/perf_reader.h"

#include <sys/mman.h>
#include <zstd.h>

#include "format/perf/recorded_machine.h"

enum {
	DROPPED_BY_FILTER = 1 << 15, /* in the `misc` of lost samples */
	INFLATED_BLOCK = 256 << 10,
	MOST_INFLATED = 64 << 20, /* from one record, of at most 64 KiB */
	FREE_INFLATION = 32 << 20,
	MOST_INFLATION = 4000, /* bytes for each one stored, over the whole file */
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
	ZSTD_DStream *inflater;
	byte_buffer partial; /* a record that runs on into the next compressed one */
	uint64_t bytes_stored;
	uint64_t bytes_inflated;
	bool is_broken;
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

static void take_kernel_record(struct feeding *feeding, const void *record)
{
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
	} else if (header.type < RECORD_ATTR) {
		resolver_add_record(feeding->resolver, record);
	}
}

/* Takes the whole records, and keeps the rest for next time. */
static void take_inflated(struct feeding *feeding)
{
	byte_buffer block = feeding->partial;
	struct cursor in = cursor_over(block.at, block.count);
	const uint8_t *rest = in.at;

	for (const void *record; (record = perf_file_next_record(&in)); rest = in.at)
		take_kernel_record(feeding, record);
	feeding->partial = (byte_buffer){ 0 };
	buffer_append(&feeding->partial, rest, block.count - (rest - in.start));
	feeding->is_broken |= feeding->partial.count > UINT16_MAX;
	resolver_adopt(feeding->resolver, block.at);
}

static bool is_past_limits(const struct feeding *feeding)
{
	return feeding->partial.count > MOST_INFLATED ||
	       feeding->bytes_inflated > FREE_INFLATION + MOST_INFLATION * feeding->bytes_stored;
}

/* Each file is one zstd stream, cut into records wherever they happened to fill. */
static void inflate(struct feeding *feeding, uint32_t type, struct cursor body)
{
	uint64_t size = type == RECORD_COMPRESSED2 ? cursor_u64(&body) : cursor_left(&body);
	ZSTD_inBuffer in = { body.at, MIN(size, cursor_left(&body)), 0 };
	byte_buffer *block = &feeding->partial;

	feeding->inflater = feeding->inflater ?: must_have(ZSTD_createDStream());
	feeding->bytes_stored += in.size;
	for (bool is_full = true; !feeding->is_broken && (is_full || in.pos < in.size);) {
		vector_reserve(block, block->count + INFLATED_BLOCK);
		ZSTD_outBuffer out = { block->at, block->capacity, block->count };

		feeding->is_broken =
			ZSTD_isError(ZSTD_decompressStream(feeding->inflater, &out, &in));
		feeding->bytes_inflated += out.pos - block->count;
		block->count = out.pos;
		is_full = out.pos == out.size;
		if (is_past_limits(feeding)) {
			*feeding->reading.damage =
				"has compressed records that unpack to more than the limit: the samples after that point are missing";
			feeding->is_broken = true;
			block->count = 0;
		}
	}
	block->at = must_realloc(block->at, block->capacity = block->count, 1);
	take_inflated(feeding);
}

static bool is_compressed(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

/* The first part of a compressed record can hold whole samples. */
static void inflate_cut_record(struct feeding *feeding, struct cursor rest)
{
	const void *record = cursor_bytes(&rest, sizeof(struct perf_event_header));

	if (record && is_compressed(record_header(record).type) &&
	    record_header(record).size > cursor_left(&rest))
		inflate(feeding, record_header(record).type, rest);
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

static struct error *feed_part(struct feeding *feeding, struct cursor in)
{
	bool has_rounds = feeding->file->parts.count == 1;
	const uint8_t *dropped_to = in.at;
	struct cursor rest = in;

	for (const void *record; !feeding->is_broken && (record = perf_file_next_record(&in));
	     rest = in) {
		uint32_t type = record_header(record).type;

		if (is_compressed(type)) {
			inflate(feeding, type, record_body(record));
		} else if (type != RECORD_FINISHED_ROUND) {
			take_kernel_record(feeding, record);
		} else if (has_rounds) {
			*feeding->reading.bytes_done = cursor_position(&in);
			TRY(resolver_end_round(feeding->resolver));
			/* That reader is the one that falls behind. */
			if (feeding->reading.takes_kernel)
				drop_pages(&dropped_to, in.at);
		}
	}
	if (in.failed)
		inflate_cut_record(feeding, rest);
	if (!*feeding->reading.damage &&
	    (in.failed || feeding->is_broken || feeding->partial.count))
		*feeding->reading.damage =
			"is damaged or cut short: the samples after that point are missing";
	ZSTD_freeDStream(TAKE(feeding->inflater));
	vector_free(&feeding->partial);
	feeding->is_broken = false;
	return NULL;
}

static void feeding_free(struct feeding *feeding)
{
	resolver_destroy(feeding->resolver);
	record_parser_free(&feeding->parser);
	recorded_machine_free(&feeding->machine);
	ZSTD_freeDStream(feeding->inflater);
	vector_free(&feeding->partial);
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
	});
	TRY(resolver_flush(feeding.resolver));
	vector_each(part, &file->parts)
		TRY(feed_part(&feeding, *part));
	/* Two more rounds let all go, so that every record has been looked at before the last
	 * batch. */
	TRY(resolver_end_round(feeding.resolver));
	TRY(resolver_end_round(feeding.resolver));
	if (!*reading.damage && resolver_counts(feeding.resolver).malformed)
		*reading.damage =
			"is damaged: some of its records make no sense, and were left out";
	return resolver_finish(feeding.resolver);
}
