#include "common/flow/step_back.h"

#include "common/base/numbers.h"

enum {
	MOST_CANDIDATES = 16,
	PROLOGUE_LENGTH = 4,
	EVIDENCE_REACH = 8,
	STORE_QUEUE_REACH = 48, /* instructions */
};

struct candidate {
	struct instruction instruction;
	enum blame blame;
	bool store_is_queued;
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
	const struct instruction *all = graph->instructions.at;
	uint32_t first = from + 1;

	if (!graph->arch->gather_evidence)
		return (struct evidence){ 0 };
	while (from + 1 - first < EVIDENCE_REACH && all[first - 1].flow != FLOW_CALL &&
	       !(all[first - 1].flags & INSTRUCTION_PATCHED))
		if (graph->entries[--first] != ENTERED_FROM_ABOVE)
			break;
	return graph->arch->gather_evidence(&all[first], from + 1 - first, jumped);
}

static bool may_have_run(const struct step_back_plan *plan, const struct candidate *candidate,
			 const struct registers *registers)
{
	return !plan->arch->evidence_holds ||
	       plan->arch->evidence_holds(&candidate->evidence, registers);
}

static void add_candidate(const struct flow_graph *graph, uint32_t from, bool jumped,
			  candidate_vector *candidates)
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
	}
	vector_push(candidates, candidate);
}

static void find_candidates(const struct flow_graph *graph, uint32_t index, candidate_vector *found)
{
	uint8_t entries = graph->entries[index];

	if (entries & ENTERED_FROM_ABOVE)
		add_candidate(graph, index - 1, false, found);
	for (size_t i = flow_graph_first_edge(graph, index);
	     i < graph->edges.count && graph->edges.at[i].to == index &&
	     found->count <= MOST_CANDIDATES;
	     i++)
		add_candidate(graph, graph->edges.at[i].from, true, found);
	vector_each(table, &graph->tables) {
		if (!(entries & ENTERED_BY_TABLE) || !number_set_has(&table->targets, index))
			continue;
		for (size_t i = 0; i < table->jumps.count && found->count <= MOST_CANDIDATES; i++)
			add_candidate(graph, table->jumps.at[i], true, found);
	}
	if (entries & ENTERED_FROM_OUTSIDE || found->count > MOST_CANDIDATES)
		found->count = 0;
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
	find_candidates(graph, index, &found);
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
				 candidate->store_is_queued };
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
		return (struct verdict){ repeats ? BLAME_REPEATING : BLAME_RETRIED, &plan->sampled,
					 false };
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
		return (struct verdict){ BLAME_REPEATING, &plan->sampled, false };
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

uint64_t verdict_address(struct verdict verdict, enum access access,
			 const struct registers *registers, uint64_t bias)
{
	const struct instruction *instruction = verdict.instruction;

	if (!instruction || !instruction->access || instruction->flags & INSTRUCTION_STACK_ACCESS)
		return 0;
	struct memory_operand operand = instruction->memory;
	bool has_run = verdict.blame == BLAME_PREVIOUS || verdict.blame == BLAME_FUSED;
	uint64_t usable =
		(registers->known & ~(has_run ? instruction->written : 0)) | BIT(OPERAND_NONE);

	if (access == ACCESS_STORE)
		operand.base = instruction->store_base;
	if (operand.form == ADDRESS_IN_BINARY)
		return bias + operand.displacement;
	if (operand.form != ADDRESS_PLAIN || !(usable & BIT(operand.base)) ||
	    !(usable & BIT(operand.index)))
		return 0;
	/* The kernel's code has the addresses of its arrays as constants, which KASLR moves. */
	if (is_kernel_address(instruction->address) && operand.displacement < INT32_MIN / 2)
		operand.displacement += bias;
	return operand.displacement +
	       (is_register(operand.base) ? registers->values[operand.base] : 0) +
	       (is_register(operand.index) ? registers->values[operand.index] * operand.scale : 0);
}
