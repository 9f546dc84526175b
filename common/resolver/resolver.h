/*
 * resolver: turns the kernel's records into batches of final samples. It alone knows about time
 * order, forks, execs and mappings. Registers and stack bytes are used up here. Not thread-safe.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/binary/excerpt.h"
#include "common/resolver/module_store.h"
#include "common/resolver/stack_ends.h"

struct batch_sink {
	void *context;
	/* May reorder the batch, which lasts only for the call. */
	struct error *(*take)(void *context, struct batch *batch, bool is_last);
	/* Called before the batch that needs it, or that names it late. May be NULL. */
	struct error *(*take_excerpt)(void *context, const struct excerpt *excerpt);
};

/* Work to leave out, for a reader that would not look at the results. */
struct resolver_savings {
	bool only_functions; /* no addresses in them, and so no blame */
	bool no_stacks;
	bool no_order;	     /* of the samples among themselves */
	unsigned no_columns; /* BIT() of each that is left empty */
};

/* What a filter can go by. */
struct sample_facts {
	const struct stream *stream;
	const char *comm;
	uint32_t pid;
	uint32_t tid;
	uint32_t parent_pid; /* or 0 */
	uint32_t cpu;
	uint64_t time;
	uint64_t ip;
	uint64_t address;
	uint64_t period;
	uint64_t cgroup; /* or 0 */
	bool in_kernel;
};

struct sample_filter {
	void *context;
	bool (*keeps)(void *context, const struct sample_facts *sample);
};

/* Completes a sample with what its source keeps elsewhere. */
struct sample_amender {
	void *context;
	/* False if it is malformed. What it then points to lasts until the next call. */
	bool (*amend)(void *context, struct raw_sample *sample);
};

struct thread_glimpse {
	uint64_t time; /* just after it was taken */
	bool is_blocked;
	uint32_t cpu;
	uint64_t ip; /* in user space; 0 if it could not be read */
	uint64_t sp;
	byte_buffer *stack; /* from `sp` up */
};

/* The threads as they are now, which is a little later than the records being resolved. */
struct thread_probe {
	const void *context;
	bool (*is_watched)(const void *context, uint32_t pid, uint32_t tid);
	void (*look)(const void *context, uint32_t tid, struct thread_glimpse *seen);
	/* Maps the pages of its stack in that range that were never used. May be NULL. */
	void (*touch_stack)(uint32_t tid, uint64_t start, uint64_t end);
};

/* All that it points to must outlive the resolver. */
struct resolver_setup {
	const event_vector *events;
	const stream_vector *streams;
	const property_vector *properties;
	struct binary_source binaries;
	struct batch_sink sink;
	struct resolver_savings savings;
	struct sample_filter filter;   /* only for streams that are filtered */
	struct sample_amender amender; /* may be zeroed */
	bool keeps_exited;	       /* samples may come long after their thread has ended */
	struct thread_probe threads;   /* only while they may still run */
	struct stack_ends *stack_ends; /* to fill in from the samples of waits; or NULL */
};

enum cut_cause {
	CUT_BY_CODE, /* that can't be followed */
	CUT_BY_WINDOW,
	CUT_BY_DEPTH,
	CUT_BY_CALLBACK,
	CUT_BY_FRAME_POINTER, /* where nothing else was asked for */
	CUT_CAUSES
};

struct resolver_counts {
	uint64_t samples;
	uint64_t lost;
	uint64_t throttles;
	uint64_t dropped;      /* by a filter */
	uint64_t sampled_time; /* the periods of the first timer */
	uint64_t untracked;    /* of processes whose mappings the kernel did not report */
	uint64_t cut_stacks;
	enum cut_cause usual_cut; /* the commonest, waits aside */
	uint64_t malformed;	  /* records that could not be parsed */
};

struct resolver;

struct resolver *resolver_create(const struct resolver_setup *setup);
void resolver_destroy(struct resolver *resolver);
DEFINE_CLEANUP(struct resolver, resolver_destroy)

/* For what was there before the first record. */
void resolver_add_thread(struct resolver *resolver, uint32_t pid, uint32_t tid, const char *comm);
void resolver_add_mapping(struct resolver *resolver, const struct mapping_record *record);

/* `record` is whole, and stays in place until its memory has been given to resolver_adopt(). */
void resolver_add_record(struct resolver *resolver, const void *record);
/* Frees `memory` once the records added so far are done with. */
void resolver_adopt(struct resolver *resolver, void *memory);
/* Adds whole records, as they came from the rings, and adopts their memory. */
void resolver_add_records(struct resolver *resolver, byte_buffer records);
/* Call after each pass over all rings. Resolves the records that nothing can now come before. */
struct error *resolver_end_round(struct resolver *resolver);

/* What a recorder knows besides its records. */
struct recorder_news {
	uint64_t time;	       /* the rings were drained after this */
	uint64_t waits_start;  /* when threads that ran already began to be watched, or 0 */
	uint64_t waits_end;    /* when watching last paused, or 0. A round has one change at most */
	uint64_t lost;	       /* by the kernel's count, which has those that it never reported */
	uint64_t lost_at_end;  /* by the rings, after their last records */
	uint64_t dropped;      /* by filters in the kernel */
	uint64_t command_time; /* as in struct batch_totals */
	property_vector last_properties; /* known only at the end; they must outlive the resolver */
};

/* Call before the end of the round. */
void resolver_take_news(struct resolver *resolver, const struct recorder_news *news);
/* Passes on the batch, however small. */
struct error *resolver_flush(struct resolver *resolver);
/* Resolves all that is left, and passes on the last batch. */
struct error *resolver_finish(struct resolver *resolver);
struct resolver_counts resolver_counts(const struct resolver *resolver);
