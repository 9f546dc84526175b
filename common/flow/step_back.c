#include "common/flow/step_back.h"

#include "common/flow/penalty.h"

enum {
	PROLOGUE_LENGTH = 4,
	EVIDENCE_REACH = 8,
	STORE_QUEUE_REACH = 48, /* instructions */
};

struct candidate {
	struct instruction instruction;
	enum blame blame;
	bool store_is_queued;
	uint8_t site_flags;
	const struct lost_address *lost;
	bool ends_masking;	  /* a tick that comes after it may have been due long before */
	struct evidence evidence; /* what must hold if control came this way */
};

struct step_back_plan {
	const struct arch *arch;
	struct instruction sampled;
	size_t count;
	struct candidate candidates[];
};

typedef VECTOR(struct candidate) candidate_vector;

static bool has_frame_pointer(const struct flow_graph *graph)
{
	struct effects effects;

	for (size_t i = 0; i < MIN(graph->instructions.count, PROLOGUE_LENGTH); i++) {
		arch_lift(graph->arch, &graph->instructions.at[i], &effects);
		each_effect(effect, &effects)
			if (effect->kind == EFFECT_COPY &&
			    effect->to == graph->arch->frame_pointer &&
			    effect->a == graph->arch->stack_pointer)
				return true;
	}
	return false;
}

static bool stores_to_frame(const struct flow_graph *graph, const struct instruction *store)
{
	const struct memory_operand *to = &store->memory;

	return !is_register(to->index) &&
	       (to->base == graph->arch->stack_pointer ||
		(to->base == graph->arch->frame_pointer && has_frame_pointer(graph)));
}

/*
 * A store stalls when the queue is full of earlier ones. One to a small stack frame is always
 * cached, so if a store to elsewhere comes shortly before it, the wait is not its own.
 */
static bool waits_behind_other_stores(const struct flow_graph *graph, uint32_t index)
{
	const struct instruction *all = graph->instructions.at;
	uint32_t queue[STORE_QUEUE_REACH] = { index };
	size_t count = 1;

	if (!(all[index].access & ACCESS_STORE) ||
	    all[index].flags & (INSTRUCTION_STACK_ACCESS | INSTRUCTION_LOCKED) ||
	    !stores_to_frame(graph, &all[index]))
		return false;
	for (size_t done = 0; done < count; done++) {
		uint32_t at = queue[done];

		if (all[at].access & ACCESS_STORE && !stores_to_frame(graph, &all[at]))
			return true;
		if (graph->entries[at] & ENTERED_FROM_ABOVE && count < STORE_QUEUE_REACH)
			queue[count++] = at - 1;
		for (size_t i = flow_graph_first_edge(graph, at);
		     i < graph->edges.count && graph->edges.at[i].to == at &&
		     count < STORE_QUEUE_REACH;
		     i++)
			queue[count++] = graph->edges.at[i].from;
	}
	return false;
}

static bool ends_masking(const struct flow_graph *graph, uint32_t index)
{
	const struct instruction *at = &graph->instructions.at[index];

	return at->flags & INSTRUCTION_UNMASKS || (graph->entries[index] & ENTERED_FROM_ABOVE &&
						   at[-1].flags & INSTRUCTION_UNMASKS_LATE);
}

/* From the straight run of instructions that must have come just before leaving `from`. */
static struct evidence gather_evidence(const struct flow_graph *graph, uint32_t from, bool jumped)
{
	size_t length = flow_graph_straight_run(graph, from, EVIDENCE_REACH);

	if (!graph->arch->gather_evidence)
		return (struct evidence){ 0 };
	return graph->arch->gather_evidence(&graph->instructions.at[from + 1 - length], length,
					    jumped);
}

static bool may_have_run(const struct step_back_plan *plan, const struct candidate *candidate,
			 const struct registers *registers)
{
	return !plan->arch->evidence_holds ||
	       plan->arch->evidence_holds(&candidate->evidence, registers);
}

static void add_candidate(const struct flow_graph *graph, uint32_t from, bool jumped,
			  struct arena *arena, candidate_vector *candidates)
{
	const struct instruction *last = &graph->instructions.at[from];
	struct candidate candidate = {
		.instruction = *last,
		.blame = BLAME_PREVIOUS,
		.store_is_queued = waits_behind_other_stores(graph, from),
		.ends_masking = ends_masking(graph, from),
		.evidence = gather_evidence(graph, from, jumped),
	};

	if (last->flags & INSTRUCTION_PATCHED) {
		candidate.blame = BLAME_AMBIGUOUS;
	} else if (last->flow == FLOW_CALL) {
		candidate.blame = BLAME_RETURN;
	} else if (last->flow == FLOW_BRANCH && graph->entries[from] & ENTERED_FROM_ABOVE &&
		   last[-1].access && last[-1].flags & last->flags & INSTRUCTION_FUSES) {
		candidate.instruction = last[-1];
		candidate.ends_masking |= ends_masking(graph, from - 1);
		candidate.blame =
			graph->entries[from] == ENTERED_FROM_ABOVE ? BLAME_FUSED : BLAME_AMBIGUOUS;
		from--;
	}
	if (candidate.instruction.access && blame_names_instruction(candidate.blame)) {
		candidate.site_flags = penalty_site_flags(graph, from);
		candidate.lost = lost_address_plan(graph, from, arena);
	}
	vector_push(candidates, candidate);
}

