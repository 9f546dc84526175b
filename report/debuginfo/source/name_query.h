/* name_query: asks a binary for the names that it has, whether or not they got samples. */
#pragma once

#include "report/debuginfo/types/type.h"

enum named_kind {
	NAMED_FUNCTION, /* mangled */
	NAMED_TYPE,	/* a tag or a typedef, without its namespaces */
	NAMED_SOURCE,	/* the path of a file, once for each line that has code */
	NAMED_LIBRARY,	/* its own soname, and those that it needs */
};

struct found_name {
	const char *name; /* of a type, with its namespaces */
	bool is_import;
	uint64_t start;	  /* of a function; 0 if it is only ever inlined */
	bool is_indirect; /* a GNU ifunc, which only chooses among implementations */
	struct type *type;
	uint32_t line;
};

struct name_query {
	enum named_kind kind;
	void *context;
	/* Spares the work of describing the rest. */
	bool (*wants)(void *context, const char *name);
	/* A name may come more than once. */
	void (*take)(void *context, const struct found_name *found);
};
