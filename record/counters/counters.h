/*
 * counters: turns what the user asked for into open perf events, and starts and stops them.
 * Maps no rings and reads no records. Owns its descriptors, events and streams.
 */
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"
#include "common/resolver/stream.h"
#include "record/bpf/gate.h"
#include "record/counters/kernel.h"

enum {
	DEFAULT_FREQUENCY = 3999,
	TRACED_FREQUENCY = 599,
	LARGEST_STACK_COPY = 65528,
};

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FRAME_POINTERS, /* the kernel walks both stacks */
	CALL_GRAPH_UNWIND,	   /* it walks its own, and copies the user's for us to unwind */
};

enum sampler {
	SAMPLER_BEST,
	SAMPLER_PERF,
	SAMPLER_PTRACE,
};

struct typed_filter {
	const char *text;
	size_t lists_before; /* how many -e came before it */
};

struct sampling_request {
	VECTOR(struct typed_filter) filters;
	string_vector event_lists;	 /* the argument of each -e; none means the default event */
	uint64_t frequency;		 /* -F, or 0 */
	uint64_t period;		 /* -c, or 0 */
	enum event_source memory_source; /* or SOURCE_UNKNOWN, for the best that works */
	bool data_addresses;		 /* -d */
	bool has_kernel_code;		 /* so that kernel samples can be stepped back */
	bool only_user, only_kernel;	 /* as if every event had that modifier */
	bool off_cpu;
	bool without_bpf;
	bool is_traced; /* the streams are for the tracer, and nothing is opened */
	enum call_graph call_graph;
	uint32_t stack_bytes; /* for CALL_GRAPH_UNWIND; 0 to choose */
};

/* What to watch. With neither `pids` nor `tids`, everything that runs on `cpus`. */
struct sampling_scope {
	u32_vector cpus;       /* sorted; none means every online CPU */
	u32_vector pids;       /* all their threads, and all that those go on to start */
	u32_vector tids;       /* these threads alone */
	bool without_children; /* of `pids`, whether threads or processes */
	/* `pids` is a command held before its exec, at which tracking starts by itself. */
	bool waits_for_exec;
	bool delayed; /* with waits_for_exec: sampling does not start at the exec too */
};

/* A zeroed one keeps every sample. */
struct stream_filter {
	char *for_tracepoint;		/* what the kernel's own filter is given, or NULL */
	uint32_t unfiltered;		/* with that, the stream that counts what it sees */
	struct filter_program *program; /* or NULL */
	struct gate *gate;		/* runs the program; if NULL, prec must */
};

typedef VECTOR(struct stream_filter) stream_filter_vector;

struct counter {
	int fd;
	int cpu;
	uint32_t stream;
	bool leads;  /* enabling it enables its group */
	uint64_t id; /* in its records */
};

struct loss_counts {
	uint64_t own;	/* each would have been recorded */
	uint64_t mixed; /* of streams that keep only some of their samples */
};

struct counters {
	const struct kernel *kernel;
	event_vector events;
	stream_vector streams;	      /* the first is the tracking stream */
	stream_filter_vector filters; /* one for each stream */
	struct gate *tree;	      /* if the timers run on whole CPUs for a command; else NULL */
	struct error *why_no_tree;    /* NULL unless that was wanted */
	bool is_traced;		      /* so that none is open */
	bool has_paused;
	VECTOR(struct counter) open; /* all start disabled */
	u32_vector threads;  /* those that were opened, sorted; none if whole CPUs are watched */
	string_vector notes; /* what the user should know: fallbacks, a clamped rate */
	struct arena names;  /* of the events */
};

/* Raises the soft limit on open files to the hard one. */
struct error *counters_open(const struct kernel *kernel, const struct sampling_request *request,
			    const struct sampling_scope *scope, struct counters **ret);
void counters_destroy(struct counters *counters);
DEFINE_CLEANUP(struct counters, counters_destroy)

/* Starts the records of forks, names and mappings. Neither starts what an exec is to start. */
struct error *counters_start_tracking(struct counters *counters);
struct error *counters_start_sampling(struct counters *counters);
void counters_pause_sampling(struct counters *counters);
void counters_stop(struct counters *counters);
/* The records that the kernel dropped so far, by its own count; 0 if it is too old to say. */
struct loss_counts counters_read_lost(const struct counters *counters);
/* The samples that filters in the kernel dropped so far. */
uint64_t counters_read_dropped(const struct counters *counters);
