/*
 * fake_program: one function in a tiny binary, with debug info that a test states directly.
 *
 * The function is at TINY_CODE. It may call these, and use these variables:
 *     0x1800  leaf(), which only returns        0x2000  the GOT slot of an extern struct node
 *     0x1900  void visit(struct node *)         0x3000  struct node first
 *     0x1910  struct node *find(void)           0x3100  struct node nodes[8]
 *     0x1920  abort()                           %gs:0x4000  this_cpu_off
 *     0x1930  a function with no prototype      0x3800  Go's descriptor of struct node
 *     0x1940  Go's runtime.newobject()
 *     0x1810  void *get(void), which returns &first
 */
#pragma once

#include "report/recovery/recovery.h"

enum fake_type {
	NO_TYPE,
	CHAR,
	LONG,
	NODE,	      /* { long key; struct node *left, *right; long value; } */
	NODE_POINTER, /* struct node * */
	NODES,	      /* struct node[8] */
	LIST,	      /* { struct node *head; long count; } */
	LINK,	      /* { long next, previous; } */
	TASK,	      /* { long id; struct link link; } */
	TABLE,	      /* { long count; long slots[4]; } */
	BOX,	      /* { void *data; long size; } */
	POOL,	      /* { long used; char bytes[64]; } */
	SHAPE,	      /* { long area; } */
	CIRCLE,	      /* { struct shape shape; long radius; } */
	SQUARE,	      /* { struct shape shape; long side; } */
	POLYGON,      /* { struct shape shape; char sides[8]; }, which no variable points to */
	DERIVED,      /* has struct shape as a virtual base, whose offset is at -24 in the vtable */
	FROM_BTF,     /* { long a, b; }, with hides_casts */
	VOID,
	VALUE,	   /* union { struct node *node; void *other; } */
	HEADER,	   /* { long count; long data[]; }, which an inline function makes from a void * */
	CHUNK,	   /* glibc's malloc_chunk: { long previous_size, size; } */
	BASE_NODE, /* std::_List_node_base: { long next; } */
	LIST_NODE, /* { BASE_NODE; long value; }, which the function has a pointer to */
	LETTERS,   /* { char first, second; } */
	ANY_EVENT, /* { long kind; } */
	EVENT,	   /* union { ANY_EVENT; LINK; LIST; } */
	REF,	   /* { long count; } */
	ROSTER,	   /* { REF; struct node entries[]; }, which no variable points to */
	BARE_NODE, /* Abseil's btree_node, of one byte and no members */
	FAKE_TYPES
};

/* It is live from instruction number `from` of the function to its end. */
struct fake_variable {
	enum fake_type type; /* what a register points to, or what the frame holds */
	uint8_t anchor;	     /* a register, or ANCHOR_FRAME */
	uint32_t from;
	uint32_t to;		  /* if not 0, the first instruction at which it is dead */
	int32_t offset;		  /* from the CFA, or added to the register */
	bool points_there;	  /* with ANCHOR_FRAME: that address is its value */
	bool lives_there;	  /* with a register: the variable is at that address */
	bool is_single;		  /* it has no location list */
	uint32_t declared_line;	  /* the function begins on line 1, and all its code is on line 2 */
	uint16_t declared_column; /* that code is in column 20 */
};

struct fake_function {
	const char *code;
	size_t size;
	enum fake_type rdi, rsi, rdx, result; /* what they point to, by the prototype */
	struct fake_variable variables[3];
	bool in_kernel;
	bool is_go;
	bool position_dependent;
	const struct arch *arch; /* if not x86-64; `rdi` is then its first argument, and so on */
};

struct fake_program;

struct fake_program *fake_program_create(const struct fake_function *function);
void fake_program_destroy(struct fake_program *program);
DEFINE_CLEANUP(struct fake_program, fake_program_destroy)

/* It belongs to the program. */
struct analysis *fake_program_analysis(const struct fake_program *program);
