#include "report/recovery/home_registers.h"

#include "report/recovery/access_shape.h"
#include "report/recovery/analysis.h"

/* gcc tracks the variables of any function with fewer, unless it is told not to. */
enum {
	MOST_TRACKED_BLOCKS = 500
};

/* The instructions in a placement's range. */
#define each_instruction_of(i, placement, graph)                                                   \
	for (size_t i = flow_graph_first_from(graph, (placement)->code.start);                     \
	     i < (graph)->instructions.count &&                                                    \
	     (graph)->instructions.at[i].address < (placement)->code.end;                          \
	     i++)

static bool outlasts_its_register(const struct analysis *analysis,
				  const struct placement *placement)
{
	const struct flow_graph *graph = analysis->graph;

	each_instruction_of(i, placement, graph)
	{
		const struct root *root =
			root_of(analysis, placement_value(analysis, placement, i));

		if (root->kind == ROOT_IS_OPAQUE && i && root->key.place == i - 1 &&
		    graph->instructions.at[i - 1].flow == FLOW_CALL)
			return true;
	}
	return false;
}

bool home_registers_apply(const struct analysis *analysis)
{
	vector_each(placement, &analysis->function.placements)
		if (!placement->is_single)
			return false;
	if (analysis->blocks.count > MOST_TRACKED_BLOCKS)
		return true;
	vector_each(placement, &analysis->function.placements)
		if (placement_is_in_register(placement) &&
		    outlasts_its_register(analysis, placement))
			return true;
	return false;
}

/* A parameter is given the register that it came in, wherever it lives later. */
static bool is_incoming(const struct analysis *analysis, const struct placement *placement)
{
	vector_each(range, &analysis->function.ranges)
		if (range->start == placement->code.start && range->end == placement->code.end)
			return analysis->convention->caller_saved & BIT(placement->anchor);
	return false;
}

static void seed_home_register(struct analysis *analysis, const struct placement *placement)
{
	struct fact fact;

	if (is_incoming(analysis, placement) || !placement_fact(placement, &fact))
		return;
	fact.flags |= FACT_GUESSED;
	each_instruction_of(i, placement,
			    analysis->graph) if (analysis->effects[i].access_count &&
						 analysis->effects[i].accesses->place.base ==
							 placement->anchor &&
						 access_is_explicit(analysis->effects[i].accesses))
		seeds_attest(analysis, placement_value(analysis, placement, i), fact,
			     (struct statement){ RULE_HOME_REGISTER, i,
						 analysis->blocks.of_instruction[i] });
}

/* An access before the object may be to a header, and refutes nothing. */
static void refute_guesses(struct analysis *analysis, uint32_t index)
{
	struct value address = analysis->values.at[index].addresses[0];
	struct reading unused;

	if (!analysis->effects[index].access_count ||
	    !access_is_explicit(analysis->effects[index].accesses))
		return;
	for (uint32_t next = analysis->seeds.last_of_root[address.root]; next;
	     next = analysis->seeds.all.at[next - 1].previous) {
		struct seed *seed = &analysis->seeds.all.at[next - 1];
		struct fact fact = seed->fact;

		fact.position += address.offset;
		if (fact.flags & FACT_GUESSED && fact.position >= 0 &&
		    seeds_reach(analysis, next - 1, analysis->blocks.of_instruction[index]) !=
			    RULE_OTHER_PATH)
			seed->is_refuted |=
				!fact_read(&fact, access_shape_of(analysis, index, 0), &unused);
	}
}

void home_registers_seed(struct analysis *analysis)
{
	vector_each(placement, &analysis->function.placements)
		if (placement_is_in_register(placement))
			seed_home_register(analysis, placement);
	for (uint32_t i = 0; i < analysis->graph->instructions.count; i++)
		refute_guesses(analysis, i);
}
