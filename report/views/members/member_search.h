/*
 * member_search: the accesses that a typed name such as "Node" or "struct node.run.*" stands for.
 * An access counts if it may touch the member, or if its object is embedded in another.
 */
#pragma once

#include "report/views/members/type_search.h"
#include "report/workspace/typing.h"

/* Any dot may end the type's name, since Go has dots in those too. */
struct member_reading {
	struct type_search type;
	const char *path; /* NULL for the whole type */
};

typedef VECTOR(struct member_reading) member_search;

/* `name` must outlive the search. */
member_search member_search_for(const char *name, bool has_member);
void member_search_free(member_search *search);
/* Offer every access once before believing a "no": some units may lack the typedef. */
bool member_search_matches(member_search *search, const struct typed_access *access);
/* Whether any of the binaries declares it. */
bool member_search_ask_binaries(member_search *search, const struct catalog *catalog,
				struct code_index *code);
