#include "common/resolver/records.h"

#include <sys/mman.h>

#include "common/base/text.h"
#include "common/model/batch.h"

/* From Linux 6.8. */
#define BRANCH_COUNTERS BIT(19)
/* Vector registers follow the general ones. */
#define REGS_ABI_SIMD BIT(2)
#define USUAL_TIMER_FIELDS                                                                         \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_REGS_USER)
#define PLAIN_FIELDS                                                                               \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

void record_parser_init(struct record_parser *parser, const stream_vector *streams)
{
	*parser = (struct record_parser){ .first = streams->at, .only_one = streams->count == 1 };
	size_t samplers = 0;

	vector_each(stream, streams) {
		vector_each(id, &stream->ids)
			key_table_get(&parser->by_id, *id)->stream = stream;
		if (stream->attr.type != PERF_TYPE_SOFTWARE ||
		    stream->attr.config != PERF_COUNT_SW_DUMMY)
			parser->sampler = samplers++ ? NULL : stream;
	}
}

void record_parser_free(struct record_parser *parser)
{
	key_table_free(&parser->by_id);
}

const struct stream *record_parser_stream(const struct record_parser *parser, uint64_t id)
{
	/* Records that perf made up have id 0. */
	if (parser->only_one || !id)
		return parser->first;
	const struct stream_id *found = key_table_find(&parser->by_id, id);

	return found ? found->stream : NULL;
}

/* Not every x86-64 has a popcount instruction, and few bits are set. */
static inline size_t count_bits(uint64_t bits)
{
	size_t count = 0;

	for (; bits; bits &= bits - 1)
		count++;
	return count;
}

static uint64_t word_from_start(struct cursor body, size_t index)
{
	return 8 * index + 8 <= cursor_left(&body) ? word_at(body.at, index) : 0;
}

static uint64_t word_from_end(struct cursor body, size_t index)
{
	return 8 * index + 8 <= cursor_left(&body) ? word_at(body.end - 8 * index - 8, 0) : 0;
}

/* Every stream of a recording puts its id in the same place. */
static const struct stream *stream_by_id(const struct record_parser *parser, const void *record)
{
	bool is_sample = record_header(record).type == PERF_RECORD_SAMPLE;
	struct cursor body = record_body(record);
	uint64_t type = parser->first->attr.sample_type;
	size_t index = 0;

	if (parser->only_one || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return parser->first;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		index = count_bits(type & (is_sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID |
							       PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
						     : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
	return record_parser_stream(parser, is_sample ? word_from_start(body, index)
						      : word_from_end(body, index));
}

static inline const struct stream *sample_stream(const struct record_parser *parser,
						 const void *record)
{
	return parser->sampler ?: stream_by_id(parser, record);
}

static inline uint64_t sample_time(const struct stream *stream, const void *record)
{
	uint64_t type = stream ? stream->attr.sample_type : 0;
	size_t index = !!(type & PERF_SAMPLE_IDENTIFIER) + !!(type & PERF_SAMPLE_IP) +
		       !!(type & PERF_SAMPLE_TID);

	return type & PERF_SAMPLE_TIME ? word_from_start(record_body(record), index) : 0;
}

uint64_t record_time(const struct record_parser *parser, const void *record)
{
	if (record_header(record).type == PERF_RECORD_SAMPLE)
		return sample_time(sample_stream(parser, record), record);
	const struct stream *stream =
		parser->first->attr.sample_id_all ? stream_by_id(parser, record) : NULL;
	uint64_t type = stream ? stream->attr.sample_type : 0;

	if (!(type & PERF_SAMPLE_TIME))
		return 0;
	return word_from_end(record_body(record),
			     count_bits(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CPU |
						PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_ID)));
}

bool record_parse_origin(const struct record_parser *parser, const void *record,
			 struct record_origin *ret)
{
	struct cursor body = record_body(record);
	const struct stream *stream = stream_by_id(parser, record);

	if (!stream)
		return false;
	uint64_t type = stream->attr.sample_type;
	uint64_t ids =
		word_from_end(body, count_bits(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CPU |
						       PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_ID |
						       PERF_SAMPLE_TIME)));
	uint32_t cpu = word_from_end(body, count_bits(type & PERF_SAMPLE_IDENTIFIER));

	*ret = (struct record_origin){ ids, ids >> 32,
				       type & PERF_SAMPLE_CPU ? MIN(cpu, MAX_CPUS) : MAX_CPUS };
	return type & PERF_SAMPLE_TID;
}

static inline uint64_t word_if(struct cursor *in, bool present, uint64_t otherwise)
{
	return present ? cursor_u64(in) : otherwise;
}

static void skip_times(struct cursor *in, uint64_t format)
{
	cursor_words(in, count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					      PERF_FORMAT_TOTAL_TIME_RUNNING)));
}

