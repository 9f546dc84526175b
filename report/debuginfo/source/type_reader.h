/*
 * type_reader: the part of reading types that is the same for DWARF and BTF. It spells, declares
 * and builds each type once, and guards against cycles. A reader tells it about one entry at a
 * time. It owns all that it returns. The source's lock must be held.
 */
#pragma once

#include "common/base/string_table.h"
#include "report/debuginfo/source/debug_source.h"

/* Deeper nesting than this is broken debug info. */
enum {
	MAX_NESTING = 256
};

/* An entry that describes a type. Only its reader knows what these point to. */
struct type_node {
	const void *entry; /* tells it from all others */
	const void *unit;
};

enum syntax_kind {
	SYNTAX_NAME,
	SYNTAX_POINTER, /* or reference */
	SYNTAX_QUALIFIER,
	SYNTAX_ARRAY,
	SYNTAX_FUNCTION,
};

/* How C derives a type from `target`: char *const is the qualifier "const" on char *. */
struct type_syntax {
	enum syntax_kind kind;
	struct type_node target;
	const char *mark;	   /* what it adds: "*", "const", "[2][3]", or "" for nothing */
	const char *declared_mark; /* if a declaration needs another; or NULL */
	const char *name;	   /* its whole spelling, or NULL if it is derived */
};

struct parameter_list {
	VECTOR(struct type_node) types;
	bool is_variadic;
	bool is_prototyped; /* with no types: "(void)", and not "()" */
};

/* `self` is the reader's own struct, as in struct debug_source_ops. */
struct type_reader_ops {
	struct type_syntax (*syntax)(void *self, struct type_node node);
	void (*list_parameters)(void *self, struct type_node function, struct parameter_list *list);
	/* Never NULL. Is called once for each node. */
	struct type *(*build)(void *self, struct type_node node);
	/* Adds the pointee, prototype or vtable that type_reader_defer() put off. */
	void (*complete)(void *self, struct type_node node, struct type *type);
	bool hides_casts; /* as in struct type */
};

struct type_reader {
	const struct type_reader_ops *ops;
	struct debug_info *source;
	uint32_t origin; /* as in struct type */
	struct arena arena;
	struct string_table strings;
	KEY_TABLE(struct type_memo {
		const void *key; /* a node's entry */
		struct type *type;
		const char *spelling;
		bool type_begun;
		bool spelling_begun;
	}) memos;
	unsigned depth;
};

void type_reader_free(struct type_reader *reader);
/* The node's type, which is opaque if the entry makes no sense. */
struct type *type_reader_get(struct type_reader *reader, struct type_node node);

/* For `build`: a type with the node's spelling. The caller fills in the rest, and calls
 * type_finish(). */
struct type *type_reader_new(struct type_reader *reader, struct type_node node, enum type_kind kind,
			     uint64_t size);
/* Has `complete` called when the rest of `type` is first asked for. */
void type_reader_defer(struct type_reader *reader, struct type_node node, struct type *type);
/* For `build` too, but these give finished types. */
struct type *type_reader_opaque(struct type_reader *reader, struct type_node node);
/* A pointer or a function, whose rest is deferred. Function types differ only in `salt`. */
struct type *type_reader_lazy(struct type_reader *reader, struct type_node node,
			      enum type_kind kind, uint64_t salt);
struct type *type_reader_array(struct type_reader *reader, struct type_node node,
			       struct type *element, uint64_t count);

/* spelling.c */
/* A string that lasts as long as the reader. */
PRINTF_LIKE(2) const char *type_reader_format(struct type_reader *reader, const char *format, ...);
/* Left to right, as in "const char*", "int[4]*" and "void()*". */
const char *type_reader_spell(struct type_reader *reader, struct type_node node);
/* As C would declare `name`: "int (*name)[4]". */
const char *type_reader_declare(struct type_reader *reader, struct type_node node,
				const char *name);
/* Whether it takes more to declare a member than putting its name after this spelling. */
bool spelling_needs_declarator(const char *spelling);
