/* options: one table of command-line options drives both getopt_long() and --help. */
#pragma once

#include "common/base/error.h"

/*
 * With none of the fields after `help`, an option is a flag. As in perf, each flag has an opposite:
 * --no-children for --children, and --inline for --no-inline.
 */
struct option_spec {
	const char *name;     /* the long one; NULL makes the row a heading in the help */
	char letter;	      /* or 0 */
	const char *argument; /* its name in the help; in brackets if optional; NULL if none */
	const char *help;     /* NULL leaves it out of the help, and of suggestions */
	/* `value` is NULL if there is no argument. */
	struct error *(*apply)(void *options, const char *value);
	size_t offset;	 /* without `apply`: of the bool in the options that it sets */
	bool keeps_text; /* or else of a string that gets the argument, or "" if there is none */
	/* For an optional argument: whether the next word is that, as in -g none. May be NULL. */
	bool (*is_value)(const void *options, const char *word);
	/* For an option of perf's whose meaning is lacking: what to do instead. */
	const char *refusal;
};

/* For `apply`, if the option asks for what is done anyway. */
struct error *option_ignore(void *options, const char *value);

struct option_table {
	const struct option_spec *specs;
	size_t count;
	bool stop_at_operand; /* the first word that is no option ends the options */
};

/* Sets `first_operand` to the index in `argv`, which may be reordered, of what is left. */
struct error *options_parse(const struct option_table *table, int argc, char **argv, void *options,
			    int *first_operand);
void options_print_help(const struct option_table *table, FILE *out);

struct error *option_number(const char *value, uint64_t least, uint64_t most, uint64_t *ret);
/* Finds `value` in `choices`, which ends with NULL, whatever its case. */
struct error *option_choice(const char *value, const char *const *choices, int *ret);
