/*
 * analysis: what each address in one function points into. Private to this folder.
 *
 * The steps are blocks, values, seeds and the solver, of which the last two run twice. Each has a
 * header, and writes only its own part of the state.
 */
#pragma once

#include "report/recovery/blocks.h"
#include "report/recovery/calls.h"
#include "report/recovery/go_values.h"
#include "report/recovery/headers.h"
#include "report/recovery/objects.h"
#include "report/recovery/seeds.h"
#include "report/recovery/solver.h"

/* The kernel returns an error in place of a pointer, as its negative. */
enum {
	LARGEST_ERROR_NUMBER = 4095
};

struct analysis {
	const struct recovery_context *context;
	struct binary *binary;
	struct debug_info *debug_info; /* or NULL */
	bool is_kernel;		       /* or a module */
	uint64_t entry;
	struct function_info function;
	const struct arch *arch;
	const struct convention *convention;
	struct flow_graph *graph; /* says where control goes */
	struct effects *effects;  /* say all else that each instruction does */

	struct calls calls;
	struct blocks blocks;
	struct values values;
	struct stack_objects stack_objects;
	struct seeds seeds;
	struct solutions solutions;
	struct headers headers;
	uint32_t *dominators; /* of each block, or NO_ID; found when a route is first asked for */
};

/* An answer, and what it was made from. */
struct judged_access {
	struct recovered_access found;
	struct value address;
	struct fact_set facts;
};

/* As recovery_access(). */
struct judged_access recovery_judge(struct analysis *analysis, uint32_t index, uint32_t number);

static inline const struct root *root_of(const struct analysis *analysis, struct value value)
{
	return &analysis->values.roots.at[value.root];
}

/* NULL if no address depends on the root, or it is made of no others. */
static inline struct solution *solver_solution(const struct analysis *analysis, uint32_t root)
{
	uint32_t index = analysis->solutions.of_root ? analysis->solutions.of_root[root] : 0;

	return index ? &analysis->solutions.at[index - 1] : NULL;
}

static inline size_t location_count(const struct analysis *analysis)
{
	return analysis->arch->register_count + analysis->values.slots.count;
}

static inline struct value *exit_state(const struct analysis *analysis, uint32_t block)
{
	return analysis->values.exit_states + block * location_count(analysis);
}

static inline bool value_is_on_stack(const struct analysis *analysis, struct value value)
{
	return root_of(analysis, value)->is_stack;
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
