/* sort_keys: the ways to divide samples into rows. Each is one row of a table in sort_keys.c. */
#pragma once

#include "common/base/error.h"
#include "report/profile/profile.h"
#include "report/views/requests.h"

struct code_frame;
struct workspace;

/* How a row is shown. Ties are broken by its fields, in order. */
struct label {
	int64_t number;
	const char *text;
	const char *name; /* of a process or thread; else NULL */
	enum function_mark mark;
	/* These tell apart rows that look the same. */
	const char *scope;
	uint64_t place;
};

enum json_form {
	JSON_TEXT,
	JSON_NUMBER,
	JSON_SECONDS,
};

struct sort_key {
	const char *name;
	const char *alias; /* perf's other name for it, or NULL */
	const char *title;
	const char *help;
	unsigned details; /* enum detail */
	enum json_form json_form;
	bool in_own_order; /* its rows go by label, and not by cost */
	bool is_function;  /* its id is a function's */
	bool names_program;
	bool needs_lines;
	bool needs_types;
	/* `frame` is the cell's own, or one in its stack. */
	uint64_t (*id_of)(struct workspace *workspace, const struct cell_key *cell,
			  const struct code_frame *frame);
	/* Strings are the report's, or are put in `strings`. */
	struct label (*label_of)(struct workspace *workspace, uint64_t id, struct arena *strings);
};

/* Appends the keys of a list such as "cpu, PID,sym". */
struct error *sort_keys_parse(const char *list, sort_key_vector *keys);
const struct sort_key *sort_key_named(const char *name);
bool sort_keys_need_lines(const sort_key_vector *keys);
void sort_keys_print_help(FILE *out);
/* What stays the same in another run or build: no pid, and no clone's suffix. Interned. */
const char *sort_key_plain_name(struct workspace *workspace, const struct sort_key *key,
				const struct label *label);
int label_compare(const struct label *a, const struct label *b);
