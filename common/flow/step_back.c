#include "common/flow/step_back.h"

#include "common/flow/candidates.h"
#include "common/flow/penalty.h"

enum {
	EVIDENCE_REACH = 8 /* instructions */
};

/* A candidate, with all that is needed of the graph. */
struct suspect {
	struct candidate candidate;
	struct instruction instruction; /* the blamed one, or zeros */
	struct evidence evidence;	/* what must hold if control came this way */
	const struct lost_address *lost;
	uint8_t site_flags;
};

struct step_back_plan {
	const struct arch *arch;
	struct instruction sampled;
	uint32_t count;
	uint8_t own_access, own_site_flags; /* of `sampled`, for SKID_AT_STALL */
	struct suspect suspects[];
};

/* From the straight run of instructions that must have come just before. */
static struct evidence gather_evidence(const struct flow_graph *graph, struct way way)
{
	struct instruction run[EVIDENCE_REACH];
	size_t length = flow_graph_straight_run(graph, way.from, EVIDENCE_REACH, run);

	if (!graph->arch->gather_evidence)
		return (struct evidence){ 0 };
	return graph->arch->gather_evidence(run, length, way.jumped);
}

static bool may_have_run(const struct step_back_plan *plan, const struct suspect *suspect,
			 const struct registers *registers)
{
	return !plan->arch->evidence_holds || suspect->candidate.blamed == NO_ID ||
	       plan->arch->evidence_holds(&suspect->evidence, registers);
}

static uint8_t site_flags_of(const struct flow_graph *graph, uint32_t index,
			     const struct instruction *at)
{
	bool also_stores =
		at->access == (ACCESS_LOAD | ACCESS_STORE) && at->store_base == at->memory.base;

	return penalty_site_flags(graph, index) |
	       (at->flags & INSTRUCTION_STACK_ACCESS ? SITE_ON_STACK : 0) |
	       (also_stores ? SITE_ALSO_STORES : 0);
}

static struct suspect suspect_of(const struct flow_graph *graph, const struct candidate *candidate,
				 struct arena *arena)
{
	struct suspect suspect = { .candidate = *candidate };

	if (candidate->blamed == NO_ID)
		return suspect;
	suspect.instruction = flow_graph_instruction(graph, candidate->blamed);
	suspect.evidence = gather_evidence(graph, candidate->way);
	if (suspect.instruction.access && blame_names_instruction(candidate->blame)) {
		suspect.site_flags = site_flags_of(graph, candidate->blamed, &suspect.instruction);
		suspect.lost = lost_address_plan(graph, candidate->blamed, arena);
	}
	return suspect;
}

static struct step_back_plan *plan_inside_patch(const struct flow_graph *graph, uint64_t address,
						struct arena *arena)
{
	const struct instruction *patch = flow_graph_patch_at(graph, address);
	struct step_back_plan *plan = patch ? ARENA_NEW(arena, struct step_back_plan) : NULL;

	if (plan)
		*plan = (struct step_back_plan){ .arch = graph->arch, .sampled = *patch };
	return plan;
}

struct step_back_plan *step_back_plan(const struct flow_graph *graph, uint64_t address,
				      struct arena *arena)
{
	uint32_t index = flow_graph_find(graph, address);
	AUTO_VECTOR candidate_vector found = { 0 };

	if (index == NO_ID)
		return plan_inside_patch(graph, address, arena);
	candidates_find(graph, index, &found);
	struct step_back_plan *plan =
		arena_alloc(arena, sizeof(*plan) + found.count * sizeof(*plan->suspects));

	plan->arch = graph->arch;
	plan->sampled = flow_graph_instruction(graph, index);
	vector_each(candidate, &found)
		plan->suspects[plan->count++] = suspect_of(graph, candidate, arena);
	return plan;
}

void step_back_plan_for_stall(struct step_back_plan *plan, const struct flow_graph *graph)
{
	uint32_t index = flow_graph_find(graph, plan->sampled.address);

	if (index == NO_ID || !plan->sampled.access)
		return;
	plan->own_access = candidate_access(graph, index);
	plan->own_site_flags = site_flags_of(graph, index, &plan->sampled);
}

static struct verdict verdict_of(const struct suspect *suspect, enum skid skid)
{
	const struct candidate *candidate = &suspect->candidate;

	if (candidate->blame == BLAME_AMBIGUOUS ||
	    (skid == SKID_INTERRUPT && candidate->ends_masking))
		return (struct verdict){ .blame = BLAME_AMBIGUOUS };
	return (struct verdict){
		.blame = candidate->blame,
		.instruction =
			blame_names_instruction(candidate->blame) ? &suspect->instruction : NULL,
		.access = candidate_only_follows(candidate) ? 0 : candidate->access,
		.site_flags = suspect->site_flags,
		.lost = suspect->lost,
	};
}

static struct verdict own_culprit(const struct step_back_plan *plan, enum blame blame)
{
	return (struct verdict){ .blame = blame,
				 .instruction = &plan->sampled,
				 .access = plan->sampled.access };
}

/* The sampled instruction has yet to run, so the registers are those that it will use. */
static struct verdict blame_sampled(const struct step_back_plan *plan)
{
	if (plan->sampled.flags & INSTRUCTION_PATCHED ||
	    instruction_may_hide_access(&plan->sampled))
		return (struct verdict){ .blame = BLAME_NO_CODE };
	for (size_t i = 0; i < plan->count; i++)
		if (plan->suspects[i].candidate.ends_masking)
			return (struct verdict){ .blame = BLAME_AMBIGUOUS };
	return (struct verdict){
		.blame = plan->sampled.flags & INSTRUCTION_REPEATS ? BLAME_REPEATING : BLAME_EXACT,
		.instruction = &plan->sampled,
		.access = plan->own_access,
		.site_flags = plan->own_site_flags,
	};
}

