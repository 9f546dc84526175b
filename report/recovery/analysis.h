/*
 * analysis: what each address in one function points into. Private to this folder.
 *
 * It has four steps, of which the last two run twice:
 * - blocks: cuts the function into basic blocks.
 * - values: describes every register and stack slot as "root plus constant", where a root stands
 *   for the result of one operation or the meeting of paths. Copies and spills share their root.
 * - seeds: notes where the debug info, or a typed use, says what a root points to.
 * - solver: carries that through loads, sums and joins, to a fixed point.
 *
 * A seed holds at an access only if every path through the access passes it, before or after,
 * so knowledge flows backward as well as forward, and a cast on one branch stays on that branch.
 */
#pragma once

#include "common/base/key_table.h"
#include "common/base/string_table.h"
#include "report/recovery/facts.h"
#include "report/recovery/recovery.h"

/* The kernel returns an error in place of a pointer, as its negative. */
enum {
	LARGEST_ERROR_NUMBER = 4095
};

struct block {
	uint32_t first; /* instructions; none in a block that only joins or begins paths */
	uint32_t end;
	u32_vector predecessors;
	u32_vector successors;
	uint32_t rank;	  /* in reverse postorder, or NO_ID if nothing reaches it */
	bool is_entrance; /* control comes from outside to its one successor */
	bool leaves;	  /* control may go on outside the function */
};

struct value {
	uint32_t root;
	int32_t offset;
};

/* Roots that every function has. */
enum {
	ROOT_UNKNOWN, /* of a stack slot whose contents were not seen */
	ROOT_ZERO,
	ROOT_IMAGE, /* where the binary was loaded */
	ROOT_FRAME, /* the stack pointer before the call */
	ROOT_THREAD_POINTER,
	ROOT_THREAD_BLOCK, /* the binary's thread-local variables */
	ROOT_PER_CPU,	   /* what turns the address of a per-CPU variable into some CPU's copy */
	FIXED_ROOTS,
};

enum root_kind {
	ROOT_IS_OPAQUE,
	ROOT_IS_JOIN,	  /* of what each predecessor of `block` has in key.location */
	ROOT_IS_CHOICE,	  /* a or b */
	ROOT_IS_SUM,	  /* a + factor * b */
	ROOT_IS_MULTIPLE, /* of `factor`, by masking */
	ROOT_IS_BOOLEAN,  /* 0 or 1; in the low byte alone, if `narrow` */
	ROOT_IS_LOAD,	  /* from address a */
	ROOT_IS_RESULT,	  /* of a call */
	ROOT_IS_IMPORT,	  /* the address of another binary's variable, from the GOT */
};

/*
 * A number that is `residue` plus some multiple of `modulus`. Modulus 0 is just `residue`.
 * The residue is left large after 64-bit arithmetic, where it can hold a member's offset.
 */
struct congruence {
	uint64_t modulus;
	int64_t residue;
};

struct root {
	struct root_key {
		uint32_t place;	   /* an instruction, or their count plus a block */
		uint32_t location; /* a register, REGISTER_COUNT plus a slot, or an address operand
				    */
	} key;
	enum root_kind kind;
	bool narrow;   /* made by 32-bit arithmetic, so it is no pointer */
	bool is_stack; /* the stack pointer after it was realigned */
	uint32_t block;
	struct value a;
	struct value b;
	int32_t factor;
	uint32_t last_seed; /* an index into `seeds`, plus one */
	uint32_t solution;  /* an index into `solutions`, plus one */
};

/* One fact about one root. `attested` has the blocks in which something says so. */
struct seed {
	struct seed_key {
		uint64_t identity;
		uint32_t root;
		int32_t start;
	} key;
	struct fact fact;
	uint32_t previous;	   /* the root's, plus one */
	uint32_t last_attestation; /* plus one */
	uint8_t *marks; /* for each block, once it has been asked about in one that is not attested
			 */
	bool marks_are_current;
};

struct attestation {
	uint64_t key;	   /* seed << 32 | block */
	uint32_t previous; /* the seed's, plus one */
};

struct search_step {
	uint32_t block;
	uint32_t came_from; /* a step, or NO_ID */
};

struct solution {
	uint32_t root;
	bool decided;
	bool abandoned; /* it would not settle */
	uint32_t evaluated_at;
	uint32_t changed_at;
	struct congruence congruence;
	struct fact_set facts; /* true wherever the root is */
};

/* A variable, or a piece of one, in the stack frame. */
struct stack_object {
	struct value address; /* of the piece */
	const struct placement *placement;
};

struct callee {
	uint64_t key; /* its address */
	uint32_t changed_registers;
};

struct known_prototype {
	struct {
		int64_t address; /* of the callee, or of its slot in the GOT */
		uint64_t is_slot;
	} key;
	const struct prototype *prototype; /* or NULL */
};

struct instruction_values {
	struct value registers[REGISTER_COUNT]; /* before it runs */
	struct value address;			/* of its memory operand */
	struct value loaded;			/* by a 64-bit move */
	uint32_t block;
};

struct analysis {
	const struct recovery_context *context;
	struct binary *binary;
	struct debug_info *debug_info; /* or NULL */
	bool is_kernel;		       /* or a module */
	uint64_t entry;
	struct function_info function;
	struct flow_graph *graph;

