/* share_gate: the syntax of --fail-if. */
#pragma once

#include "report/hist/sort_keys.h"

struct share_gate {
	const char *typed;
	const struct sort_key *key;
	char *pattern; /* the caller frees it */
	double limit;
};

struct error *share_gate_parse(const char *typed, struct share_gate *gate);
/* Takes "5" or "5%". */
struct error *percentage_parse(const char *text, double *percent);
