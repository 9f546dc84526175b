/*
 * catalog: the events, binaries, functions, tasks and stacks of all batches, each once, under a
 * 32-bit id. Ids depend on which batch came first, so output must never be ordered by them.
 * Not thread-safe.
 */
#pragma once

#include "common/base/string_table.h"
#include "common/model/batch.h"
#include "report/profile/prefix_tree.h"

/* A name that can change. The one from the latest point in the recording wins. */
struct latest_name {
	const char *text;
	uint64_t moment;
};

struct catalog_binary {
	struct {
		const char *name; /* the base name; the whole path if there is no build-id */
		const char *build_id;
		uint64_t recording; /* for a JIT compiler's code, as pids recur; else 0 */
	} key;
	enum binary_kind kind;
	const char *scope;	    /* the key as one string, once a row has needed that */
	VECTOR(const char *) paths; /* where it was seen, sorted */
};

struct catalog_function {
	struct {
		const char *name; /* mangled; "" if unknown */
		uint64_t start;
		uint32_t binary;
		uint16_t unread; /* as in struct batch_binary */
		uint16_t inlined;
	} key;
	const char *shown;   /* see catalog_function_name() */
	bool was_named_late; /* from a debug file, so only `shown` has the name */
	bool is_shared;	     /* other functions were folded into it; `shown` may be one of theirs */
	bool sharing_is_known;
	bool is_withdrawn; /* JIT code that some of its samples were not in */
};

enum function_mark {
	MARK_NONE,
	MARK_INLINED,
	MARK_SHARED,
};

/* To put after a name: "", " (inlined)" or " (shared)". */
const char *function_mark_text(enum function_mark mark);

/* Stands in a stack for the callers that are missing. It is in no table. */
#define CUT_FUNCTION (NO_ID - 1)

/* A JIT compiler's name for code that was sampled before it had one. */
struct late_name {
	uint64_t start;
	uint64_t end;
	uint32_t binary;
	uint32_t function;
};

struct catalog_process {
	struct {
		uint32_t recording;
		uint32_t pid;
		uint32_t generation;
	} key;
	struct latest_name name;
};

struct catalog_thread {
	struct {
		uint32_t process;
		uint32_t tid;
	} key;
	struct latest_name name;
};

/* A thread, while it ran one program under one name. */
struct task_key {
	const char *comm;
	uint32_t thread;
	uint32_t execs;
};

struct location_key {
	uint64_t address; /* in the binary */
	uint64_t function;
};

struct catalog {
	struct string_table strings; /* all but mangled names and paths are printable */
	event_vector events;
	KEY_SET(const char *) hosts;
	KEY_TABLE(struct catalog_binary) binaries;
	uint32_t earlier_binaries; /* how many came from the recordings before this one */
	KEY_TABLE(struct catalog_function) functions;
	VECTOR(struct late_name) late_names;
	KEY_TABLE(struct catalog_process) processes;
	KEY_TABLE(struct catalog_thread) threads;
	KEY_SET(struct task_key) tasks;
	KEY_SET(struct location_key) locations;
	struct prefix_tree frames; /* of locations, outermost first */
};

/* The id of each row of one batch. */
struct batch_ids {
	u32_vector events;
	u32_vector binaries;
	u32_vector functions;
	u32_vector tasks;
	u32_vector locations;
	u32_vector frames; /* only of those that a site's stack has */
};

void catalog_free(struct catalog *catalog);
void batch_ids_free(struct batch_ids *ids);

/* Events are matched by name. False if there are more than MAX_EVENTS. */
bool catalog_import_events(struct catalog *catalog, const struct batch *batch,
			   struct batch_ids *ids);
void catalog_import_code(struct catalog *catalog, const struct batch *batch, uint32_t recording,
			 struct batch_ids *ids);
/* After the code. */
void catalog_import_stacks(struct catalog *catalog, const struct batch *batch,
			   struct batch_ids *ids);
/* For batches that overlap in time: the times of their samples tell which name is the latest. */
#define SEQUENCE_BY_TIME UINT32_MAX
void catalog_import_tasks(struct catalog *catalog, const struct batch *batch, uint32_t recording,
			  uint32_t sequence, struct batch_ids *ids);

/* Instead of the tasks: one for each name. */
void catalog_import_comms(struct catalog *catalog, const struct batch *batch,
			  struct batch_ids *ids);
uint32_t catalog_import_host(struct catalog *catalog, const struct batch *batch);

/* False for a JIT compiler's code, whose id only tells apart the programs that had one pid. */
bool catalog_id_is_of_build(const struct catalog *catalog, uint32_t binary);
/* Both are interned, or NULL. NO_ID if there is none; another recording may know it by another
 * name. */
uint32_t catalog_find_binary(const struct catalog *catalog, const char *name, const char *build_id,
			     uint32_t recording);
/* The catalog's own copy of text_printable(). */
const char *catalog_printable(struct catalog *catalog, const char *text);
uint32_t catalog_inlined_function(struct catalog *catalog, uint32_t binary, const char *name);
enum function_mark catalog_function_mark(const struct catalog *catalog, uint32_t function);
bool catalog_is_inlined(const struct catalog *catalog, uint32_t function);
/* False if it is shown by its address, or as [unknown]. */
bool catalog_function_is_named(const struct catalog *catalog, uint32_t function);
/* By name, in an order that doesn't depend on ids. */
int catalog_compare_functions(struct catalog *catalog, uint32_t a, uint32_t b);
/* These are printable. */
const char *catalog_binary_name(struct catalog *catalog, uint32_t binary);
const char *catalog_function_name(struct catalog *catalog, uint32_t id);

static inline const struct catalog_thread *catalog_thread_of(const struct catalog *catalog,
							     uint32_t task)
{
	return &catalog->threads.at[catalog->tasks.at[task].key.thread];
}

static inline const struct catalog_process *catalog_process_of(const struct catalog *catalog,
							       uint32_t task)
{
	return &catalog->processes.at[catalog_thread_of(catalog, task)->key.process];
}
