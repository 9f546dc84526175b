#include "common/unwind/call_frames.h"
#include "report/recovery/analysis.h"
#include "report/recovery/escapes.h"

enum {
	USUAL_ROOTS = 2, /* for each instruction */
	/* After this many passes no phi node is removed again, so that the passes must end. */
	HOPEFUL_PASSES = 10,
	MOST_PASSES = 100,
};

struct value values_new_root(struct analysis *analysis, uint32_t block, struct root root)
{
	uint32_t id = key_table_intern(&analysis->values.roots, root.key);

	root.block = block;
	analysis->values.roots.at[id] = root;
	return (struct value){ id, 0 };
}

struct value values_find_sum(const struct analysis *analysis, const struct value *known,
			     size_t count, struct value a, struct value b, int64_t factor)
{
	for (size_t i = 0; i < count && a.root >= FIXED_ROOTS && !value_is_on_stack(analysis, a);
	     i++) {
		const struct root *sum = &analysis->values.roots.at[known[i].root];

		if (sum->kind != ROOT_IS_SUM || sum->narrow || sum->factor != factor)
			continue;
		if (sum->a.root == a.root && sum->b.root == b.root)
			return value_plus((struct value){ known[i].root, a.offset },
					  factor * ((int64_t)b.offset - sum->b.offset) -
						  sum->a.offset);
		if (factor == 1 && sum->a.root == b.root && sum->b.root == a.root)
			return value_plus((struct value){ known[i].root, a.offset },
					  (int64_t)b.offset - sum->b.offset - sum->a.offset);
	}
	return (struct value){ 0 };
}

static struct root_key block_key(const struct analysis *analysis, uint32_t block, uint32_t location)
{
	return (struct root_key){ analysis->graph->instructions.count + block, location };
}

static struct frame_rule frame_rule_at(const struct analysis *analysis, uint64_t address)
{
	HOLD_LOCK(analysis->context->lock);

	return call_frames_rule(analysis->binary, address);
}

static void enter(struct analysis *analysis, uint32_t id, struct value *state)
{
	uint64_t address = analysis->graph->instructions.at[analysis->blocks.at[id].first].address;
	struct frame_rule rule = frame_rule_at(analysis, address);
	uint8_t sp = analysis->arch->stack_pointer;

	memset(state, 0, location_count(analysis) * sizeof(*state));
	for (uint32_t reg = 0; reg < analysis->arch->register_count; reg++)
		state[reg] = values_new_root(analysis, id,
					     (struct root){ .key = block_key(analysis, id, reg) });
	if (id == analysis->blocks.main_entrance)
		state[sp] = (struct value){ ROOT_FRAME, -analysis->arch->pushed_by_call };
	else if (analysis->values.in_body[sp].root)
		state[sp] = analysis->values.in_body[sp];
	if (rule.kind == FRAME_USUAL && !rule.indirect)
		state[rule.base] = (struct value){ ROOT_FRAME, -rule.offset };
}

/* RULE_AGREED_STACK */
static bool agreed_stack_pointer(const struct analysis *analysis, const struct block *block,
				 struct value *ret)
{
	bool found = false;

	vector_each(id, &block->predecessors) {
		const struct block *from = &analysis->blocks.at[*id];
		struct value value = exit_state(analysis, *id)[analysis->arch->stack_pointer];
		bool after_call = from->first < from->end &&
				  analysis->graph->instructions.at[from->end - 1].flow == FLOW_CALL;

		if (value.root && !value_is_on_stack(analysis, value))
			return false;
		if (value.root && (!found || !after_call))
			*ret = value;
		found |= value.root != 0;
	}
	return found;
}

static struct value join(struct analysis *analysis, uint32_t id, uint32_t location, bool keep_joins)
{
	const struct block *block = &analysis->blocks.at[id];
	const struct root *own =
		key_table_find(&analysis->values.roots, block_key(analysis, id, location));
	struct value self = { own ? own - analysis->values.roots.at : NO_ID, 0 }, joined = { 0 };
	bool differ = keep_joins && own;
	uint8_t sp = analysis->arch->stack_pointer;

	if (location == sp && agreed_stack_pointer(analysis, block, &joined))
		return joined;
	vector_each(from, &block->predecessors) {
		const struct value *state = exit_state(analysis, *from);

		if (!state[sp].root || value_equal(state[location], self))
			continue;
		if (!state[location].root)
			return state[location];
		differ |= joined.root && !value_equal(joined, state[location]);
		joined = state[location];
	}
	if (!differ && joined.root)
		return joined;
	return values_new_root(
		analysis, id,
		(struct root){ .key = block_key(analysis, id, location), .kind = ROOT_IS_JOIN });
}

/* Most locations are the same on all paths, and need no look at the roots. */
static void join_all(struct analysis *analysis, uint32_t id, struct value *state, bool keep_joins)
{
	bool differs[MOST_REGISTERS + MOST_SLOTS] = { 0 };
	uint8_t sp = analysis->arch->stack_pointer;
	const struct value *first = NULL;
	size_t count = location_count(analysis);

	vector_each(from, &analysis->blocks.at[id].predecessors) {
		const struct value *other = exit_state(analysis, *from);

		for (size_t i = 0; first && other[sp].root && i < count; i++)
			differs[i] |= !value_equal(first[i], other[i]);
		if (!first && other[sp].root)
			first = other;
	}
	for (size_t i = 0; i < count; i++)
		state[i] = !first || i == sp || differs[i] || keep_joins
				   ? join(analysis, id, i, keep_joins)
				   : first[i];
}

