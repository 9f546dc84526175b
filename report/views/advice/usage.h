/*
 * usage: how a program goes through the objects of a type: which members it uses together, what it
 * waits for, in what order it takes the objects, and how they lie in memory. None of it depends on
 * a new layout, so the cost model can try many.
 */
#pragma once

#include "report/views/contention/contention.h"
#include "report/views/members/type_report.h"

/* What `wait` is in. */
enum wait_measure {
	MEASURE_NONE,	 /* the recording can't tell misses */
	MEASURE_TIME,	 /* the timer's miss time, which is a part of the run */
	MEASURE_LATENCY, /* that of PEBS or IBS, which counts overlapping misses in full */
	MEASURE_COUNT,	 /* misses or faults */
};

enum pattern {
	PATTERN_RANDOM,
	PATTERN_CHASE,
	PATTERN_STREAM,
	PATTERN_RUNS,	/* short streams that begin at random places */
	PATTERN_SHARED, /* of a type, and never of a visit: threads take its lines from each other
			 */
	PATTERN_UNKNOWN,
	PATTERN_COUNT,
};

enum spacing {
	SPACING_LOOSE, /* among other data, or not known */
	SPACING_ARRAY,
	SPACING_HEAP, /* side by side, each from its own malloc() */
};

/* The chance from which a member counts as one of a visit's own. */
#define LIKELY 0.5

/* Some bytes of a member. */
struct use {
	uint32_t member; /* its index in the type */
	uint32_t start;
	uint32_t end;
	double chance; /* that a visit makes it */
	double wait;
};

typedef VECTOR(struct use) use_vector;

/* What a function does with one object, between getting to it and going on to the next. */
struct visit {
	const char *function; /* printable */
	enum pattern pattern;
	double wait;
	use_vector uses;    /* with those of other code that finds the same lines in the cache */
	use_vector company; /* those of all visits that compete with it for the cache */
};

struct type_usage {
	const struct type_entry *entry;
	enum wait_measure measure;
	double wait;
	const char *file;	     /* of the code that waits most, or NULL */
	uint64_t samples;	     /* that waited */
	double share;		     /* of all waiting in its recordings, from 0 to 1 */
	VECTOR(struct visit) visits; /* costliest first; only those that matter */
	enum spacing spacing;
	uint64_t skew; /* objects begin this far into a line, plus multiples of `skew_step` */
	uint64_t skew_step;
	uint64_t span;	/* the bytes that the sampled objects lie among, or 0 */
	uint64_t reach; /* as in the report, or 0 */
};

struct usages {
	enum wait_measure measure;
	double whole; /* the run's time; or else all waiting */
	VECTOR(struct type_usage)
	types; /* in the order of the report; only those that were waited for */
};

static inline bool visit_is_sequential(const struct visit *visit)
{
	return visit->pattern == PATTERN_STREAM || visit->pattern == PATTERN_RUNS;
}

/* `usages` must be zeroed. */
struct error *usages_find(struct usages *usages, const struct type_report *types,
			  const struct contention *contention);
void usages_free(struct usages *usages);
/* The distance between neighbours of that size, or 0 if they are loose. */
uint64_t spacing_stride(enum spacing spacing, uint64_t size);
