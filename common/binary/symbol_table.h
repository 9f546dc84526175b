/* symbol_table: which function an address lies in. Owns its names. A zeroed table is empty. */
#pragma once

#include "common/base/arena.h"
#include "common/base/vector.h"

struct symbol {
	uint64_t start;
	uint64_t end;
	const char *name;   /* mangled; "" for a function known only by its extent */
	const char *target; /* for a PLT stub, the function that it leads to; else NULL */
	uint8_t binding;    /* STB_* */
	bool sized;	    /* if not, it reaches to the next symbol but no further than `end` */
};

struct symbol_table {
	struct arena names;
	VECTOR(struct symbol) symbols;
};

/* Copies the name, less any version suffix such as @@GLIBC_2.34. */
void symbol_table_add(struct symbol_table *table, struct symbol symbol);
/* Call before looking anything up. Keeps the best name of each function, and undoes overlaps. */
void symbol_table_finish(struct symbol_table *table);
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);
