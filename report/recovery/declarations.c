#include "report/recovery/declarations.h"

#include "report/recovery/analysis.h"

/* In the variable's own function: for inlined code, that is the call. */
static struct source_line source_of(const struct analysis *analysis,
				    const struct placement *placement, uint32_t index)
{
	AUTO_VECTOR inlined_call_vector calls = { 0 };
	uint64_t address = analysis->graph->instructions.at[index].address;

	debug_info_inlined_at(analysis->debug_info, address, &calls);
	if (calls.count > placement->inline_depth)
		return calls.at[placement->inline_depth].called_from;
	return calls.count == placement->inline_depth
		       ? debug_info_line_at(analysis->debug_info, address)
		       : (struct source_line){ 0 };
}

bool declarations_is_later(const struct analysis *analysis, const struct placement *placement,
			   uint32_t index)
{
	if (!placement->is_single || placement->declared_line <= placement->function_line)
		return false;
	struct source_line at = source_of(analysis, placement, index);

	if (at.line == placement->declared_line)
		return at.column && at.column < placement->declared_column;
	return placement->function_line < at.line && at.line < placement->declared_line;
}

bool declarations_is_early_use(const struct analysis *analysis, struct value address,
			       uint32_t index)
{
	/* The slot's address comes from shifts or a mask. */
	if (root_of(analysis, address)->kind != ROOT_IS_SUM &&
	    root_of(analysis, address)->kind != ROOT_IS_MULTIPLE)
		return false;
	vector_each(placement, &analysis->function.placements)
		if (placement->in_memory && placement->is_single &&
		    is_register(placement->anchor) &&
		    placement_value(analysis, placement, index).root == address.root &&
		    declarations_is_later(analysis, placement, index))
			return true;
	return false;
}

/* Whether the value may have been in use, as something else, before the variable got it. */
static bool may_be_older(const struct analysis *analysis, const struct placement *placement,
			 struct value value)
{
	const struct root *root = root_of(analysis, value);
	const struct block *block = &analysis->blocks.at[root->block];
	uint32_t made_at = root->kind == ROOT_IS_JOIN ? block->first : root->key.place;

	return made_at >= analysis->graph->instructions.count ||
	       key_table_find(&analysis->seeds.void_pointers, value) ||
	       source_of(analysis, placement, made_at).line < placement->declared_line;
}

static bool is_entered_before_declaration(const struct analysis *analysis,
					  const struct placement *placement,
					  const struct block *block)
{
	vector_each(id, &block->predecessors) {
		const struct block *from = &analysis->blocks.at[*id];

		if (from->first < from->end &&
		    source_of(analysis, placement, from->end - 1).line <= placement->declared_line)
			return true;
	}
	return false;
}

bool declarations_is_assigned(const struct analysis *analysis, const struct placement *placement,
			      struct value value, uint32_t index)
{
	if (!placement->declared_line || value.root < FIXED_ROOTS ||
	    !may_be_older(analysis, placement, value))
		return true;
	const struct block *block = &analysis->blocks.at[analysis->blocks.of_instruction[index]];
	bool declares = is_entered_before_declaration(analysis, placement, block);

	for (uint32_t i = block->first; i < block->end; i++) {
		uint32_t line = source_of(analysis, placement, i).line;

		declares |= line && line <= placement->declared_line;
		if (declares && line >= placement->declared_line &&
		    analysis->graph->instructions.at[i].access &&
		    analysis->values.at[i].addresses[0].root == value.root)
			return true;
	}
	return false;
}
