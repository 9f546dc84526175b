/*
 * rules: the judgement calls of type recovery. Debug info says nothing of most addresses, and casts
 * leave no trace in machine code, so each rule is a bet on what programs usually do.
 *
 * A step notes the rules that it applies in the fact set that it makes, and --explain prints them.
 * A new rule needs a name in explain.c, a case in test_recovery_rules.c, and a line in
 * prec-types(7).
 */
#pragma once

#include "common/base/macros.h"

enum rule {
	RULE_NONE,

	/* Seeds: what states the type that a value points to. */

	/* The location list of a pointer variable types the value, and all copies of it.
	 *     struct node *p = arg;
	 *     p->key; */
	RULE_VARIABLE,
	/* The function's prototype types its argument registers on entry.
	 *     long f(struct node *p)
	 *     { return p->key; } */
	RULE_PARAMETER,
	/* A value has the type of the parameter that it is passed to.
	 *     void visit(struct node *);
	 *     visit(v); ((struct node *)v)->key; */
	RULE_ARGUMENT,
	/* A value that is returned has the function's result type.
	 *     struct node *make(void)
	 *     { void *v = malloc(n); ((struct node *)v)->key = 0; return v; } */
	RULE_RETURNED,
	/* A value has the type of the pointer that it is stored in.
	 *     list->head = v;
	 *     ((struct node *)v)->key; */
	RULE_STORED,
	/* A value that is read from a variable's stack slot has its type, wherever it came from.
	 *     struct node *p = v;  // at -O0
	 *     p->key; */
	RULE_RELOADED,
	/* What is stated of a phi node holds for each operand, if its block can go nowhere else.
	 *     if (c) { ((struct node *)v)->key; w = v; } else { w = u; }
	 *     struct node *p = w; */
	RULE_PHI_OPERAND,
	/* If base + i * sizeof(T) points to a T, then base points into an array of T.
	 *     struct node *p = (struct node *)v + i;
	 *     ((struct node *)v)->key; */
	RULE_ARRAY_BASE,
	/* Without location lists, gcc names one register for a variable, which holds much else.
	 * That types a value only if nothing else does, and each access through it fits exactly.
	 *     struct node *p = box->data;  // in a huge function
	 *     p->key; */
	RULE_HOME_REGISTER,
	/* If a void * points just past a struct, that is a header, and not the first of an array.
	 *     struct header *h; void *table = h + 1;
	 *     ((struct cell *)table)[i].next;  // no type */
	RULE_PAYLOAD,

	/* Where a seed holds, outside the blocks that state it. */

	/* It holds if every path from the value's definition to here passes it.
	 *     visit(v);
	 *     if (c) ((struct node *)v)->key; */
	RULE_EARLIER_USE,
	/* It holds if every path from here to an exit passes it.
	 *     ((struct node *)v)->key;
	 *     if (c) log(); visit(v); */
	RULE_LATER_USE,
	/* Otherwise it is ignored, so that a cast on one branch stays on that branch.
	 *     if (is_node) visit(v);
	 *     else ((struct leaf *)v)->value;  // not a node */
	RULE_OTHER_PATH,

	/* Seeds keep the rules above. Fact sets note those from here on. */
	FIRST_NOTED_RULE,

	/* Variables at known addresses. */

	/* An address in the frame is in the variables that are live there at that instruction.
	 *     struct node local;
	 *     local.key; */
	RULE_STACK_VARIABLE = FIRST_NOTED_RULE,
	/* Where no variable lives in the frame, one that points there tells what does. It also
	 * overrules a variable that has no such object there, as slots are shared.
	 *     visit(&(struct node){ .key = 1 });  // inlined, with a parameter `p`
	 *     p->key; */
	RULE_TEMPORARY,
	/* A constant address is in the global, thread-local or per-CPU variable that covers it.
	 *     static struct node first;
	 *     first.key; */
	RULE_GLOBAL,
	/* A GOT slot for another binary's variable points to the type that is declared here.
	 *     extern struct node first;
	 *     first.key; */
	RULE_IMPORTED,
	/* In position-dependent code, a displacement that is a global's address is the base.
	 *     static struct node table[8];
	 *     table[i].key;  // the register holds only i * sizeof(struct node) */
	RULE_ABSOLUTE_BASE,
	/* One address may serve several globals, or the frame's arrays. A displacement after the
	 * index then says which. A negative one may also be a step back in the first.
	 *     static struct list lists[8]; static struct node table[8];
	 *     table[i].key;  // *(lists + 32 * i + 128) */
	RULE_ANCHOR,
	/* A table that the flow graph found for a switch is an array of offsets or of addresses.
	 *     switch (kind) { case 0: ... }  // int32_t, via jump table of f */
	RULE_JUMP_TABLE,
	/* Read-only data that has no name, and is indexed by just the size of the load, is an array
	 * of scalars of that size.
	 *     switch (kind) { case 0: return 7; ... }  // int32_t, via constant table of f */
	RULE_CONSTANT_TABLE,