static struct verdict choose(const struct step_back_plan *plan, enum skid skid,
			     const struct registers *registers)
{
	const struct suspect *last = NULL;
	size_t possible = 0, likely = 0;
	unsigned shared_access = ACCESS_LOAD | ACCESS_STORE;
	bool may_wait = false;

	if (plan->count == 1)
		return verdict_of(plan->suspects, skid);
	for (const struct suspect *s = plan->suspects; s < plan->suspects + plan->count; s++) {
		const struct candidate *c = &s->candidate;

		/* A trap after an access can only follow an instruction that made one. */
		if (!may_have_run(plan, s, registers) ||
		    (skid == SKID_ONE_INSTRUCTION && !s->instruction.access &&
		     !candidate_may_wait(c)))
			continue;
		possible++;
		if (candidate_is_unlikely(c) && !c->ends_masking) {
			last = likely ? last : s;
			continue;
		}
		likely++;
		last = s;
		may_wait |= candidate_may_wait(c);
		shared_access &= c->blame == BLAME_AMBIGUOUS || c->ends_masking ? 0 : c->access;
	}
	if (possible == 1 || likely == 1) {
		struct verdict verdict = verdict_of(last, skid);

		verdict.is_only_likely = possible > 1;
		return verdict;
	}
	if (possible && !may_wait)
		return (struct verdict){ .blame = BLAME_NOT_MEMORY };
	return (struct verdict){ .blame = BLAME_AMBIGUOUS, .access = possible ? shared_access : 0 };
}

struct verdict step_back(const struct step_back_plan *plan, enum skid skid,
			 const struct registers *registers)
{
	if (!plan)
		return (struct verdict){ .blame = BLAME_NO_CODE };
	bool repeats = plan->sampled.flags & INSTRUCTION_REPEATS;
	bool resumes = skid != SKID_ONE_INSTRUCTION && registers->flags_known &&
		       registers->flags & plan->arch->resume_flag;

	if (plan->sampled.flags & INSTRUCTION_PATCHED && (repeats || resumes))
		return (struct verdict){ .blame = BLAME_AMBIGUOUS };
	if (resumes && instruction_may_hide_access(&plan->sampled))
		return (struct verdict){ .blame = BLAME_NO_CODE };
	if (resumes)
		return own_culprit(plan, repeats ? BLAME_REPEATING : BLAME_RETRIED);
	if (skid == SKID_AT_STALL)
		return blame_sampled(plan);
	struct verdict verdict = choose(plan, skid, registers);

	if (!repeats)
		return verdict;
	/*
	 * Not every CPU sets the resume flag in a string instruction. Then the sample is its own if
	 * no access came just before, or if the count has moved on from what the code before it
	 * set.
	 */
	if ((verdict.blame != BLAME_AMBIGUOUS && verdict.blame != BLAME_NO_CODE &&
	     !verdict.access) ||
	    (plan->count == 1 && !may_have_run(plan, plan->suspects, registers)))
		return own_culprit(plan, BLAME_REPEATING);
	return (struct verdict){ .blame = BLAME_AMBIGUOUS,
				 .access = verdict.access & plan->sampled.access };
}

uint32_t step_back_flags_that_count(const struct step_back_plan *plan)
{
	if (!plan)
		return 0;
	if (plan->count == 1 && !(plan->sampled.flags & INSTRUCTION_REPEATS))
		return plan->arch->resume_flag;
	return plan->arch->resume_flag | plan->arch->branch_flags;
}

static struct memory_operand operand_of(const struct instruction *instruction, uint64_t bias)
{
	struct memory_operand operand = instruction->memory;

	/* The kernel's code has the addresses of its arrays as constants, which KASLR moves. */
	if (operand.form == ADDRESS_IN_BINARY ||
	    (is_kernel_address(instruction->address) && operand.displacement < INT32_MIN / 2))
		operand.displacement += bias;
	return operand;
}

uint64_t verdict_address(struct verdict verdict, enum access access,
			 const struct registers *registers, uint64_t bias)
{
	const struct instruction *instruction = verdict.instruction;

	if (!instruction || !instruction->access || instruction->flags & INSTRUCTION_STACK_ACCESS)
		return 0;
	struct memory_operand operand = operand_of(instruction, bias);
	bool has_run = verdict.blame == BLAME_PREVIOUS || verdict.blame == BLAME_FUSED;

	if (access == ACCESS_STORE)
		operand.base = instruction->store_base;
	if (operand.form != ADDRESS_PLAIN)
		return operand.form == ADDRESS_IN_BINARY ? operand.displacement : 0;
	uint64_t address =
		has_run && instruction->written & (BIT(operand.base) | BIT(operand.index))
			? lost_address_recover(verdict.lost, operand, registers)
			: registers_address(registers, operand);

	/* If control came another way after all, the registers may hold any of the program's data.
	 */
	return verdict.is_only_likely && !is_plausible_address(registers, address) ? 0 : address;
}

uint64_t verdict_stand_in(struct verdict verdict, const struct registers *registers, uint64_t bias)
{
	if (!verdict.lost)
		return 0;
	return lost_address_stand_in(verdict.lost, operand_of(verdict.instruction, bias), registers,
				     verdict.instruction->address + bias);
}
