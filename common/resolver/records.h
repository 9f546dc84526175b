/*
 * records: takes apart the kernel's records, whose layout depends on the attr that made them.
 * Results point into the record. Keeps no history.
 */
#pragma once

#include "common/base/cursor.h"
#include "common/base/key_table.h"
#include "common/resolver/stream.h"

struct stream_id {
	uint64_t key;
	const struct stream *stream;
};

struct record_parser {
	const struct stream *first;
	bool only_one;
	const struct stream *sampler; /* if all the others only track; or NULL */
	KEY_TABLE(struct stream_id) by_id;
};

struct raw_sample {
	const struct stream *stream;
	uint16_t misc;
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;
	uint64_t ip;
	uint64_t time;
	uint64_t address;
	uint64_t period;
	uint64_t weight;
	uint64_t data_source;
	uint64_t cgroup;
	struct cursor counts; /* PERF_SAMPLE_READ: see raw_sample_next_count() */
	const void *callchain;
	uint64_t callchain_length;
	bool is_callchain_cut; /* whatever its frames seem to show */
	struct cursor payload; /* PERF_SAMPLE_RAW */
	const void *branches;  /* each a struct perf_branch_entry, the latest first */
	uint32_t branch_count;
	const void *user_registers; /* in the order of attr.sample_regs_user; NULL unless 64-bit */
	const void *compat_registers; /* the same; NULL unless 32-bit */
	bool has_user_context;	      /* unlike a kernel thread */
	struct cursor user_stack;
	const void *interrupt_registers; /* in the order of attr.sample_regs_intr, or NULL */
};

/* Who caused a record that is not a sample, and where. */
struct record_origin {
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;
};

struct mapping_record {
	uint32_t pid;
	uint32_t tid;
	uint64_t time; /* 0 if it was there before the recording began */
	uint64_t start;
	uint64_t size;
	uint64_t offset;
	uint64_t device;     /* the minor number above the major, or 0 */
	uint64_t inode;	     /* or 0 */
	uint64_t generation; /* of the inode, or 0 */
	char build_id[41];   /* hex, or "" */
	const char *path;    /* as the kernel gave it */
	bool executable;
	bool is_shared;
	bool in_kernel;
};

/* `streams` must outlive the parser, and have at least one item. */
void record_parser_init(struct record_parser *parser, const stream_vector *streams);
void record_parser_free(struct record_parser *parser);
const struct stream *record_parser_stream(const struct record_parser *parser, uint64_t id);

static inline struct perf_event_header record_header(const void *record)
{
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	return header;
}

/* All that follows the header. */
static inline struct cursor record_body(const void *record)
{
	return cursor_over((const char *)record + sizeof(struct perf_event_header),
			   record_header(record).size - sizeof(struct perf_event_header));
}

static inline bool raw_sample_in_kernel(const struct raw_sample *sample)
{
	return (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

/* The index of the first such marker in the callchain, or else its length. */
static inline size_t raw_sample_find_context(const struct raw_sample *sample, uint64_t context)
{
	size_t index = 0;

	while (index < sample->callchain_length && word_at(sample->callchain, index) != context)
		index++;
	return index;
}

/* 0 if it has none. */
uint64_t record_time(const struct record_parser *parser, const void *record);
/* These give false for a malformed record. */
bool record_parse_sample(const struct record_parser *parser, const void *record,
			 struct raw_sample *ret);
bool record_parse_mapping(const struct record_parser *parser, const void *record,
			  struct mapping_record *ret);
bool record_parse_origin(const struct record_parser *parser, const void *record,
			 struct record_origin *ret);
/* Reads on in `counts`, a copy of sample->counts. False at its end. */
bool raw_sample_next_count(const struct raw_sample *sample, struct cursor *counts, uint64_t *id,
			   uint64_t *value);
