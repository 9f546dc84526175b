#include "common/flow/step_back.h"

#include "common/arch/x86_64/evidence.h"
#include "common/base/numbers.h"

enum {
	MOST_CANDIDATES = 16,
	PROLOGUE_LENGTH = 4,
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
	struct instruction sampled;
	size_t count;
	struct candidate candidates[];
};

typedef VECTOR(struct candidate) candidate_vector;

/* CPUs fuse these with a branch that follows, and retire the pair as one. */
static bool may_fuse(const struct instruction *first)
{
	if (first->access != ACCESS_LOAD)
		return false;
	return first->operation == OP_COMPARE || first->operation == OP_TEST ||
	       first->operation == OP_ADD || first->operation == OP_SUBTRACT ||
	       first->operation == OP_AND;
}

static bool has_frame_pointer(const struct flow_graph *graph)
{
	for (size_t i = 0; i < MIN(graph->instructions.count, PROLOGUE_LENGTH); i++) {
		const struct instruction *at = &graph->instructions.at[i];

		if (at->operation == OP_MOVE && at->target == RBP && at->source == RSP)
			return true;
	}
	return false;
}

static bool stores_to_frame(const struct flow_graph *graph, const struct instruction *store)
{
	const struct memory_operand *to = &store->memory;

	return !is_register(to->index) &&
	       (to->base == RSP || (to->base == RBP && has_frame_pointer(graph)));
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

/* After sti, interrupts wait for one more instruction. */
static bool ends_masking(const struct flow_graph *graph, uint32_t index)
{
	const struct instruction *at = &graph->instructions.at[index];

	return at->flags & INSTRUCTION_UNMASKS ||
	       (graph->entries[index] & ENTERED_FROM_ABOVE && at[-1].flags & INSTRUCTION_UNMASKS &&
		at[-1].operation != OP_POP);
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
		.evidence = evidence_gather(graph, from, jumped),
	};

	if (last->flags & INSTRUCTION_PATCHED) {
		candidate.blame = BLAME_AMBIGUOUS;
	} else if (last->flow == FLOW_CALL) {
		candidate.blame = BLAME_RETURN;
	} else if (last->flow == FLOW_BRANCH && last->condition != CONDITION_UNKNOWN &&
		   graph->entries[from] & ENTERED_FROM_ABOVE && may_fuse(last - 1)) {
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
		plan->sampled = *patch;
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
		if (!evidence_holds(&c->evidence, registers) ||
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
	bool resumes =
		skid == SKID_INTERRUPT && registers->flags_known && registers->flags & RESUME_FLAG;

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
	    (plan->count == 1 && !evidence_holds(&plan->candidates->evidence, registers)))
		return (struct verdict){ BLAME_REPEATING, &plan->sampled, false };
	return (struct verdict){ .blame = BLAME_AMBIGUOUS };
}

uint32_t step_back_flags_that_count(const struct step_back_plan *plan)
{
	if (!plan)
		return 0;
	return RESUME_FLAG |
	       (plan->count == 1 && !(plan->sampled.flags & INSTRUCTION_REPEATS) ? 0
										 : BRANCH_FLAGS);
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
	struct memory_operand operand = instruction_operand(instruction, access);
	bool has_run = verdict.blame == BLAME_PREVIOUS || verdict.blame == BLAME_FUSED;
	uint32_t usable =
		(registers->known & ~(has_run ? instruction->written : 0)) | BIT(OPERAND_NONE);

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
