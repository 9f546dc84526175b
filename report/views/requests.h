/* requests: what the user asked of each view. */
#pragma once

#include "common/base/arena.h"
#include "report/workspace/settings.h"

struct sort_key;

typedef VECTOR(const struct sort_key *) sort_key_vector;

enum tree_kind {
	TREE_CALLERS,
	TREE_CALLEES,
	TREE_KINDS,
};

struct hist_request {
	const sort_key_vector *keys;
	bool flat;
	bool inclusive; /* a row counts each sample that has it anywhere in its stack */
	bool percent_of_total;
	bool with_trees;
	unsigned trees;	   /* the BIT() of each enum tree_kind to show */
	double tree_limit; /* the least percentage of a branch */
	/* If set, rows for which it gives the same interned string are one. */
	const char *(*name_of)(void *context, const struct sort_key *key, uint64_t id,
			       struct arena *strings);
	void *name_context;
};

/* One --fail-if. */
struct share_gate {
	const char *typed;
	const struct sort_key *key;
	string_vector names;
	double limit;
};

struct comparison_request {
	path_vector bases; /* none without --diff */
	bool by_types;
	bool is_flat;
	bool limits_growth;
	double growth_limit;
	bool limits_slowdown;
	double slowdown_limit;
	VECTOR(struct share_gate) gates;
};

struct view_request {
	const char *subject; /* the names that the view is about, or NULL for all */
	bool explains;
	bool shows_cold; /* instructions, which are otherwise folded */
	struct hist_request table;
	struct comparison_request comparison;
};
