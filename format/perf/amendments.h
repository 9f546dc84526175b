/*
 * amendments: completes the samples that perf stores in pieces.
 *
 * With --call-graph fp,defer, a cookie stands for a sample's user frames. Those come in a record of
 * their own when the thread leaves the kernel: at any later time, and on any CPU's ring.
 *
 * With --off-cpu, a sample is taken in the thread that leaves the CPU, and its payload describes
 * the one that comes back. Short waits are added up, and written last with a made-up time.
 *
 * So one pass gathers what is needed, before any sample is read. Readers may share the result.
 */
#pragma once

#include "common/resolver/records.h"
#include "format/perf/perf_file.h"

struct deferred_chain {
	struct {
		uint64_t cookie;
		uint64_t tid;
	} key;
	uint64_t time;
	uint64_t frames; /* a key of `frame_lists` */
};

struct frame_list {
	uint64_t key; /* their hash */
	size_t first; /* in `frames` */
	size_t count;
};

struct thread_moment {
	uint64_t tid;
	uint64_t time;
};

struct amendments {
	const struct perf_file *file;
	bool are_needed;
	bool has_off_cpu;
	bool has_deferred;
	struct record_parser parser;
	KEY_TABLE(struct deferred_chain) chains;
	KEY_TABLE(struct frame_list) frame_lists;
	u64_vector frames;
	VECTOR(struct thread_moment) execs; /* sorted */
	KEY_TABLE(struct {
		uint64_t key;
		uint64_t time;
	}) exits; /* by tid */
	uint64_t last_time;
};

/* `amendments` must be zeroed. Reads no records if the file has neither kind of sample. */
void amendments_gather(struct amendments *amendments, const struct perf_file *file,
		       bool wants_stacks);
void amendments_free(struct amendments *amendments);
/* False if the sample is malformed. It may then point into `scratch`. */
bool amendments_apply(const struct amendments *amendments, struct raw_sample *sample,
		      u64_vector *scratch);
