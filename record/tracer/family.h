/*
 * family: the command's threads and processes, and the records of their births, names, execs and
 * ends. With no thread traced, nothing announces a birth. So each pid that the kernel has given out
 * since the last tick is looked up, and joins if its process or its parent is known.
 */
#pragma once

#include "common/base/key_table.h"
#include "record/tracer/mappings.h"
#include "record/tracer/probes.h"
#include "record/tracer/rivals.h"

struct relative {
	uint32_t pid;
	uint32_t thread_count;
	bool has_had_threads;
	uint64_t image; /* as in struct thread_state; 0 until it has been seen */
	struct mappings mappings;
	/* A thread can have only one tracer, so some are left to their own. */
	struct program_traits traits;
	bool is_debuggee;    /* it descends from a program that traces */
	uint32_t inspectors; /* children that seem to be there to trace it */
	uint32_t inspected;  /* if it is such a child, its parent; else 0 */
};

struct transfer;

struct member {
	uint32_t key;		  /* its tid */
	struct relative *process; /* NULL once it has gone */
	struct probe probe;
	struct thread_state state; /* as last seen */
	struct thread_clock idle;  /* when it was last known to be off its CPU */
	uint64_t next_look;	   /* a tick */
	uint32_t pause;		   /* in ticks */
	bool is_active;
	/* From its being seized until it is detached. */
	uint64_t seized_at;	   /* 0 at other times */
	uint64_t time_when_seized; /* of its CPU time */
	struct transfer *transfer;
	bool repeats_exec;
	/* Of its CPU time. */
	uint64_t counted;
	int64_t unsampled;
	int64_t user_time_sampled; /* kept near state.user_time */
	uint16_t calls;	  /* a bit for each of its last stops, set if that was in a system call */
	uint32_t stretch; /* as in struct link, when it was last counted */
	/* The system call that the last stops made start again, and how many they were. */
	int64_t restarted_call;
	uint8_t restarts;
};

struct newborn {
	uint32_t id;
	uint64_t first_sought;
};

struct family {
	struct outbox *outbox;
	KEY_TABLE(struct member) members; /* which only family_update() moves */
	size_t gone;			  /* of `members` */
	int pid_source;
	uint32_t last_pid; /* that has been sought */
	uint32_t pid_limit;
	VECTOR(struct newborn) newborns; /* given out, but not yet in /proc */
};

void family_init(struct family *family, struct outbox *outbox, uint32_t command);
void family_update(struct family *family);
/* NULL unless it is there. */
struct member *family_find(const struct family *family, uint32_t tid);
/* Reads its state, and reports a new name or program. False if it has gone. */
bool family_observe(struct family *family, struct member *member);
/* The CPU time that it has used since this was last called; a period at most, across a pause. */
uint64_t member_count_time(struct member *member, struct thread_clock clock,
			   const struct link *link);
/* Whether a tracer of the command's own may want it at any moment. */
bool family_expects_rival(const struct family *family, struct member *member);
void family_remove(struct family *family, struct member *member);