/* Whether the block's exit state changed. */
static bool run_block(struct analysis *analysis, uint32_t id, struct value *state,
		      const struct slot_set *escaped, bool keep_joins)
{
	const struct block *block = &analysis->blocks.at[id];
	size_t size = location_count(analysis) * sizeof(*state);

	if (block->is_entrance)
		enter(analysis, id, state);
	else if (block->predecessors.count == 1)
		memcpy(state, exit_state(analysis, block->predecessors.at[0]), size);
	else
		join_all(analysis, id, state, keep_joins);
	for (uint32_t i = block->first; i < block->end; i++)
		values_transfer(analysis, i, state, &escaped[id]);
	if (!memcmp(exit_state(analysis, id), state, size))
		return false;
	memcpy(exit_state(analysis, id), state, size);
	return true;
}

static void run_passes(struct analysis *analysis, const struct slot_set *escaped, int most)
{
	AUTO_FREE struct value *state = must_calloc(location_count(analysis), sizeof(*state));
	AUTO_FREE bool *settled = must_calloc(analysis->blocks.count, sizeof(*settled));
	bool changed = true;

	free(analysis->values.exit_states);
	analysis->values.exit_states =
		must_calloc(analysis->blocks.count * location_count(analysis), sizeof(*state));
	for (int pass = 0; changed && pass < most; pass++) {
		changed = false;
		vector_each(id, &analysis->blocks.order) {
			if (settled[*id])
				continue;
			settled[*id] = true;
			if (!run_block(analysis, *id, state, escaped, pass >= HOPEFUL_PASSES))
				continue;
			changed = true;
			vector_each(next, &analysis->blocks.at[*id].successors)
				settled[*next] = false;
		}
	}
	/* Without a fixed point, no address can be trusted. */
	for (size_t i = 0;
	     changed && most == MOST_PASSES && i < analysis->graph->instructions.count; i++)
		memset(analysis->values.at[i].addresses, 0,
		       sizeof(analysis->values.at[i].addresses));
}

struct value_count {
	struct value key;
	uint32_t count;
};

/* As the base of an address that the code spells out, or to compute some other value. */
static bool uses_register(const struct effects *effects, uint8_t reg)
{
	for (size_t i = 0; i < effects->access_count; i++)
		if (effects->accesses[i].place.base == reg && !effects->accesses[i].is_implied)
			return true;
	each_effect(effect, effects)
		if (effect_reads(effect, reg) && effect->to != reg)
			return !effects->access_count || !effects->accesses[0].is_implied;
	return false;
}

/* What the register holds at most of the accesses that go through it. */
static struct value usual_value(const struct analysis *analysis, uint8_t reg)
{
	KEY_TABLE(struct value_count) counts = { 0 };
	struct value_count best = { 0 };

	for (size_t i = 0; i < analysis->graph->instructions.count; i++) {
		struct value value = analysis->values.at[i].registers[reg];

		if (!value_is_on_stack(analysis, value) ||
		    !(uses_register(&analysis->effects[i], reg) ||
		      analysis->graph->instructions.at[i].flow == FLOW_CALL))
			continue;
		struct value_count *entry = key_table_get(&counts, value);

		if (++entry->count >= best.count)
			best = *entry;
	}
	key_table_free(&counts);
	return best.key;
}

/* The slots to follow are the words of the stack that are read back. */
static void find_slots(struct analysis *analysis)
{
	for (size_t i = 0; i < analysis->graph->instructions.count; i++) {
		for (size_t number = 0; number < analysis->effects[i].access_count; number++) {
			const struct memory_access *access = &analysis->effects[i].accesses[number];
			struct value address = analysis->values.at[i].addresses[number];

			if (access->kinds == ACCESS_LOAD && access->place.size == 8 &&
			    !access->is_implied &&
			    analysis->graph->instructions.at[i].flow == FLOW_NEXT &&
			    value_is_on_stack(analysis, address) &&
			    analysis->values.slots.count < MOST_SLOTS)
				key_table_get(&analysis->values.slots, address);
		}
	}
}

static void allocate(struct values *values, size_t instructions, size_t registers)
{
	values->at = must_calloc(instructions, sizeof(*values->at));
	values->registers = must_calloc(instructions, registers * sizeof(struct value));
	for (size_t i = 0; i < instructions; i++)
		values->at[i].registers = values->registers + i * registers;
}

void values_compute(struct analysis *analysis)
{
	uint8_t sp = analysis->arch->stack_pointer, fp = analysis->arch->frame_pointer;
	AUTO_FREE struct slot_set *escaped = must_calloc(analysis->blocks.count, sizeof(*escaped));

	allocate(&analysis->values, analysis->graph->instructions.count,
		 analysis->arch->register_count);
	key_table_reserve(&analysis->values.roots,
			  USUAL_ROOTS * analysis->graph->instructions.count);
	for (uint32_t id = 0; id < FIXED_ROOTS; id++)
		values_new_root(
			analysis, NO_ID,
			(struct root){ .key = { NO_ID, id }, .is_stack = id == ROOT_FRAME });
	/* One pass over the registers alone shows the frame, and with it which slots to follow. */
	run_passes(analysis, escaped, 1);
	analysis->values.in_body[sp] = usual_value(analysis, sp);
	analysis->values.in_body[fp] = usual_value(analysis, fp);
	objects_find_on_stack(analysis);
	find_slots(analysis);
	escapes_find(analysis, escaped);
	run_passes(analysis, escaped, MOST_PASSES);
	/* Again, since the first pass saw no back edges, and so may have had wrong addresses. */
	objects_find_on_stack(analysis);
}

void values_free(struct values *values)
{
	free(values->at);
	free(values->registers);
	key_table_free(&values->roots);
	key_table_free(&values->slots);
	free(values->exit_states);
}
