/*
 * debug_source: what a reader of debug info must answer, and the terms that it answers in.
 * To add a reader, or a fake for a test: begin its struct with a struct debug_info, pass that to
 * debug_source_init(), and fill in a table of operations.
 */
#pragma once

#include "common/flow/flow_graph.h"
#include "report/debuginfo/source/name_query.h"

/* What to get ready for at once. Any question may still be asked. */
enum debug_use {
	DEBUG_FOR_ALL,
	DEBUG_FOR_LINES, /* and inlined calls */
};

enum anchor {
	/* Below these: the value of that register. */
	ANCHOR_FRAME = MOST_REGISTERS, /* the stack pointer before the call */
	ANCHOR_CONSTANT,
};

enum anchor_time {
	ANCHOR_NOW,
	ANCHOR_AT_ENTRY,
	ANCHOR_IN_BODY, /* what the register holds between prologue and epilogue */
};

/* Where a variable, or a piece of it, is while control is in `code`. */
struct placement {
	struct address_range code;
	struct type *type;
	uint32_t piece_offset;
	uint32_t piece_size;
	int32_t addend;
	int32_t scale;	      /* of `index`, which is added too; 0 if there is none */
	uint8_t index;	      /* a register */
	uint8_t anchor;	      /* enum anchor */
	uint8_t time;	      /* enum anchor_time */
	bool in_memory;	      /* anchor plus addend is its address, and not its value */
	bool is_single;	      /* the variable has one location for all its scope, and no list */
	uint8_t inline_depth; /* of its function */
	/* Where a local struct or array, or any local of Go, is declared. Else these are 0. */
	uint16_t declared_column;
	uint32_t function_line, declared_line;
};

struct function_info {
	range_vector ranges; /* the first begins at the entry point */
	VECTOR(struct placement) placements;
	bool is_go;
	bool is_folded; /* the code serves functions of different types, so it has no placements */
};

struct static_variable {
	struct type *type; /* NULL if there is none */
	uint64_t start;
	const char *name;
};

/* An inline function from one pointer to another, which may have left no trace in the code. */
struct conversion {
	struct type *from; /* NULL for void */
	struct type *to;
};

typedef VECTOR(struct conversion) conversion_vector;

struct source_line {
	const char *file; /* NULL if not known */
	uint32_t line;
	const char *folder; /* that a relative `file` is in, or NULL */
	const void *unit;   /* the same for all lines of one compilation unit */
	uint32_t column;    /* or 0 */
};

/* Both count from 1. A column of 0 is not known. */
struct source_position {
	uint32_t line;
	uint32_t column;
};

/* What one unit tells of the text that a source file had. */
struct source_trace {
	const uint8_t *md5;			  /* or NULL */
	VECTOR(struct source_position) positions; /* where it has code; only if there is no MD5 */
};

/* A function that was inlined at an address. */
struct inlined_call {
	const char *name; /* mangled if the compiler says */
	struct source_line called_from;
};

typedef VECTOR(struct inlined_call) inlined_call_vector;

/*
 * Each answers the function of that name in debug_info.h, and is called with the lock held.
 * `self` is the reader's own struct.
 */
/* Kinds of type that begin with a given struct. */
enum extension {
	EXTENSION_STRUCT,
	EXTENSION_TABLE, /* a struct whose last member is an array */
	EXTENSION_UNION,
};

struct debug_source_ops {
	void (*destroy)(void *self); /* the one that is called without the lock */
	bool (*function_entry)(void *self, uint64_t address, uint64_t *entry);
	void (*read_function)(void *self, uint64_t address, struct function_info *function);
	const struct prototype *(*prototype_at)(void *self, uint64_t entry);
	const struct prototype *(*prototype_named)(void *self, const char *symbol);
	struct static_variable (*global_at)(void *self, uint64_t address);
	struct static_variable (*thread_local_at)(void *self, uint64_t offset);
	struct static_variable (*per_cpu_at)(void *self, uint64_t address);
	struct type *(*global_named)(void *self, const char *symbol);
	void (*list_names)(void *self, const struct name_query *query);

	/* These may be NULL, if they would be no quicker than prototype_named and global_at. */
	const struct prototype *(*prototype_declared)(void *self, uint64_t caller,
						      const char *symbol);
	struct static_variable (*global_used)(void *self, uint64_t user, uint64_t address);

	/* These may be NULL, which means "not known". */
	void (*list_aggregates)(void *self, type_vector *types);
	void (*list_conversions)(void *self, uint64_t address, conversion_vector *conversions);
	struct type *(*runtime_type)(void *self, uint64_t address);
	void (*list_derived)(void *self, uint64_t address, const struct type *base,
			     type_vector *types);
	void (*list_extensions)(void *self, uint64_t address, const struct type *base,
				enum extension kind, type_vector *types);
	const char *(*shared_name)(void *self, uint64_t entry);
	struct source_line (*line_at)(void *self, uint64_t address);
	void (*trace_file)(void *self, uint64_t address, struct source_trace *trace);
	void (*inlined_at)(void *self, uint64_t address, inlined_call_vector *calls);
};

enum {
	PLAIN_SCALARS = 7
};

struct debug_info {
	const struct debug_source_ops *ops;
	pthread_mutex_t lock;
	const char *late_problem;	    /* found only after it was opened; or NULL */
	struct type scalars[PLAIN_SCALARS]; /* see debug_info_scalar() */
	uint32_t origin;		    /* of those */
};

static inline void debug_source_init(struct debug_info *info, const struct debug_source_ops *ops)
{
	*info = (struct debug_info){ .ops = ops, .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP };
}