static void find_candidates(const struct flow_graph *graph, uint32_t index, struct arena *arena,
			    candidate_vector *found)
{
	struct way ways[MOST_WAYS];
	size_t count = flow_graph_ways_in(graph, index, ways);

	if (graph->entries[index] & ENTERED_FROM_OUTSIDE || count == MOST_WAYS)
		return;
	for (size_t i = 0; i < count; i++)
		add_candidate(graph, ways[i].from, ways[i].jumped, arena, found);
}

static const struct step_back_plan *plan_inside_patch(const struct flow_graph *graph,
						      uint64_t address, struct arena *arena)
{
	const struct instruction *patch = flow_graph_patch_at(graph, address);
	struct step_back_plan *plan = patch ? ARENA_NEW(arena, struct step_back_plan) : NULL;

	if (plan)
		*plan = (struct step_back_plan){ graph->arch, *patch, 0 };
	return plan;
}

const struct step_back_plan *step_back_plan(const struct flow_graph *graph, uint64_t address,
					    struct arena *arena)
{
	uint32_t index = flow_graph_find(graph, address);
	AUTO_VECTOR candidate_vector found = { 0 };

	if (index == NO_ID)
		return plan_inside_patch(graph, address, arena);
	find_candidates(graph, index, arena, &found);
	struct step_back_plan *plan =
		arena_alloc(arena, sizeof(*plan) + found.count * sizeof(*found.at));

	plan->arch = graph->arch;
	plan->sampled = graph->instructions.at[index];
	vector_each(candidate, &found)
		plan->candidates[plan->count++] = *candidate;
	return plan;
}

static struct verdict verdict_of(const struct candidate *candidate, enum skid skid)
{
	bool named = blame_names_instruction(candidate->blame);

	if (skid == SKID_INTERRUPT && candidate->ends_masking)
		return (struct verdict){ .blame = BLAME_AMBIGUOUS };
	return (struct verdict){ candidate->blame, named ? &candidate->instruction : NULL,
				 candidate->store_is_queued, candidate->site_flags,
				 candidate->lost };
}

static struct verdict choose(const struct step_back_plan *plan, enum skid skid,
			     const struct registers *registers)
{
	struct verdict verdict = { .blame = BLAME_AMBIGUOUS };
	size_t possible = 0;
	bool all_without_access = true;

	if (plan->count == 1)
		return verdict_of(plan->candidates, skid);
	for (const struct candidate *c = plan->candidates; c < plan->candidates + plan->count;
	     c++) {
		bool has_access =
			c->instruction.access || c->instruction.flags & INSTRUCTION_PATCHED;

		/* A trap after an access can only follow an instruction that made one. */
		if (!may_have_run(plan, c, registers) ||
		    (skid == SKID_ONE_INSTRUCTION && !has_access))
			continue;
		possible++;
		all_without_access &= !has_access && !c->ends_masking;
		verdict = verdict_of(c, skid);
	}
	if (possible > 1)
		return (struct verdict){ .blame = all_without_access ? BLAME_NOT_MEMORY
								     : BLAME_AMBIGUOUS };
	return verdict;
}

struct verdict step_back(const struct step_back_plan *plan, enum skid skid,
			 const struct registers *registers)
{
	if (!plan)
		return (struct verdict){ .blame = BLAME_NO_CODE };
	bool repeats = plan->sampled.flags & INSTRUCTION_REPEATS;
	bool resumes = skid == SKID_INTERRUPT && registers->flags_known &&
		       registers->flags & plan->arch->resume_flag;

	if (plan->sampled.flags & INSTRUCTION_PATCHED && (repeats || resumes))
		return (struct verdict){ .blame = BLAME_AMBIGUOUS };
	if (resumes)
		return (struct verdict){ .blame = repeats ? BLAME_REPEATING : BLAME_RETRIED,
					 .instruction = &plan->sampled };
	struct verdict verdict = choose(plan, skid, registers);

	if (!repeats)
		return verdict;
	/*
	 * Not every CPU sets the resume flag in a string instruction. Then the sample is its own if
	 * no access came just before, or if the count has moved on from what the code before it
	 * set.
	 */
	if ((verdict.blame != BLAME_AMBIGUOUS && !verdict_access(verdict)) ||
	    (plan->count == 1 && !may_have_run(plan, plan->candidates, registers)))
		return (struct verdict){ .blame = BLAME_REPEATING, .instruction = &plan->sampled };
	return (struct verdict){ .blame = BLAME_AMBIGUOUS };
}

uint32_t step_back_flags_that_count(const struct step_back_plan *plan)
{
	if (!plan)
		return 0;
	if (plan->count == 1 && !(plan->sampled.flags & INSTRUCTION_REPEATS))
		return plan->arch->resume_flag;
	return plan->arch->resume_flag | plan->arch->branch_flags;
}

unsigned verdict_access(struct verdict verdict)
{
	if (verdict.blame == BLAME_RETURN)
		return ACCESS_LOAD;
	return verdict.instruction
		       ? verdict.instruction->access & ~(verdict.store_is_queued ? ACCESS_STORE : 0)
		       : 0;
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
	if (has_run && instruction->written & (BIT(operand.base) | BIT(operand.index)))
		return lost_address_recover(verdict.lost, operand, registers);
	return registers_address(registers, operand);
}

uint64_t verdict_stand_in(struct verdict verdict, const struct registers *registers, uint64_t bias)
{
	if (!verdict.lost)
		return 0;
	return lost_address_stand_in(verdict.lost, operand_of(verdict.instruction, bias), registers,
				     verdict.instruction->address + bias);
}
