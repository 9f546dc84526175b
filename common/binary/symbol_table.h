/* symbol_table: which function an address lies in. Owns its names. A zeroed table is empty. */
#pragma once

#include "common/base/arena.h"
#include "common/base/key_table.h"

struct symbol {
	uint64_t start;
	uint64_t end;
	const char *name;   /* mangled; "" for a function known only by its extent */
	const char *target; /* for a PLT stub, the function that it leads to; else NULL */
	uint8_t binding;    /* STB_* */
	bool sized;	    /* if not, it reaches to the next symbol but no further than `end` */
	bool has_alias;	    /* another function of its size starts here, and may be a folded one */
};

/* Compilers move the unlikely parts of foo to foo.cold. */
static inline bool symbol_is_cold_part(const struct symbol *symbol)
{
	return strstr(symbol->name, ".cold");
}

/* As by C++ or Rust. */
static inline bool symbol_is_mangled(const char *name)
{
	return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

/* By their names alone. */
bool symbol_is_cold_part_of(const struct symbol *part, const struct symbol *parent);

/* In C++, the variants of a constructor differ in one digit, as C1 and C2; so do a destructor's. */
bool symbols_name_one_function(const char *a, const char *b);

struct symbol_table {
	struct arena names;
	VECTOR(struct symbol) symbols;
	/* How many symbols start before each stretch of 2^`shift` bytes. Saves most of a search. */
	u32_vector before_stretch;
	unsigned shift;
	/* For symbol_table_namesake(): chains of indexes plus one. */
	KEY_TABLE(struct {
		uint64_t key;
		uint32_t last;
	}) stems;
	u32_vector earlier_namesakes;
};

/* Copies the name, less any version suffix such as @@GLIBC_2.34. */
void symbol_table_add(struct symbol_table *table, struct symbol symbol);
/* Call before looking anything up. Keeps the best name of each function, and undoes overlaps. */
void symbol_table_finish(struct symbol_table *table);
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
/*
 * Lists the symbols that share `name` up to its first dot: the one after `previous`, which is NULL
 * at first; or NULL. The first call indexes the table, which must not change afterwards.
 */
const struct symbol *symbol_table_namesake(struct symbol_table *table, const char *name,
					   const struct symbol *previous);
void symbol_table_free(struct symbol_table *table);
