#include "format/perf/record_scan.h"

#include <zstd.h>

#include "common/base/buffer.h"
#include "common/resolver/records.h"

enum {
	INFLATED_BLOCK = 256 << 10,
	MOST_INFLATED = 64 << 20, /* from one record, of at most 64 KiB */
	FREE_INFLATION = 32 << 20,
	MOST_INFLATION = 4000, /* bytes for each one stored, over the whole file */
};

struct scan {
	struct record_visitor visitor;
	ZSTD_DStream *inflater;
	byte_buffer partial; /* a record that runs on into the next compressed one */
	uint64_t bytes_stored;
	uint64_t bytes_inflated;
	bool is_broken;
};

/* Takes the whole records, and keeps the rest for next time. */
static void take_inflated(struct scan *scan)
{
	byte_buffer block = scan->partial;
	struct cursor in = cursor_over(block.at, block.count);
	const uint8_t *rest = in.at;

	for (const void *record; (record = perf_file_next_record(&in)); rest = in.at)
		scan->visitor.take(scan->visitor.context, record);
	scan->partial = (byte_buffer){ 0 };
	buffer_append(&scan->partial, rest, block.count - (rest - in.start));
	scan->is_broken |= scan->partial.count > UINT16_MAX;
	scan->visitor.adopt(scan->visitor.context, block.at);
}

static bool is_past_limits(const struct scan *scan)
{
	return scan->partial.count > MOST_INFLATED ||
	       scan->bytes_inflated > FREE_INFLATION + MOST_INFLATION * scan->bytes_stored;
}

/* Each file is one zstd stream, cut into records wherever they happened to fill. */
static void inflate(struct scan *scan, uint32_t type, struct cursor body)
{
	uint64_t size = type == RECORD_COMPRESSED2 ? cursor_u64(&body) : cursor_left(&body);
	ZSTD_inBuffer in = { body.at, MIN(size, cursor_left(&body)), 0 };
	byte_buffer *block = &scan->partial;

	scan->inflater = scan->inflater ?: must_have(ZSTD_createDStream());
	scan->bytes_stored += in.size;
	for (bool is_full = true; !scan->is_broken && (is_full || in.pos < in.size);) {
		vector_reserve(block, block->count + INFLATED_BLOCK);
		ZSTD_outBuffer out = { block->at, block->capacity, block->count };

		scan->is_broken = ZSTD_isError(ZSTD_decompressStream(scan->inflater, &out, &in));
		scan->bytes_inflated += out.pos - block->count;
		block->count = out.pos;
		is_full = out.pos == out.size;
		if (is_past_limits(scan)) {
			*scan->visitor.damage =
				"has compressed records that unpack to more than the limit: the samples after that point are missing";
			scan->is_broken = true;
			block->count = 0;
		}
	}
	block->at = must_realloc(block->at, block->capacity = block->count, 1);
	take_inflated(scan);
}

static bool is_compressed(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

/* The first part of a compressed record can hold whole samples. */
static void inflate_cut_record(struct scan *scan, struct cursor rest)
{
	const void *record = cursor_bytes(&rest, sizeof(struct perf_event_header));

	if (record && is_compressed(record_header(record).type) &&
	    record_header(record).size > cursor_left(&rest))
		inflate(scan, record_header(record).type, rest);
}

static void end_part(struct scan *scan)
{
	ZSTD_freeDStream(TAKE(scan->inflater));
	vector_free(&scan->partial);
	scan->is_broken = false;
}

static struct error *scan_part(struct scan *scan, struct cursor in, bool has_rounds)
{
	const struct record_visitor *visitor = &scan->visitor;
	struct cursor rest = in;

	for (const void *record; !scan->is_broken && (record = perf_file_next_record(&in));
	     rest = in) {
		uint32_t type = record_header(record).type;

		if (is_compressed(type))
			inflate(scan, type, record_body(record));
		else if (type != RECORD_FINISHED_ROUND)
			visitor->take(visitor->context, record);
		else if (has_rounds)
			TRY(visitor->end_round(visitor->context, &in));
	}
	if (in.failed)
		inflate_cut_record(scan, rest);
	if (!*visitor->damage && (in.failed || scan->is_broken || scan->partial.count))
		*visitor->damage =
			"is damaged or cut short: the samples after that point are missing";
	return NULL;
}

struct error *record_scan(const struct perf_file *file, struct record_visitor visitor)
{
	AUTO(end_part) struct scan scan = { .visitor = visitor };

	vector_each(part, &file->parts) {
		TRY(scan_part(&scan, *part, visitor.end_round && file->parts.count == 1));
		end_part(&scan);
	}
	return NULL;
}
