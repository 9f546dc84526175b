/* share_gate: the syntax of --fail-if. */
#pragma once

#include "report/views/table/sort_keys.h"

struct share_gate {
	const char *typed;
	const struct sort_key *key;
	string_vector names; /* the caller frees them, also after an error */
	double limit;
};

struct error *share_gate_parse(const char *typed, struct share_gate *gate);
/* Takes "5" or "5%". */
struct error *percentage_parse(const char *text, double *percent);