	VECTOR(struct block) blocks;
	u32_vector order;	/* reverse postorder */
	uint32_t main_entrance; /* a block, or NO_ID */

	KEY_TABLE(struct root) roots;
	struct instruction_values *values;
	KEY_TABLE(struct callee) callees;
	KEY_TABLE(struct known_prototype) prototypes;
	KEY_SET(struct value) slots;
	struct value *exit_states; /* for each block, each register and then each slot */
	struct value body_values[REGISTER_COUNT];  /* of the stack and frame pointers */
	VECTOR(struct stack_object) stack_objects; /* by address */
	uint32_t largest_stack_object;

	KEY_TABLE(struct seed) seeds;
	KEY_TABLE(struct attestation) attested;
	struct arena marks;
	uint32_t *visit_marks;
	struct search_step *search;
	uint32_t visit;

	VECTOR(struct solution) solutions;
	uint32_t clock;
};

static inline size_t location_count(const struct analysis *analysis)
{
	return REGISTER_COUNT + analysis->slots.count;
}

static inline struct value *exit_state(const struct analysis *analysis, uint32_t block)
{
	return analysis->exit_states + block * location_count(analysis);
}

static inline bool value_equal(struct value a, struct value b)
{
	return a.root == b.root && a.offset == b.offset;
}

static inline struct value value_plus(struct value value, int64_t addend)
{
	return (struct value){ value.root, (uint32_t)value.offset + (uint32_t)addend };
}

static inline bool value_is_on_stack(const struct analysis *analysis, struct value value)
{
	return analysis->roots.at[value.root].is_stack;
}

/* For a fact about what a pointer leads to. The kernel uses container_of everywhere. */
static inline uint32_t pointee_flags(const struct analysis *analysis, const struct type *pointee)
{
	return analysis->is_kernel || (pointee->hides_casts && type_is_aggregate(pointee))
		       ? FACT_MAY_BE_MEMBER
		       : 0;
}

static inline bool is_in_got(const struct analysis *analysis, uint64_t address)
{
	return analysis->binary->file && elf_file_in_got(analysis->binary->file, address);
}

/* Whether a plain number in the code can be the address of a global. */
static inline bool may_be_address(const struct analysis *analysis, int32_t number)
{
	const struct elf_file *file = analysis->binary->file;

	/* The kernel lies in the top 2 GiB. */
	return analysis->is_kernel ? number < -LARGEST_ERROR_NUMBER
				   : number > 0 && file && !file->position_independent;
}

/* blocks.c */
void blocks_build(struct analysis *analysis);

/* values.c, and transfer.c for one instruction */
void values_compute(struct analysis *analysis);
struct value values_new_root(struct analysis *analysis, uint32_t block, struct root root);
/* a + factor * b, in terms of the root of one of `known` that is that sum; or ROOT_UNKNOWN. */
struct value values_find_sum(const struct analysis *analysis, const struct value *known,
			     size_t count, struct value a, struct value b, int64_t factor);
/* Applies instruction `index` to `state`. `escaped` marks the slots that a callee may change. */
void values_transfer(struct analysis *analysis, uint32_t index, struct value *state,
		     const bool *escaped);

/* objects.c: variables that lie at known addresses */
/* What a placement's anchor and addend come to at instruction `index`. */
struct value placement_value(const struct analysis *analysis, const struct placement *placement,
			     uint32_t index);
void objects_find_on_stack(struct analysis *analysis);
/* `index` NO_ID means at any time. Pieces of variables count only if `with_pieces`. */
void objects_on_stack(const struct analysis *analysis, struct value address, uint32_t index,
		      bool with_pieces, struct fact_set *facts);
void objects_static(const struct analysis *analysis, struct value address, struct fact_set *facts);
/* Whether a load from `address` gives ROOT_PER_CPU. */
bool objects_hold_per_cpu_base(const struct analysis *analysis, struct value address);

/* calls.c. A tail call counts too. */
bool calls_is_call(const struct analysis *analysis, const struct instruction *instruction);
/* NULL if it is not known. Indirect calls are known only once the solver has run. */
const struct prototype *calls_prototype(struct analysis *analysis, uint32_t index);
/* If `loaded` was read from a vtable: what it is, and the object that led there. Else NULL. */
const struct vtable_entry *calls_vtable_entry(struct analysis *analysis, struct value loaded,
					      uint32_t index, struct value *object);
/* The BIT() of each register that the call may change. */
uint32_t calls_changed_registers(struct analysis *analysis, const struct instruction *call);
const struct prototype *calls_own_prototype(const struct analysis *analysis);

/* seeds.c */
void seeds_from_debug_info(struct analysis *analysis);
/* From what the solver has found. */
void seeds_from_uses(struct analysis *analysis);

/* seed_reach.c */
void seeds_attest_in(struct analysis *analysis, uint32_t id, uint32_t block);
/* Adds the facts about `root` that hold in `block`. */
void seeds_holding(struct analysis *analysis, uint32_t root, uint32_t block,
		   struct fact_set *facts);

/* solver.c */
void solver_run(struct analysis *analysis);
/* What lies around address `value` at instruction `index`. False while that is undecided. */
bool solver_facts(struct analysis *analysis, struct value value, uint32_t index,
		  struct fact_set *facts);
/* What the pointer stored at `address` points to. */
bool solver_pointees(struct analysis *analysis, struct value address, uint32_t index,
		     struct fact_set *pointees);
