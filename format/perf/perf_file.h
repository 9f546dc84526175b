/*
 * perf_file: all that a perf.data says about itself, in any of its forms: its events, its machine,
 * its build-ids, and where its records are. Reads no samples.
 */
#pragma once

#include "common/base/key_table.h"
#include "common/base/string_table.h"
#include "common/model/batch.h"
#include "common/resolver/stream.h"
#include "format/input.h"

/* Records that older headers lack. From 64 on, perf itself writes them. */
enum {
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	RECORD_SCHEDSTAT_DOMAIN = 86,
};

struct mapped_file {
	void *memory;
	size_t size;
};

struct perf_file {
	const char *name;
	uint64_t written_by; /* on the real-time clock */
	VECTOR(struct mapped_file) mappings;
	VECTOR(struct cursor) parts; /* the runs of records; the directory form has several */
	const char *damage;	     /* what is wrong with it, or NULL */

	struct string_table strings;
	stream_vector streams;
	VECTOR(const char *) stream_names; /* NULL for one that has none */
	event_vector events;
	property_vector properties;
	KEY_TABLE(struct {
		const char *key;
		const char *build_id;
	}) build_ids;	   /* by path */
	uint32_t ibs_type; /* of that PMU, or 0 */
	bool is_directory;
};

/* The word of bit-fields, of which older headers lack some. */
static inline uint64_t perf_attr_flags(const struct perf_event_attr *attr)
{
	return word_at(attr, offsetof(struct perf_event_attr, read_format) / 8 + 1);
}

/* Whether that is what the input is, by its first bytes. */
bool perf_file_is_next(struct input *input);
/* `file` must be zeroed. It outlasts `input`. */
struct error *perf_file_open(struct perf_file *file, struct input *input);
void perf_file_free(struct perf_file *file);
/* The next record, and its payload if it has one, or NULL. Fails the cursor if that isn't whole. */
const void *perf_file_next_record(struct cursor *in);
/* Whether its table gives the path several build-ids. */
bool perf_file_has_namesakes(const struct perf_file *file, const char *path);
/* Hex, or "". */
const char *perf_file_build_id(const struct perf_file *file, const char *path);

/* features.c */
void perf_file_take_feature(struct perf_file *file, uint64_t feature, struct cursor in);
void perf_file_take_build_id(struct perf_file *file, const void *record);
void perf_file_name_stream(struct perf_file *file, uint64_t id, const char *name);
/* perf_events.c: fills `events`, and routes the streams to them. */
void perf_file_make_events(struct perf_file *file);
/* Whether it is the event of perf record --off-cpu. */
bool perf_file_is_off_cpu(const struct perf_file *file, const struct stream *stream);
