#include "report/recovery/analysis.h"
#include "report/recovery/declarations.h"
#include "report/recovery/home_registers.h"

static struct statement stated_at(const struct analysis *analysis, enum rule rule, uint32_t index)
{
	return (struct statement){ rule, index, analysis->blocks.of_instruction[index] };
}

static bool has_payload(const struct analysis *analysis, uint32_t root, const struct fact *fact)
{
	struct value end = { root, fact->type->size - fact->position };

	return !fact->type->is_byte && !(fact->flags & FACT_IN_ARRAY) &&
	       key_table_find(&analysis->seeds.void_pointers, end);
}

void seeds_attest(struct analysis *analysis, struct value value, struct fact fact,
		  struct statement statement)
{
	rule_set unused = 0;
	bool added;

	if (value.root < FIXED_ROOTS || value_is_on_stack(analysis, value))
		return;
	fact.flags &= FACT_IN_ARRAY | FACT_ALONE | FACT_MAY_BE_MEMBER | FACT_GUESSED;
	fact.flags |= pointee_flags(analysis, fact.type);
	fact = fact_moved(fact, -(int64_t)value.offset, 0, &unused);
	if (has_payload(analysis, value.root, &fact)) {
		fact.flags |= FACT_ALONE;
		statement.rule = RULE_PAYLOAD;
	}
	uint64_t identity =
		fact.type->kind == TYPE_POINTER ? (uintptr_t)fact.type->name : fact.type->identity;
	struct seed *seed = key_table_add(&analysis->seeds.all, &added,
					  { identity, value.root, fact.position });
	uint32_t id = seed - analysis->seeds.all.at;

	if (added) {
		seed->fact = fact;
		seed->previous = analysis->seeds.last_of_root[value.root];
		analysis->seeds.last_of_root[value.root] = id + 1;
	}
	/* These flags stay only if every statement has them. */
	seed->fact.flags &= fact.flags | ~(FACT_ALONE | FACT_MAY_BE_MEMBER | FACT_GUESSED);
	seeds_attest_in(analysis, id, statement);
}

/*
 * A pointer that is passed, returned or stored is often to a member, as in f(&outer->count). DWARF
 * would have a variable for `outer`, but BTF has none.
 */
static uint32_t handed_on_flags(const struct type *type)
{
	return type->hides_casts ? FACT_MAY_BE_MEMBER : 0;
}

static void attest_pointee(struct analysis *analysis, struct value value, struct type *pointee,
			   struct statement statement)
{
	if (!pointee)
		return;
	uint32_t flags = statement.rule == RULE_PARAMETER ? 0 : handed_on_flags(pointee);

	seeds_attest(analysis, value, fact_make(pointee, 0, flags), statement);
}

static void attest_all(struct analysis *analysis, struct value value, const struct fact_set *facts,
		       struct statement statement)
{
	each_fact(fact, facts)
		if (!fact->stride && !(fact->flags & FACT_GUESSED))
			seeds_attest(analysis, value, *fact, statement);
}

/*
 * A number whose location is 8(%rdi) is a copy of a member, and no object of its own. So is a class
 * that fits in a register, such as an iterator, unless it was passed by reference, at (%rdi).
 */
static bool is_copy_of_member(const struct placement *placement)
{
	const struct type *type = placement->type;

	if (type_is_aggregate(type))
		return type->size <= sizeof(uint64_t) && placement->addend;
	return type->kind != TYPE_POINTER;
}

bool placement_fact(const struct placement *placement, struct fact *fact)
{
	struct loaded_pointer pointer = { .pointee = placement->type };

	if (!placement->in_memory)
		pointer = layout_pointer_at(
			(struct spot){ placement->type, placement->piece_offset, false });
	else if (placement->piece_size != placement->type->size || is_copy_of_member(placement))
		return false;
	if (!pointer.pointee || (!placement->in_memory && placement->piece_size < 8))
		return false;
	*fact = placement->in_memory ? fact_make(pointer.pointee, 0, FACT_ALONE)
				     : fact_from_pointer(&pointer);
	return true;
}

