/* nearest_name: finds the likeliest meaning of a mistyped word. */
#pragma once

#include <stddef.h>

/* Zero it but for `typed`, then offer names. */
struct nearest_name {
	const char *typed;
	char *name; /* NULL if nothing came close; the caller frees it */
	size_t distance;
};

void nearest_name_offer(struct nearest_name *nearest, const char *name);
