/* advice: a better order for the members of the hot structs, where there is one. */
#pragma once

#include "report/views/contention/contention.h"
#include "report/views/members/type_report.h"

struct footprint {
	uint64_t size;
	uint64_t hot_lines; /* that hold 90% of the cost */
};

/* Strings are printable. */
struct proposal {
	const char *type;
	uint32_t binary;
	double percent; /* of the cost of all memory accesses */
	string_vector reasons;
	struct footprint before;
	struct footprint after;
	string_vector checks; /* what the user must see to, as sentences */
	string_vector order;  /* the members' names; an unnamed one has that of its first member */
	bool is_by_hand;      /* `declaration` is only a comment that lists the members */
	string_vector declaration; /* its lines */
};

struct advice {
	struct workspace *workspace;
	/* What it was worked out from. */
	const struct type_report *types;
	const struct contention *contention;
	VECTOR(struct proposal) proposals; /* hottest first */
	string_vector withheld;		   /* why there is none for a type that would gain */
};

/* `advice` must be zeroed. */
void advice_work_out(struct advice *advice, const struct type_report *types,
		     const struct contention *contention);
void advice_free(struct advice *advice);