static void seed_placement(struct analysis *analysis, const struct placement *placement)
{
	const struct flow_graph *graph = analysis->graph;
	struct value last = { 0 };
	uint32_t last_block = NO_ID;
	struct fact fact;

	if (placement->anchor == ANCHOR_FRAME || placement->time == ANCHOR_IN_BODY ||
	    !placement_fact(placement, &fact))
		return;
	size_t first = flow_graph_first_from(graph, placement->code.start);

	if (first == graph->instructions.count)
		return;
	/*
	 * An empty range gives the location between two instructions. It counts for the second only
	 * if both are in one block.
	 */
	bool is_moment = placement->code.start == placement->code.end &&
			 graph->instructions.at[first].address == placement->code.start &&
			 graph->entries[first] == ENTERED_FROM_ABOVE &&
			 graph->instructions.at[first - 1].flow != FLOW_BRANCH;

	for (size_t i = first;
	     i < graph->instructions.count &&
	     (graph->instructions.at[i].address < placement->code.end || (is_moment && i == first));
	     i++) {
		struct value value = placement_value(analysis, placement, i);
		uint32_t block = analysis->blocks.of_instruction[i];

		/* Go's ranges may run on for a while after the register is reused. */
		if (go_is_analysed(analysis) && block == last_block && value.root != last.root)
			continue;
		if ((block != last_block || !value_equal(value, last)) &&
		    (!go_is_analysed(analysis) ||
		     declarations_is_assigned(analysis, placement, value, i)))
			seeds_attest(analysis, value, fact, stated_at(analysis, RULE_VARIABLE, i));
		last = value;
		last_block = block;
	}
}

static void note_void_pointer(struct analysis *analysis, const struct placement *placement)
{
	size_t first = flow_graph_first_from(analysis->graph, placement->code.start);
	struct spot piece = { placement->type, placement->piece_offset, false };

	/* Go's runtime does arithmetic on any typed pointer by passing it to an inlined add(). */
	if (go_is_analysed(analysis) && placement->inline_depth && !placement->declared_line)
		return;
	if (!placement->in_memory && placement->piece_size == 8 &&
	    first < analysis->graph->instructions.count && layout_is_void_pointer(piece))
		key_table_get(&analysis->seeds.void_pointers,
			      placement_value(analysis, placement, first));
}

static void seed_variables(struct analysis *analysis)
{
	bool untracked = home_registers_apply(analysis);

	vector_each(placement, &analysis->function.placements)
		if (!untracked)
			note_void_pointer(analysis, placement);
	vector_each(placement, &analysis->function.placements)
		if (!untracked || !placement_is_in_register(placement))
			seed_placement(analysis, placement);
	if (untracked)
		home_registers_seed(analysis);
}

static void seed_arguments(struct analysis *analysis, const struct prototype *prototype,
			   const struct value *registers, struct statement statement)
{
	for (int reg = 0; prototype && reg < analysis->arch->register_count; reg++)
		attest_pointee(analysis, registers[reg], prototype->arguments[reg], statement);
}

/* A value that moves to or from a typed pointer in memory has that pointer's type. */
static void seed_move(struct analysis *analysis, uint32_t index, uint32_t number, bool solved)
{
	const struct memory_access *access = &analysis->effects[index].accesses[number];
	const struct effect *move =
		effects_setting(&analysis->effects[index], OPERAND_MEMORY + number);
	const struct instruction_values *values = &analysis->values.at[index];
	struct value address = values->addresses[number];
	bool on_stack = value_is_on_stack(analysis, address);
	bool is_store = move && move->kind == EFFECT_COPY && move->width == 8 &&
			is_register(move->a) && access->kinds == ACCESS_STORE &&
			!access->is_implied;
	struct value moved = is_store ? values->registers[move->a] : values->loaded[number];

	/* The stack's variables are known from the start, and other memory once it is solved. */
	if (solved == on_stack || !(is_store || (moved.root && on_stack)))
		return;
	/* RULE_UNASSIGNED: a slot is said to hold each variable that will get its value. */
	if (on_stack && go_is_analysed(analysis) && !objects_own_slot(analysis, address) &&
	    key_table_find(&analysis->seeds.void_pointers, moved))
		return;
	/* RULE_EMPTY_LIST */
	if (is_store && analysis->is_kernel && moved.root == address.root)
		return;
	struct fact_set pointees = { 0 };

	solver_pointees(analysis, address, index, &pointees);
	each_fact(pointee, &pointees) {
		pointee->via = is_store ? NULL : pointee->via;
		pointee->flags |= is_store ? handed_on_flags(pointee->type) : 0;
	}
	attest_all(analysis, moved, &pointees,
		   stated_at(analysis, is_store ? RULE_STORED : RULE_RELOADED, index));
}

