/*
 * type_search: the types that one typed name stands for. The name may leave out "struct", the
 * namespaces or the template arguments, be a typedef, hold wildcards, or differ in case.
 */
#pragma once

#include "common/base/nearest_name.h"
#include "report/binaries/code.h"

struct type_search {
	char *typed;
	const char *name; /* the end of that, without "struct" */
	/* Those known to match. Only some of the units that use a type may have its typedef. */
	KEY_TABLE(struct {
		uint64_t key; /* the identity */
		const struct type *type;
	}) types;
	bool matches_label; /* such as "char, via struct buffer.data", which is no whole type */
};

struct type_search type_search_for(const char *name);
void type_search_free(struct type_search *search);
/* Remembers a type that matches. `label` is the type as reports show it. */
bool type_search_matches(struct type_search *search, const struct type *type, const char *label);
/* Adds the matching types that have no samples, or whose typedef no sampled unit has. */
void type_search_ask_binaries(struct type_search *search, const struct catalog *catalog,
			      struct code_index *code);
void type_search_offer(struct nearest_name *nearest, const struct type *type);
