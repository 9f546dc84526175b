/* function_search: the functions that one typed name stands for. */
#pragma once

#include "report/workspace/paths.h"

struct function_search {
	struct catalog *catalog;
	const char *name;
	/* Functions that reports call by another name: by start, and by binary for `function`. */
	KEY_SET(struct location_key) aliases;
	KEY_SET(uint32_t) homes; /* the binaries that define it */
	bool is_sampled;	 /* under that name, as a function of its own */
	bool is_known;		 /* to some binary, if only as an import */
	/* The binaries where it is an ifunc, such as memcpy, whose implementations weren't found.
	 */
	KEY_SET(uint32_t) hideouts;
};

/* `name` must outlive the search. */
void function_search_init(struct function_search *search, struct catalog *catalog,
			  const char *name);
/* Adds what only symbol tables and debug info tell, which is slow. */
void function_search_ask_binaries(struct function_search *search, struct code_index *code);
void function_search_free(struct function_search *search);
bool function_search_matches(const struct function_search *search, uint32_t function);
/* Whether the cell's function matches, or one that was inlined at its instruction. */
bool function_search_covers(const struct function_search *search, struct paths *paths,
			    const struct cell_key *cell);