/* Moves to and from the stack need no solutions, so they are seeded in the first round. */
static void seed_instructions(struct analysis *analysis, bool solved)
{
	const struct prototype *own = calls_own_prototype(analysis);
	uint32_t entrance = analysis->blocks.main_entrance;

	for (uint32_t i = 0; i < analysis->graph->instructions.count; i++) {
		const struct instruction *instruction = &analysis->graph->instructions.at[i];
		const struct instruction_values *values = &analysis->values.at[i];

		if (calls_is_call(analysis, instruction))
			seed_arguments(analysis, calls_prototype(analysis, i), values->registers,
				       stated_at(analysis, RULE_ARGUMENT, i));
		else if (instruction->flow == FLOW_RETURN && own && !own->result_is_past_end)
			attest_pointee(analysis, values->registers[analysis->convention->result],
				       own->result, stated_at(analysis, RULE_RETURNED, i));
		else
			for (uint32_t number = 0; number < analysis->effects[i].access_count;
			     number++)
				seed_move(analysis, i, number, solved);
	}
	if (entrance != NO_ID)
		seed_arguments(analysis, own, exit_state(analysis, entrance),
			       (struct statement){ RULE_PARAMETER,
						   analysis->blocks.at[entrance].first, entrance });
}

void seeds_from_debug_info(struct analysis *analysis)
{
	struct seeds *seeds = &analysis->seeds;

	seeds->last_of_root = must_calloc(analysis->values.roots.count, sizeof(uint32_t));
	seeds->visit_marks = must_calloc(analysis->blocks.count, sizeof(*seeds->visit_marks));
	seeds->search = must_calloc(analysis->blocks.count, sizeof(*seeds->search));
	seed_variables(analysis);
	seed_instructions(analysis, false);
	if (go_is_analysed(analysis))
		go_seed(analysis);
}

/* Carries the seeds of a phi node or a sum back to its operands. */
static void seed_operands(struct analysis *analysis, uint32_t id)
{
	struct root root = analysis->values.roots.at[id];
	struct fact_set facts = { 0 };

	if (!analysis->seeds.last_of_root[id] || root.narrow ||
	    (root.kind != ROOT_IS_JOIN && root.kind != ROOT_IS_SUM))
		return;
	seeds_holding(analysis, id, root.block, &facts);
	if (root.kind == ROOT_IS_SUM) {
		struct fact_set arrays = { 0 };

		each_fact(fact, &facts)
			if (!fact->type->is_byte && fact->type->size && root.factor != 1 &&
			    root.factor != -1 && !(magnitude(root.factor) % fact->type->size))
				fact_set_add(&arrays, fact_moved(*fact, 0, magnitude(root.factor),
								 &arrays.rules));
		attest_all(analysis, root.a, &arrays,
			   stated_at(analysis, RULE_ARRAY_BASE, root.key.place));
		return;
	}
	vector_each(from, &analysis->blocks.at[root.block].predecessors)
		if (analysis->blocks.at[*from].successors.count == 1)
			attest_all(analysis, exit_state(analysis, *from)[root.key.location], &facts,
				   (struct statement){ RULE_PHI_OPERAND,
						       analysis->blocks.at[root.block].first,
						       *from });
}

void seeds_from_uses(struct analysis *analysis)
{
	seed_instructions(analysis, true);
	for (uint32_t id = analysis->values.roots.count; id-- > FIXED_ROOTS;)
		seed_operands(analysis, id);
}

void seeds_free(struct seeds *seeds)
{
	key_table_free(&seeds->all);
	free(seeds->last_of_root);
	key_table_free(&seeds->attested);
	key_table_free(&seeds->void_pointers);
	arena_free(&seeds->marks);
	free(seeds->search);
	free(seeds->visit_marks);
}
