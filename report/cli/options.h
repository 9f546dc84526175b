/* options: prep's command line. */
#pragma once

#include "report/cli/report_options.h"

struct error *report_options_parse(int argc, char **argv, struct report_options *options);
void report_options_free(struct report_options *options);
void report_options_print_help(FILE *out);

/* option_checks.c */
struct error *report_options_check_operands(const struct report_options *options, char **operands);
struct error *report_options_check(const struct report_options *options);

/* option_needs.c */
void report_options_derive_needs(struct report_options *options);