static struct cursor read_counts(struct cursor *in, uint64_t format)
{
	uint64_t words = 1 + count_bits(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));

	if (format & PERF_FORMAT_GROUP) {
		words *= (uint32_t)cursor_u64(in);
		skip_times(in, format);
	} else {
		words += count_bits(
			format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	}
	const void *counts = cursor_words(in, words);

	return cursor_over(counts, counts ? 8 * words : 0);
}

bool raw_sample_next_count(const struct raw_sample *sample, struct cursor *counts, uint64_t *id,
			   uint64_t *value)
{
	uint64_t format = sample->stream->attr.read_format;

	*value = cursor_u64(counts);
	if (!(format & PERF_FORMAT_GROUP))
		skip_times(counts, format);
	*id = word_if(counts, format & PERF_FORMAT_ID, 0);
	word_if(counts, format & PERF_FORMAT_LOST, 0);
	return !counts->failed;
}

static void read_branches(struct cursor *in, uint64_t kind, struct raw_sample *sample)
{
	uint64_t count = (uint32_t)cursor_u64(in);

	word_if(in, kind & PERF_SAMPLE_BRANCH_HW_INDEX, 0);
	sample->branches = cursor_words(in, count * (kind & BRANCH_COUNTERS ? 4 : 3));
	sample->branch_count = count;
}

/* The vector and the predicate registers each have a count, and a width in words. */
static void skip_simd_registers(struct cursor *in)
{
	uint64_t sizes[4];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if ((sizes[i] = cursor_u64(in)) > UINT16_MAX)
			cursor_fail(in);
	cursor_words(in, sizes[0] * sizes[1] + sizes[2] * sizes[3]);
}

/* NULL if there are none. An unknown ABI hides where the next field begins, and so fails. */
static ALWAYS_INLINE const void *read_registers(struct cursor *in, uint64_t abi, uint64_t mask)
{
	const void *registers = abi ? cursor_words(in, count_bits(mask)) : NULL;

	if (abi >= 2 * REGS_ABI_SIMD)
		cursor_fail(in);
	else if (abi & REGS_ABI_SIMD)
		skip_simd_registers(in);
	return registers;
}

