/*
 * batch: some tens of thousands of samples as columns, with the dictionary that explains them.
 * A batch needs no other batch. Rows refer to rows of the same batch by index, or hold NO_ID.
 * It owns its strings, but may borrow those of events and properties. The enums' values are part of
 * the file format; see prec.data(5).
 */
#pragma once

#include "common/base/arena.h"
#include "common/model/event.h"

enum {
	BATCH_MAX_SAMPLES = 1 << 17,
	BATCH_MAX_ROWS = 1 << 19, /* of any one dictionary table */
	BATCH_MAX_TEXT = 16 << 20,
	MAX_EVENTS = 256,
	MAX_STACK_DEPTH = 1500,
	MAX_CPUS = 1 << 16,
};

enum binary_kind {
	BINARY_UNKNOWN, /* no mapping covered the address */
	BINARY_FILE,
	BINARY_VDSO,
	BINARY_ANONYMOUS, /* code that no file backs, as from a JIT compiler */
	BINARY_KERNEL,
	BINARY_MODULE,
	BINARY_KIND_COUNT,
};

enum cpu_mode {
	MODE_UNKNOWN,
	MODE_USER,
	MODE_KERNEL,
	MODE_GUEST, /* or hypervisor */
	MODE_COUNT,
};

/* Which instruction a sample is charged to, and why. */
enum blame {
	BLAME_IMPRECISE,  /* none: the event has skid of unknown length */
	BLAME_EXACT,	  /* the sampled one */
	BLAME_RETRIED,	  /* the sampled one, about to run again after a fault */
	BLAME_REPEATING,  /* the sampled one, a string instruction stopped part-way */
	BLAME_PREVIOUS,	  /* the one that ran before it */
	BLAME_FUSED,	  /* the compare before the branch that ran before it */
	BLAME_RETURN,	  /* the return of the function that was just called */
	BLAME_NOT_MEMORY, /* none in particular, but no access to memory either */
	BLAME_AMBIGUOUS,
	BLAME_NO_CODE, /* the code could not be read or decoded */
	BLAME_COUNT,
};

static inline bool blame_names_instruction(enum blame blame)
{
	return blame >= BLAME_EXACT && blame <= BLAME_FUSED;
}

/* Running totals since the recording began. */
struct batch_totals {
	uint64_t samples_before; /* in all earlier batches */
	uint64_t lost;
	uint64_t throttles;
	uint64_t dropped; /* by --filter */
	/* Nanoseconds. Both are 0 but at the end of a command that a timer sampled throughout. */
	uint64_t command_time;
	uint64_t sampled_time;
};

/* Whether more is missing than rounding to whole periods and clock ticks would explain. */
static inline bool coverage_is_poor(uint64_t sampled_time, uint64_t command_time)
{
	return sampled_time + 50 * NS_PER_MS < command_time &&
	       sampled_time < command_time / 100 * 85;
}

/* A fact about the whole recording, such as the host's name. */
struct property {
	const char *name;
	const char *value;
};

/* Where the kernel's code was read from; or why it was not. */
#define PROPERTY_KERNEL_CODE "kernel-code"
#define PROPERTY_NO_KERNEL_CODE "no-kernel-code"
/* In bytes, of one core. */
#define PROPERTY_L2_SIZE "l2-size"
/* Of a command that ended. Times are in nanoseconds, and memory is in bytes. */
#define PROPERTY_WALL_TIME "wall-time"
#define PROPERTY_USER_TIME "user-time"
#define PROPERTY_SYSTEM_TIME "system-time"
#define PROPERTY_PEAK_MEMORY "peak-memory"
#define PROPERTY_EXIT_STATUS "exit-status"
/* Absent if the samples are of a command, and of all of it. */
#define PROPERTY_SCOPE "scope"
#define SCOPE_PART "part of the command"
#define SCOPE_TIME_SPAN "time span"
/* "ptrace", if that stood in for perf_event_open. */
#define PROPERTY_SAMPLER "sampler"
/* Of the timer, as timer_skid_name() has it; and what a probe saw, in words. */
#define PROPERTY_SKID "skid"
#define PROPERTY_SKID_EVIDENCE "skid-evidence"
/* With prec --runs: what all of its files share, and the round, from 1. */
#define PROPERTY_SERIES "series"
#define PROPERTY_RUN "run"
/* What a perf.data held that was passed over, and that may change the result. */
#define PROPERTY_UNREAD "unread"
/* Which jitdump could not be read to its end, and why. */
#define PROPERTY_JIT_DUMP_FAULT "jitdump-fault"

typedef VECTOR(struct property) property_vector;

/* The path of a process's anonymous code goes on with its pid, and a bracket. */
#define JIT_PREFIX "[jit:"
/* A function with no start, for addresses whose code was one of several that had them in turn. */
#define JIT_REUSED_NAME "[reused]"

struct batch_binary {
	const char *path;
	const char *build_id; /* or another identity: see prec.data(5) */
	uint8_t kind;	      /* enum binary_kind */
	bool unread; /* its addresses are file offsets, as its ELF headers were out of reach */
	bool is_shared_memory; /* no code, but data that several processes may map */
};

