/* options: prec's command line. */
#pragma once

#include "record/counters/counters.h"

/* One of those that --runs asks for. */
struct run {
	unsigned number; /* of the round, from 1; 0 without --runs */
	const char *series;
	const char *title; /* for messages */
};

/* --switch-output. Any of the numbers may be 0. */
struct switching {
	bool is_on;
	uint64_t size;
	uint64_t interval; /* in nanoseconds */
	uint64_t most_files;
};

struct record_options {
	struct sampling_request request;
	struct sampling_scope scope; /* as typed: a command is not in it */
	enum sampler sampler;
	bool all_cpus;
	char **command;	      /* or NULL */
	char **rival;	      /* the one after --versus, or NULL */
	VECTOR(char *) words; /* holds both, with --runs */
	uint64_t runs;	      /* or 0 */
	struct run run;
	char **command_line; /* all of prec's own */
	const char *output;
	const char *vmlinux; /* or NULL */
	uint64_t ring_pages; /* 0 to choose */
	uint64_t threads;    /* that resolve; 0 to choose */
	uint64_t delay_ms;
	bool starts_paused;
	const char *control; /* or NULL */
	uint64_t max_size;   /* or 0 */
	struct switching switching;
	string_vector implied_filters; /* by -u and -G */
	bool names_memory_source;
	bool no_kernel_code;
	bool live;
	bool quiet;
	bool verbose;
	bool list;
	bool check;
	bool help;
	bool version;
};

struct error *record_options_parse(int argc, char **argv, struct record_options *options);
void record_options_free(struct record_options *options);
void record_options_print_help(FILE *out);
/* Whether the command is what is sampled, and does not only set the duration. */
bool record_options_follow_command(const struct record_options *options);
/* For PROPERTY_SCOPE. NULL if the samples are of a command, and of all of it. */
const char *record_options_scope(const struct record_options *options);
/* The last step of parsing. */
struct error *record_options_settle(struct record_options *options);
