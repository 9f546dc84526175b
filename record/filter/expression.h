/*
 * expression: parses the argument of --filter.
 *
 *     either   both || both ...
 *     both     single && single ...          a comma is && too
 *     single   !single | (either) | kernel | user | TERM COMPARISON VALUE
 */
#pragma once

#include "common/base/error.h"
#include "common/base/vector.h"
#include "record/filter/program.h"

/* Makes `program`, which may be zeroed, keep only what `text` keeps as well. */
struct error *expression_add(const char *text, struct filter_program *program);
/* The kernel doesn't say why it refuses a tracepoint's filter. NULL if no fault can be found. */
struct error *expression_check_fields(const char *text, const string_vector *fields);