/* With no name, a function is known only by its extent; with no start either, not at all. */
struct batch_function {
	uint32_t binary;
	uint64_t start;	  /* as linked; in the kernel, from its first function */
	const char *name; /* mangled */
	/* If not 0, the name came late: it is for the nameless addresses of that many bytes. */
	uint64_t late_size;
	bool is_withdrawn; /* with that: the name is instead taken from all that were given it */
};

struct batch_location {
	uint32_t function;
	uint64_t offset;
};

/* A call stack: a caller's location, below the stack of its own callers. */
struct batch_frame {
	uint32_t parent; /* a lower index, or NO_ID */
	uint32_t location;
};

struct batch_task {
	uint32_t pid;
	uint32_t tid;
	uint32_t generation; /* tells apart processes that had the same pid */
	uint32_t execs;	     /* tells apart one process's address spaces */
	const char *process_name;
	const char *comm;
};

/* Address `start` in a process is address `base` in the binary. */
struct batch_mapping {
	uint32_t binary;
	uint64_t start;
	uint64_t size;
	uint64_t base;
};

enum site_flag {
	SITE_STACK_CUT = 1, /* the stack does not reach the thread's first function */
	/* Of a timer's blamed access: where the penalty of a mispredicted branch would land. */
	SITE_AFTER_BRANCH = 2, /* it may be the first instruction to run after one */
	SITE_NEAR_BRANCH = 4,  /* or else a few instructions on, with no load between */
	SITE_ALSO_STORES = 32, /* it loads and stores, whichever events were asked for */
	/* Of a tick or a count that is not about an operand in memory. */
	SITE_ON_STACK = 8,	   /* the slot of a push, a pop or a call */
	SITE_IN_SKIPPED_CODE = 16, /* callgrind charges a PLT stub to the call of it */
};

/* All that many samples have in common. Has no padding, so that it can be a key. */
struct site {
	uint32_t stack;	   /* the callers, or NO_ID */
	uint32_t location; /* as sampled */
	uint32_t caller;   /* the location of the call, where `stack` may not have it; or NO_ID */
	uint32_t task;
	uint32_t mapping;      /* of the code, or NO_ID */
	uint32_t data_mapping; /* of static data or shared memory; or NO_ID */
	int32_t blame_offset;  /* from the sampled address to the blamed instruction */
	uint8_t event;
	uint8_t mode;  /* enum cpu_mode */
	uint8_t blame; /* enum blame */
	uint8_t flags; /* enum site_flag */
};

enum sample_column {
	COLUMN_SITE,
	COLUMN_CPU, /* MAX_CPUS if unknown */
	COLUMN_TIME,
	COLUMN_PERIOD,
	COLUMN_ADDRESS, /* 0 if unknown */
	COLUMN_WEIGHT,
	COLUMN_DATA_SOURCE,
	/* Or 0. It is no address of this sample, but varies as the one that was lost does. */
	COLUMN_STAND_IN,
	COLUMN_COUNT,
};

/* The top two bits of a stand-in that has only the access's index, and so may vary too little. */
#define STAND_IN_OF_INDEX BIT(62)

#define ALL_COLUMNS (BIT(COLUMN_COUNT) - 1)

/* With no others, samples of one site and CPU differ only in what is added up. */
#define SUMMED_COLUMNS (BIT(COLUMN_SITE) | BIT(COLUMN_CPU) | BIT(COLUMN_PERIOD))

struct batch {
	struct arena strings;
	VECTOR(struct batch_totals) totals; /* one row */
	property_vector properties;
	event_vector events;
	VECTOR(struct batch_binary) binaries;
	VECTOR(struct batch_function) functions;
	VECTOR(struct batch_location) locations;
	VECTOR(struct batch_frame) frames;
	VECTOR(struct batch_task) tasks; /* in the order of their first samples */
	VECTOR(struct batch_mapping) mappings;
	VECTOR(struct site) sites;
	size_t sample_count;
	/* Each holds sample_count values, or none if a reader did not ask for it. */
	u64_vector columns[COLUMN_COUNT];
	/* If a reader had samples merged: how many each row of the columns stands for. Else empty.
	 */
	u64_vector repeats;
};

static inline bool batch_sample_is_wait(const struct batch *batch, size_t index)
{
	const struct site *site = &batch->sites.at[batch->columns[COLUMN_SITE].at[index]];

	return batch->events.at[site->event].flags & EVENT_IS_WAITING;
}

/* The mapping of the shared memory that a site's data addresses are in, or NULL. */
static inline const struct batch_mapping *batch_shared_mapping(const struct batch *batch,
							       const struct site *site)
{
	if (site->data_mapping == NO_ID)
		return NULL;
	const struct batch_mapping *mapping = &batch->mappings.at[site->data_mapping];

	return batch->binaries.at[mapping->binary].is_shared_memory ? mapping : NULL;
}

static inline size_t batch_largest_table(const struct batch *batch)
{
	return MAX(MAX(batch->sites.count, batch->frames.count),
		   MAX(batch->locations.count, batch->functions.count));
}

/* Empties the batch but keeps its memory. A zeroed batch is empty too. */
void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);
/* The value of a property, or NULL. */
const char *property_find(const property_vector *properties, const char *name);
