/* option_table: prep's options, and what each one sets in a struct report_options. */
#pragma once

#include "common/base/options.h"
#include "report/cli/options.h"

#define DEFAULT_KEYS "comm,dso,sym"

#define SETTER(name) static struct error *name(void *context, const char *value)
#define OPTIONS ((struct report_options *)context)
#define FLAG(member) .offset = offsetof(struct report_options, member)
#define STRING(member) FLAG(member), .keeps_text = true
#define CALL(function) .apply = function

typedef VECTOR(struct option_spec) spec_vector;

/* The table's rows are kept in `all`. */
struct option_table option_table_make(spec_vector *all);

/* perf_options.c: the options that are there only for those who know perf. */
void perf_options_add(spec_vector *all);
/* Adds an option for the prec that --top starts. `value` may be NULL. */
struct error *pass_to_recorder(struct report_options *options, const char *name, const char *value);

/* perf_values.c: the values that are lists in perf's syntax. */
struct error *apply_call_graph(void *context, const char *value);
bool is_call_graph_value(const void *context, const char *word);
struct error *apply_sort_keys(void *context, const char *value);
struct error *apply_fields(void *context, const char *value);
