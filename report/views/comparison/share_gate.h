/* share_gate: the syntax of --fail-if. */
#pragma once

#include "report/views/table/sort_keys.h"

/* The caller frees the gate's names, also after an error. */
struct error *share_gate_parse(const char *typed, struct share_gate *gate);
/* Takes "5" or "5%". */
struct error *percentage_parse(const char *text, double *percent);
struct error *percentage_parse_up_to(const char *text, double most, double *percent);