	/* What is stated on another path, where nothing else gives a type. */

	/* An access before any branch is to the same type on all paths. So a value's only stated
	 * struct holds everywhere, if such an access is past the head that its kin might share, and
	 * all others fit too.
	 *     if (i >= unbox(value)->count) complain(unbox(value));  // takes a struct table *
	 *     else unbox(value)->slots[i]; */
	RULE_EARLY_ACCESS,

	/* How facts pass through operations. */

	/* A value that is loaded from a pointer of known type points to that type's target.
	 *     struct list { struct node *head; } *list;
	 *     list->head->key; */
	RULE_LOADED_POINTER,
	/* If the best fact makes that pointer a void *, another fact may say what it points to.
	 *     struct node **slot = (struct node **)&box->data;
	 *     (*slot)->key; */
	RULE_VOID_POINTER,
	/* If just one of a union's pointers has a type, a struct, that is taken if it fits well.
	 * An index in units of one struct's size rules out the others.
	 *     union { struct node *node; void *other; long number; } *u;
	 *     u->node->key; */
	RULE_UNION_POINTER,
	/* An access just before an object is to the one header that fits exactly, of those that
	 * the unit's inline functions make from a pointer.
	 *     static inline struct header *header_of(void *p);
	 *     header_of(node)->references++; */
	RULE_HEADER,
	/* An access past a container's base node is to the one node type that fits exactly, of
	 * those that the nearest inlined code has pointers to.
	 *     std::_List_node_base *p;
	 *     static_cast<std::_List_node<struct node> *>(p)->_M_storage.key; */
	RULE_DERIVED_NODE,
	/* The node of Abseil's B-tree is a class with no members, which lays out its bytes by hand.
	 * An access to them names just the class.
	 *     absl::container_internal::btree_node<params> *node;
	 *     node->finish(); */
	RULE_BARE_NODE,
	/* In C, an index past a struct is into the one struct of the unit that begins with it, and
	 * has such an array there.
	 *     struct shape *s; struct polygon { struct shape shape; int sides[8]; };
	 *     ((struct polygon *)s)->sides[i]; */
	RULE_EXTENSION,
	/* In C, an access past a struct is to the unit's one union of kinds that begin as it does.
	 *     union event { struct any any; struct key key; struct motion motion; };
	 *     struct any *a; ((union event *)a)->key.code;  // union event.{key|motion} */
	RULE_VARIANT,
	/* A call returns what its prototype says, be it direct, virtual or through a pointer.
	 *     struct node *find(void);
	 *     find()->key; */
	RULE_CALL_RESULT,
	/* Go's runtime makes or finds an object of the type whose descriptor it is passed.
	 *     book[id].price  // runtime.mapaccess1_fast64(&type of book, book, id) */
	RULE_RUNTIME_TYPE,
	/* Where an interface's first word equals a descriptor or an itab, its second has that type.
	 *     if share, ok := asset.(*Share); ok { share.count++ } */
	RULE_TYPE_ASSERTION,
	/* Go's nil check reads no member. It waits in place of the next access to its cache line.
	 *     testb %al, (%rax); movq 8(%rax), %rcx */
	RULE_NIL_CHECK,
	/* A void * result that nothing else types is what all its returns give, if the function is
	 * small and no allocator.
	 *     void *first(struct list *l) { return l->head; }
	 *     ((struct node *)first(l))->key; */
	RULE_CALLEE_RESULT,
	/* An object's address plus an offset from its own vtable is a virtual base.
	 *     struct derived : virtual base {} *d;
	 *     d->member_of_base; */
	RULE_VIRTUAL_BASE,
	/* A per-CPU pointer plus a CPU's offset keeps its type.
	 *     struct queue __percpu *q;
	 *     this_cpu_ptr(q)->length; */
	RULE_PER_CPU,
	/* In a sum, the operand with a type is the pointer, and the other an index.
	 *     struct node *p;
	 *     p[i].key; */
	RULE_INDEX,
	/* If both operands have a type, either could be the pointer, and the sum has none,
	 * unless just one is known to be a multiple of something.
	 *     struct node *p; struct list *q;
	 *     *((char *)p + (uintptr_t)q); */
	RULE_TWO_POINTERS,
	/* The difference of two pointers to T is a multiple of sizeof(T).
	 *     struct node *p, *q, *copy;
	 *     copy[p - q].key; */
	RULE_POINTER_DIFFERENCE,
	/* The result of 32-bit arithmetic is no pointer.
	 *     uint32_t low = (uintptr_t)p;
	 *     *(long *)(uintptr_t)low;  // no type */
	RULE_NARROW,
	/* A value whose facts still change after many passes of the solver gets none.
	 *     for (;;) { z = y; y = x; ...; b = a; a += 1; }  // dozens of copies
	 *     *z; */
	RULE_UNSETTLED,

