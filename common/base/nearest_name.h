/* nearest_name: finds the likeliest meaning of a mistyped word. */
#pragma once

#include <stddef.h>

/* Zero it but for the first two, then offer names. */
struct nearest_name {
	const char *typed;
	size_t most_edits; /* 0 allows half of its length */
	char *name;	   /* NULL if nothing came close; the caller frees it */
	size_t distance;
};

void nearest_name_offer(struct nearest_name *nearest, const char *name);
