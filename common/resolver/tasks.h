/*
 * tasks: the processes and threads that exist at the resolver's point in time, through forks,
 * execs, exits and the reuse of ids. A zeroed table is empty.
 */
#pragma once

#include "common/resolver/address_space.h"

enum {
	COMM_SIZE = 64
};

struct process {
	uint32_t pid;
	uint32_t parent_pid; /* 0 unless its birth was seen */
	/* Which birth it was, or 0. Samples have no say, so all readers of one file agree. */
	uint32_t generation;
	uint32_t execs;
	uint32_t version; /* changes with the name or the program */
	uint32_t thread_count;
	char name[COMM_SIZE]; /* its first thread's */
	struct address_space space;
	struct mapping program; /* the first code that it mapped of its executable, or zero */
	struct jit_heritage *heritage; /* until `jit` takes it; or NULL */
	struct module *jit;	       /* for its anonymous code, once some has been sampled */
};

struct thread {
	uint32_t key; /* its tid */
	struct process *process;
	char comm[COMM_SIZE];
	uint64_t stack_hole; /* the last that was touched */
	uint64_t exit_time;  /* 0 while it runs */
	struct batch_mark mark;
	uint32_t marked_version; /* of the process */
};

struct process_entry {
	uint32_t key; /* its pid */
	struct process *process;
};

struct tasks {
	KEY_TABLE(struct thread) threads;
	KEY_TABLE(struct process_entry) processes;
	uint32_t births;
};

/* Makes up the thread, and its process, if they are new. The result lasts until the next call. */
struct thread *tasks_thread(struct tasks *tasks, uint32_t pid, uint32_t tid);
/* With `parent_pid` equal to `pid`, a new thread. */
void tasks_fork(struct tasks *tasks, uint32_t pid, uint32_t tid, uint32_t parent_pid,
		uint32_t parent_tid);
void tasks_rename(struct tasks *tasks, uint32_t pid, uint32_t tid, const char *comm, bool is_exec);
void tasks_exit(struct tasks *tasks, uint32_t tid, uint64_t time);
/* Exited threads are kept for a while, since samples go on arriving from their last moments. */
void tasks_forget_exited(struct tasks *tasks, uint64_t before);
void tasks_free(struct tasks *tasks);