static ALWAYS_INLINE void read_variable_parts(struct cursor *in, const struct perf_event_attr *attr,
					      uint64_t type, struct raw_sample *sample)
{
	if (type & PERF_SAMPLE_READ)
		sample->counts = read_counts(in, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->callchain_length = cursor_u64(in);
		sample->callchain = cursor_words(in, sample->callchain_length);
	}
	if (type & PERF_SAMPLE_RAW) {
		uint32_t size = cursor_u32(in);
		const void *payload = cursor_bytes(in, size);

		sample->payload = cursor_over(payload, payload ? size : 0);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		read_branches(in, attr->branch_sample_type, sample);
	if (type & PERF_SAMPLE_REGS_USER) {
		uint64_t abi = cursor_u64(in);
		const void *registers = read_registers(in, abi, attr->sample_regs_user);

		sample->has_user_context = abi;
		sample->user_registers = abi & PERF_SAMPLE_REGS_ABI_64 ? registers : NULL;
		sample->compat_registers = abi & PERF_SAMPLE_REGS_ABI_32 ? registers : NULL;
	}
	if (type & PERF_SAMPLE_STACK_USER) {
		uint64_t size = cursor_u64(in);
		const void *stack = cursor_bytes(in, size);
		uint64_t used = word_if(in, size, 0);

		sample->user_stack = cursor_over(stack, stack ? MIN(used, size) : 0);
	}
}

static ALWAYS_INLINE bool parse_sample(const struct stream *stream, uint64_t type,
				       const void *record, struct raw_sample *ret)
{
	/* A cursor that is copied just after its parts were stored stalls the CPU. */
	static const uint8_t nowhere[1];
	static const struct cursor nothing = { nowhere, nowhere, nowhere, false };
	struct cursor in = record_body(record);
	const struct perf_event_attr *attr = &stream->attr;

	ret->stream = stream;
	ret->misc = record_header(record).misc;
	word_if(&in, type & PERF_SAMPLE_IDENTIFIER, 0);
	ret->ip = word_if(&in, type & PERF_SAMPLE_IP, 0);
	uint64_t task = word_if(&in, type & PERF_SAMPLE_TID, UINT64_MAX);

	ret->pid = task;
	ret->tid = task >> 32;
	ret->time = word_if(&in, type & PERF_SAMPLE_TIME, 0);
	ret->address = word_if(&in, type & PERF_SAMPLE_ADDR, 0);
	word_if(&in, type & PERF_SAMPLE_ID, 0);
	word_if(&in, type & PERF_SAMPLE_STREAM_ID, 0);
	ret->cpu = word_if(&in, type & PERF_SAMPLE_CPU, MAX_CPUS);
	ret->cpu = MIN(ret->cpu, MAX_CPUS);
	ret->period = word_if(&in, type & PERF_SAMPLE_PERIOD, attr->freq ? 1 : attr->sample_period);
	ret->counts = nothing;
	ret->user_stack = nothing;
	ret->callchain = ret->user_registers = ret->compat_registers = NULL;
	ret->payload = nothing;
	ret->callchain_length = ret->branch_count = 0;
	ret->is_callchain_cut = false;
	ret->has_user_context = true;
	read_variable_parts(&in, attr, type, ret);
	ret->weight = word_if(&in, type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT), 0);
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		ret->weight = (uint32_t)ret->weight;
	ret->data_source = word_if(&in, type & PERF_SAMPLE_DATA_SRC, 0);
	ret->interrupt_registers = NULL;
	ret->cgroup = 0;
	if (type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_CGROUP)) {
		word_if(&in, type & PERF_SAMPLE_TRANSACTION, 0);
		ret->interrupt_registers = read_registers(
			&in, word_if(&in, type & PERF_SAMPLE_REGS_INTR, 0), attr->sample_regs_intr);
		word_if(&in, type & PERF_SAMPLE_PHYS_ADDR, 0);
		ret->cgroup = word_if(&in, type & PERF_SAMPLE_CGROUP, 0);
	}
	return !in.failed;
}

bool record_parse_sample(const struct record_parser *parser, const void *record,
			 struct raw_sample *ret)
{
	const struct stream *stream = sample_stream(parser, record);

	if (!stream)
		return false;
	/* With a constant, the compiler leaves out the tests of some twenty fields. */
	if (stream->attr.sample_type == USUAL_TIMER_FIELDS)
		return parse_sample(stream, USUAL_TIMER_FIELDS, record, ret);
	if (!(stream->attr.sample_type & ~PLAIN_FIELDS))
		return parse_sample(stream, stream->attr.sample_type & PLAIN_FIELDS, record, ret);
	return parse_sample(stream, stream->attr.sample_type, record, ret);
}

static void read_file_identity(struct cursor *in, bool is_build_id, struct mapping_record *mapping)
{
	const uint8_t *identity = cursor_bytes(in, 24);

	if (identity && is_build_id) {
		AUTO_FREE char *hex = text_hex(identity + 4, MIN(identity[0], 20));

		snprintf(mapping->build_id, sizeof(mapping->build_id), "%s", hex);
	} else if (identity) {
		mapping->device = word_at(identity, 0);
		mapping->inode = word_at(identity, 1);
		mapping->generation = word_at(identity, 2);
	}
}

bool record_parse_mapping(const struct record_parser *parser, const void *record,
			  struct mapping_record *ret)
{
	struct perf_event_header header = record_header(record);
	struct cursor in = record_body(record);

	*ret = (struct mapping_record){
		.time = record_time(parser, record),
		.executable = !(header.misc & PERF_RECORD_MISC_MMAP_DATA),
		.in_kernel =
			(header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
	};
	ret->pid = cursor_u32(&in);
	ret->tid = cursor_u32(&in);
	ret->start = cursor_u64(&in);
	ret->size = cursor_u64(&in);
	ret->offset = cursor_u64(&in);
	if (header.type == PERF_RECORD_MMAP2) {
		read_file_identity(&in, header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID, ret);
		cursor_u32(&in);
		ret->is_shared = cursor_u32(&in) & MAP_SHARED;
	}
	ret->path = cursor_string(&in);
	ret->size = MIN(ret->size, UINT64_MAX - ret->start);
	return !in.failed;
}
