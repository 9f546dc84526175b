/*
 * language: what debug info leaves unsaid about a programming language and its libraries.
 * Each compilation unit has its own. To add one:
 *  1. Define a struct language in a file of this folder. Any field may be left out.
 *  2. Declare it below, and list it in language.c.
 *  3. If its symbols are mangled, teach report/profile/demangle.c.
 *  4. Add its compiler to tests/e2e/exact_cases.py, and a case for each library type.
 */
#pragma once

#include "common/base/macros.h"

enum type_trait {
	TRAIT_WRAPPER =
		1 << 0, /* only storage for its type parameter, whose members it would hide */
	TRAIT_SEQUENCE = 1 << 1, /* its pointers lead into arrays */
	TRAIT_UNTYPED = 1 << 2,	 /* a sequence whose pointer to bytes leads to its type parameter */
	TRAIT_PAST_END = 1 << 3, /* its pointer is to the end of the object */
	TRAIT_OPAQUE = 1 << 4,	 /* says nothing about the data that is loaded through it */
	TRAIT_BYTE = 1 << 5,	 /* can stand for anything, as char can */
};

struct library_type {
	const char *name; /* with its namespaces; a last * matches any rest */
	unsigned traits;
};

/* What a function of the runtime does that its prototype doesn't show. */
enum routine_role {
	ROUTINE_IS_PLAIN,
	/* These four are passed the descriptor of a type. */
	ROUTINE_MAKES_ONE,
	ROUTINE_MAKES_ARRAY,
	ROUTINE_FINDS_ELEMENT,
	ROUTINE_STARTS_ITERATOR,
	ROUTINE_NEVER_RETURNS,
	ROUTINE_WRITE_BARRIER,
	ROUTINE_UNROLLED_COPY,
	ROUTINE_READS_WORDS, /* at its first argument, which has no type */
	ROUTINE_READS_BYTES,
};

struct runtime_routine {
	const char *pattern; /* for fnmatch() */
	enum routine_role role;
};

/*
 * A member that is declared as a number or an untyped pointer, and the type that it is used as.
 * With no type, it stands for the bytes that follow the struct, and is not declared at all.
 */
struct erased_pointer {
	const char *owner, *member, *type;
};

/* A function of the library that a compiler may call without describing it. */
struct undeclared_routine {
	const char *pattern; /* for fnmatch() */
	const char *type;    /* as in struct type, with a namespace */
	uint8_t pointers;    /* the BIT() of each argument that points to one */
};

struct language {
	uint16_t dwarf_codes[8];		  /* its values of DW_AT_language */
	const char *symbol_prefix;		  /* of its mangled names */
	const char *file_suffix;		  /* needed only if `orders_members_itself` */
	const struct library_type *library_types; /* ends with a zeroed row */
	const char *library_patterns[6];	  /* for the names of all its own types */
	const struct undeclared_routine *undeclared_routines; /* ends with a zeroed row */
	const char *text_routines[8]; /* patterns: see language_handles_text() */
	const char *variant_keyword;  /* for a tagged union, with a space behind it */
	bool has_plain_structs;	      /* with no methods or initialisers, which debug info omits */
	bool may_omit_template_arguments; /* from names, for the reader to put together */
	bool orders_members_itself; /* so that reordering them in the source changes nothing */
	/* Arguments don't follow the C ABI, and any one-word result comes back in a register. */
	bool has_own_convention;
	/* Only Go has these, and with them its convention. Each ends with a zeroed row. */
	const struct runtime_routine *routines;
	const struct erased_pointer *erased_pointers;
};

extern const struct language language_c, language_cxx, language_rust, language_go;

/* These give a language with no field set, if they don't know it. */
const struct language *language_of_dwarf_code(int code);
/* For BTF, which has no units. */
const struct language *language_of_symbol(const char *symbol);
/* For types from a pack, which keeps only the file that declares them. */
const struct language *language_of_file(const char *path);

/* Whether the type, named as in struct type, comes with the language. */
bool language_is_of_library(const struct language *language, const char *name);
enum routine_role language_routine_role(const struct language *language, const char *symbol);
/* NULL if it is none. */
const struct undeclared_routine *language_undeclared_routine(const char *symbol);
/* Whether all that the function gives to memcpy() and its kin is characters. */
bool language_handles_text(const char *symbol);
/* As enum type_trait. */
unsigned language_type_traits(const struct language *language, const char *qualified_name);
