/* advice: for each type that is waited for, a better layout if there is one, or else why it misses.
 */
#pragma once

#include "report/views/advice/arrangement.h"
#include "report/views/advice/usage.h"
#include "report/views/contention/contention.h"

/* As enum detail. */
#define ADVICE_DETAILS (CONTENTION_DETAILS | DETAIL_DATA | DETAIL_DATA_SOURCE | DETAIL_LINES)

struct footprint {
	uint64_t size;
	uint64_t hot_lines; /* that hold 90% of the cost */
};

/* All strings here are printable. */
struct subject {
	const char *type;
	uint32_t binary;
	double percent;	     /* of the cost of all memory accesses */
	double miss_percent; /* of `whole` in struct usages */
};

struct proposed_part {
	char *name;
	struct footprint footprint;
	string_vector order; /* the members' names; an unnamed one has that of its first member */
};

struct proposal {
	struct subject subject;
	double saved_percent; /* of the same whole */
	string_vector reasons;
	string_vector checks; /* what the user must see to, as sentences */
	struct footprint before;
	struct proposed_part parts[MOST_PARTS]; /* one, unless it is a split */
	size_t part_count;
	bool is_by_hand;	   /* `declaration` is only a comment that lists the members */
	string_vector declaration; /* its lines */
};

typedef VECTOR(struct proposal) proposal_vector;

struct found_pattern {
	struct subject subject;
	enum pattern pattern;
	const char *function; /* that waits most in that way, or NULL */
	char *text;
	uint64_t reach; /* or 0 */
};

/* The lists have the costliest type first. */
struct advice {
	struct workspace *workspace;
	/* What it was worked out from. */
	const struct type_report *types;
	const struct contention *contention;
	struct usages usages;
	proposal_vector orders;
	proposal_vector splits;
	VECTOR(struct found_pattern) patterns; /* of the types that have neither */
	string_vector withheld;		       /* why there is none for a type that may gain */
};

/* `advice` must be zeroed. */
struct error *advice_work_out(struct advice *advice, const struct type_report *types,
			      const struct contention *contention);
void advice_free(struct advice *advice);
/* A sentence, which begins with `order` unless it is of a split. The caller frees it. */
char *advice_describe_gain(const struct advice *advice, const struct proposal *proposal,
			   const char *order);