	/* Arrays. */

	/* A pointer that steps by a multiple of sizeof(*p) is in an array.
	 *     for (struct node *p = first; p < end; p++)
	 *         p[1].key; */
	RULE_ARRAY_STEP,
	/* Many a stride is a multiple of a small struct's size by chance. So an index that steps
	 * over more than four of them shows no array, unless it is the counter of an unrolled loop.
	 *     struct ref { int count; } *r;
	 *     ((struct slot *)(r + 2))[i].key;  // no type, if a slot has 40 bytes */
	RULE_LONG_STEP,
	/* If *p may be a member of a larger struct, as in the kernel or with BTF, only a step of
	 * exactly sizeof(*p) proves an array. A longer one may walk the outer structs.
	 *     struct link *p = &tasks[0].link;
	 *     p = (void *)p + i * sizeof(struct task);  // no type */
	RULE_LONE_MEMBER,
	/* For the same reason, a variable step backward from it may be container_of().
	 *     struct link *p;
	 *     *(long *)((void *)p - list->link_offset);  // no type */
	RULE_STEP_BACK,
	/* Scalars of one type, a whole number of them apart, are in an array. Structs need not be.
	 *     long *p = v, *q = p + 2;
	 *     p[1]; */
	RULE_SCALAR_ARRAY,
	/* If a struct is known to be just where p[k] would have one as a member, p is in an array.
	 *     struct task *p; unlink(&p[-1].link);
	 *     p[-1].link.next;  // struct task.link.next */
	RULE_NEIGHBOUR_MEMBER,
	/* A variable offset into a struct is in the one array whose elements fit the stride.
	 *     struct table { long count; int slots[8]; } *t;
	 *     t->slots[i]; */
	RULE_INNER_ARRAY,
	/* An index that starts just past a struct which was cast from another type is into a table
	 * that follows it. So is a sum of two unlike indexes, past a flexible array.
	 *     unsigned *words; struct header *h = (struct header *)words;
	 *     ((struct cell *)(h + 1))[i].next;  // no type */
	RULE_PAST_HEADER,
	/* In C, a step from a struct that begins another, by the size of that one's flexible
	 * array's elements, shows no array of the first. If it is longer than the first, it is in
	 * the other. struct ref { int count; } *r; struct table { struct ref ref; long slots[]; };
	 *     ((struct table *)r)->slots[i];  // not r[2 * i + 2].count */
	RULE_TABLE_HEAD,
	/* glibc's chunks tile the heap, so a variable offset from one leads to another.
	 *     struct malloc_chunk *p;
	 *     chunk_at_offset(p, size)->mchunk_size; */
	RULE_NEXT_CHUNK,

	/* Where paths meet, at a phi node or a conditional move. */

	/* A null pointer is never followed, so it is ignored. So is one that a branch has just
	 * found to be null, and ERR_PTR() in the kernel. p = c ? node : NULL; p->key; */
	RULE_NULL_IGNORED,
	/* Two offsets in one struct, or an index that is 0 or 1, count for both members.
	 *     link = c ? &p->left : &p->right;
	 *     *link; */
	RULE_EITHER_MEMBER,
	/* Different types keep the member or base class that they have in common there.
	 *     p = c ? (struct shape *)circle : (struct shape *)square;
	 *     p->area; */
	RULE_COMMON_BASE,
	/* Any other fact is dropped, unless all paths have it.
	 *     v = c ? (void *)node : (void *)list;
	 *     *(long *)v;  // no type */
	RULE_PATHS_DIFFER,

	/* Facts that don't fit the access, which is then taken to follow a cast. */

	/* The access touches no member: it is before the object, past it, or in padding.
	 *     struct node *p;
	 *     ((struct header *)p)[-1].size; */
	RULE_NO_MEMBER,
	/* The access takes a part of one scalar member, and more besides.
	 *     struct node *p;
	 *     *(long *)((char *)p + 4); */
	RULE_CUT_MEMBER,
	/* A variable offset fits none of the struct's arrays, or fits several.
	 *     struct node *p;
	 *     *((char *)p + offset); */
	RULE_STRAY_INDEX,
	/* The size, alignment or register class of the access is wrong for the scalar.
	 *     long *p;
	 *     *(double *)p * 2; */
	RULE_WRONG_SCALAR,
	/* Bytes that are read a word at a time are often a struct, unless a member led to them,
	 * the word is misaligned, or the pointer is a cursor: it moves by single bytes, and does so
	 * twice, or on some path, or a variable points just there.
	 *     char *buffer;
	 *     ((struct header *)buffer)->size; */
	RULE_WIDE_BYTES,
	/* BTF shows no casts, so a misaligned access, or one past a last array[1], is taken as one.
	 *     struct node *tagged;
	 *     ((struct leaf *)((char *)tagged - 1))->value; */
	RULE_HIDDEN_CAST,

