/*
 * evidence: what the miss model works on: the timer's samples of accesses to memory, from some
 * batches that follow each other. The model is explained in prec-types(7). Each of its steps has a
 * file in this folder, and sets or scales every access's `miss`.
 */
#pragma once

#include "common/base/key_table.h"
#include "common/model/batch.h"
#include "report/profile/data_source.h"
#include "report/profile/misses/misses.h"

enum {
	LINES_IN_PAGE = 64,
};

/* Instructions of one kind are alike until their own samples say otherwise. */
enum instruction_kind {
	KIND_STORES = 1,
	KIND_AFTER_BRANCH = 2,
	KIND_NEAR_BRANCH = 4,
	KIND_COUNT = 8,
};

struct sampled_instruction {
	struct {
		uint64_t function; /* a hash */
		uint64_t address;
	} key;
	uint32_t kind;	     /* enum instruction_kind */
	uint32_t ticks;	     /* of any event */
	uint32_t placed;     /* those that have a line */
	uint32_t unplaced;   /* accesses that have none */
	float misses;	     /* the sum of `miss` over the placed */
	float unplaced_miss; /* the `miss` of each of the others */
};

/* Accesses of one instruction that are judged together. */
struct instruction_part {
	uint32_t kind;
	uint32_t samples;
};

struct sampled_thread {
	struct {
		uint64_t space; /* a hash of the process, and of which program it runs */
		uint64_t tid;
	} key;
	uint32_t placed;
	float misses;
};

/* A tick on a load or a store. One that is both is here once. */
struct sampled_access {
	uint64_t *level; /* its place in the batch's COLUMN_DATA_SOURCE */
	uint64_t time;
	uint64_t address; /* or 0 */
	uint64_t line;	  /* see line_of_place(); 0 if unknown */
	uint32_t region;  /* a hash of the MiB that it is in */
	uint32_t instruction;
	uint32_t part; /* see parts.c */
	uint32_t thread;
	uint32_t cpu;
	uint32_t period;
	bool stores;
	bool is_contended;
	float miss; /* the probability that this tick was a wait beyond L2 */
	/* Set by reuse.c. */
	uint32_t previous; /* the thread's last access to the line, or NO_ID */
	/* That was its last of all, as if an interrupt or its host had held it up since. */
	bool repeats_moment;
	float crowding; /* how many times its share of lines compete for its cache sets */
};

/* Below this, `miss` is not worth lowering. */
#define SURE_HIT 0.02F

/* A key for one thread's accesses by one instruction. */
static inline uint64_t run_key(uint32_t thread, uint32_t instruction)
{
	return (uint64_t)thread << 32 | instruction;
}

static inline uint64_t run_of(const struct sampled_access *access)
{
	return run_key(access->thread, access->instruction);
}

/* All that the samples of a site have in common. */
struct site_facts {
	uint32_t instruction; /* NO_ID if its event is not one of the timer's three */
	uint32_t thread;
	uint8_t role;
	bool may_wait;	/* for memory */
	uint64_t level; /* if it needs no estimate; else 0 */
};

struct evidence_window {
	double capacity;      /* of L2, in lines */
	unsigned period_bits; /* the logarithm of the timer's period */
	/* In a large window, one in that many slices of time is modelled. All below is of those. */
	uint64_t thinning;
	uint64_t time;			 /* that the ticks stand for */
	bool has_hints;			 /* the recorder set the sites' flags, and gave stand-ins */
	VECTOR(struct site_facts) sites; /* of each batch in turn */
	KEY_TABLE(struct sampled_instruction) instructions;
	KEY_TABLE(struct sampled_thread) threads;
	VECTOR(struct instruction_part) parts;
	VECTOR(struct sampled_access) accesses; /* in order of time */
};

/* Gives the batches a COLUMN_DATA_SOURCE, if they lack one. */
void evidence_gather(struct evidence_window *window, struct batch *batches, size_t count);
void evidence_free(struct evidence_window *window);
/* Renews `misses` of the instructions and of the threads. */
void evidence_add_up(struct evidence_window *window);

/* The recorder gives the tick of `addl $1, (%rdi)` to the loads, and at once to the stores. */
static inline bool evidence_repeats_tick(const struct batch *batch, const struct site_facts *facts,
					 size_t sample)
{
	const u64_vector *columns = batch->columns;

	if (!sample || columns[COLUMN_TIME].at[sample - 1] != columns[COLUMN_TIME].at[sample])
		return false;
	const struct site_facts *own = &facts[columns[COLUMN_SITE].at[sample]],
				*before = &facts[columns[COLUMN_SITE].at[sample - 1]];

	return own->role == ROLE_STORES && before->role == ROLE_LOADS &&
	       own->instruction != NO_ID && before->instruction == own->instruction &&
	       before->thread == own->thread;
}

/*
 * The share of an access's time that is a miss, if its line is sampled `heat` times as often as a
 * line that misses can be. It falls smoothly, as no cache is a perfect LRU and latencies vary.
 */
static inline double miss_share_at(double heat)
{
	double scaled = heat / 1.2;

	return 1 / (1 + scaled * scaled * scaled);
}

/* 0 up to `low`, 1 from `high` on, and a straight line between. */
static inline float ramp(float value, float low, float high)
{
	return MIN(MAX((value - low) / (high - low), 0), 1);
}

/* The steps, in order. */
void misses_find_parts(struct evidence_window *window);
void misses_from_reuse(struct evidence_window *window);
void misses_limit_by_locality(struct evidence_window *window);
void misses_limit_by_pace(struct evidence_window *window);
void misses_limit_by_penalties(struct evidence_window *window);
void misses_from_sharing(struct evidence_window *window);
void misses_from_stalls(struct evidence_window *window);
void misses_give_levels(struct evidence_window *window, struct batch *batches, size_t count,
			struct miss_support *support);