	/* The choice among facts that fit. */

	/* A struct wins over its own members, over an array that it has, and over any scalar.
	 *     struct link *l = &task->link;
	 *     l->next;  // struct task.link.next */
	RULE_OUTER_TYPE,
	/* An array of bytes is no answer where a struct is known to be in it, even past that
	 * struct's end, nor for a word of a free list's item: union item { item *next; char[]; }.
	 *     struct node *p = (struct node *)pool->bytes;
	 *     p->key; */
	RULE_NOT_STORAGE,
	/* A struct that has just such a member wins over one that has a part of a scalar there.
	 *     struct counts { int hits, misses; } *c = v; struct node *p = v;
	 *     c->hits; */
	RULE_EXACT_FIT,
	/* Of scalars, prefer one that is not char, then one that a member led to, then one that
	 * this block states.
	 *     char *bytes = (char *)numbers;
	 *     *bytes;  // long */
	RULE_BEST_SCALAR,
	/* Of unrelated structs, take the largest stated part that all of them contain.
	 *     struct shape *s = v; struct circle *c = v; struct square *q = v;
	 *     s->area;  // struct shape */
	RULE_SHARED_PART,
	/* Failing that, take the only one that this block states. Otherwise it is ambiguous.
	 * What RULE_PHI_OPERAND brings is stated in the next block.
	 *     struct list *l = v;
	 *     if (c) { struct node *p = v; p->key; } */
	RULE_STATED_HERE,

	/* These shape blocks, values and seeds before there are facts, so --explain omits them. */
	FIRST_UNNOTED_RULE,

	/* Control does not go on after a call of a function that is declared not to return.
	 *     if (c) { p = other; abort(); }
	 *     p->key;  // only one path leads here */
	RULE_NO_RETURN = FIRST_UNNOTED_RULE,
	/* Kernel code that no jump leads to is a fault handler or is behind a static key. It keeps
	 * the function's variables as they are, so it is ignored where it rejoins.
	 *     if (static_branch_unlikely(&key)) trace();
	 *     p->key; */
	RULE_DORMANT_CODE,
	/* A call of a small leaf function changes only the registers that it writes (-fipa-ra).
	 *     leaf();
	 *     p->key;  // p stayed in a caller-saved register */
	RULE_LEAF_CALLEE,
	/* A call may change the stack slots of an object whose address was taken, and no others.
	 *     void *v = node; replace(&v);
	 *     *(long *)v;  // no type */
	RULE_ESCAPED_SLOT,
	/* In the source before a variable's declaration, its stack slot may hold a temporary.
	 *     visit(&(struct node){ .key = 1 });  // not in `buffer`
	 *     char buffer[100]; */
	RULE_UNDECLARED,
	/* Go places a variable wherever its value is, even before it is assigned. So a value that
	 * is older gets the variable's type only if it is followed right after the declaration.
	 *     var node *Node
	 *     if isLeaf { return (*Leaf)(p).value }  // not a Node
	 *     node = (*Node)(p) */
	RULE_UNASSIGNED,
	/* An unrolled loop may be entered after a part of a turn, which counts as a turn.
	 *     if (n & 1) p++->key = 0;
	 *     for (; p < end; p += 2) p[0].key = p[1].key = 0; */
	RULE_PEELED_TURN,
	/* A word that is moved out of a vector register is one of the two that were just loaded.
	 *     struct node *left = p->left, *right = p->right;  // by one load
	 *     left->key; */
	RULE_VECTOR_WORD,
	/* Paths that really meet agree on the stack pointer. If not, one follows a call that never
	 * returns, and the other is right.
	 *     if (c) die(a, b, c, d, e, f, pushed);
	 *     local.key; */
	RULE_AGREED_STACK,
	/* In the kernel, a pointer that is stored in its own object takes no type from that.
	 *     head->first = (struct node *)head;  // an empty list
	 *     head->count;  // not a node */
	RULE_EMPTY_LIST,

	RULE_COUNT
};

/* The rule_bit() of each. */
typedef uint64_t rule_set;
_Static_assert(FIRST_UNNOTED_RULE - FIRST_NOTED_RULE <= 64, "a rule_set has too few bits");

static inline rule_set rule_bit(enum rule rule)
{
	return BIT(rule - FIRST_NOTED_RULE);
}
