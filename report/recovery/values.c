#include "common/unwind/call_frames.h"
#include "report/recovery/analysis.h"

enum {
	MOST_SLOTS = 256,
	USUAL_ROOTS = 2, /* for each instruction */
	/* After this many passes no phi node is removed again, so that the passes must end. */
	HOPEFUL_PASSES = 10,
	MOST_PASSES = 100,
	/* How far an unnamed object whose address is taken is assumed to reach. */
	TEMPORARY_SIZE = 64,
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

	memset(state, 0, location_count(analysis) * sizeof(*state));
	for (uint32_t reg = 0; reg < REGISTER_COUNT; reg++)
		state[reg] = values_new_root(analysis, id,
					     (struct root){ .key = block_key(analysis, id, reg) });
	if (id == analysis->blocks.main_entrance)
		state[RSP] = (struct value){ ROOT_FRAME, -8 };
	else if (analysis->values.in_body[RSP].root)
		state[RSP] = analysis->values.in_body[RSP];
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
		struct value value = exit_state(analysis, *id)[RSP];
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

	if (location == RSP && agreed_stack_pointer(analysis, block, &joined))
		return joined;
	vector_each(from, &block->predecessors) {
		const struct value *state = exit_state(analysis, *from);

		if (!state[RSP].root || value_equal(state[location], self))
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
	bool differs[REGISTER_COUNT + MOST_SLOTS] = { [RSP] = true };
	const struct value *first = NULL;
	size_t count = location_count(analysis);

	vector_each(from, &analysis->blocks.at[id].predecessors) {
		const struct value *other = exit_state(analysis, *from);

		for (size_t i = 0; first && other[RSP].root && i < count; i++)
			differs[i] |= !value_equal(first[i], other[i]);
		if (!first && other[RSP].root)
			first = other;
	}
	for (size_t i = 0; i < count; i++)
		state[i] = !first || differs[i] || keep_joins ? join(analysis, id, i, keep_joins)
							      : first[i];
}

/* Whether the block's exit state changed. */
static bool run_block(struct analysis *analysis, uint32_t id, struct value *state,
		      const bool *escaped, bool keep_joins)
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
		values_transfer(analysis, i, state, escaped);
	if (!memcmp(exit_state(analysis, id), state, size))
		return false;
	memcpy(exit_state(analysis, id), state, size);
	return true;
}

static void run_passes(struct analysis *analysis, const bool *escaped, int most)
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
		analysis->values.at[i].address = (struct value){ 0 };
}

struct value_count {
	struct value key;
	uint32_t count;
};

/* What the register holds at most of the accesses that go through it. */
static struct value usual_value(const struct analysis *analysis, uint8_t reg)
{
	KEY_TABLE(struct value_count) counts = { 0 };
	struct value_count best = { 0 };

	for (size_t i = 0; i < analysis->graph->instructions.count; i++) {
		const struct instruction *instruction = &analysis->graph->instructions.at[i];
		struct value value = analysis->values.at[i].registers[reg];
		bool uses_it = (instruction->memory.base == reg || instruction->source == reg) &&
			       !(instruction->flags & INSTRUCTION_STACK_ACCESS);

		if (!value_is_on_stack(analysis, value) ||
		    !(uses_it || instruction->flow == FLOW_CALL))
			continue;
		struct value_count *entry = key_table_get(&counts, value);

		if (++entry->count >= best.count)
			best = *entry;
	}
	key_table_free(&counts);
	return best.key;
}

static void find_slots(struct analysis *analysis)
{
	for (size_t i = 0;
	     i < analysis->graph->instructions.count && analysis->values.slots.count < MOST_SLOTS;
	     i++) {
		const struct instruction *instruction = &analysis->graph->instructions.at[i];

		if (instruction->access == ACCESS_LOAD && instruction->memory.size == 8 &&
		    instruction->operation != OP_POP && instruction->flow == FLOW_NEXT &&
		    value_is_on_stack(analysis, analysis->values.at[i].address))
			key_table_get(&analysis->values.slots, analysis->values.at[i].address);
	}
}

static void mark_escaped(const struct analysis *analysis, struct value address, bool *escaped)
{
	struct fact_set objects = { 0 };
	int64_t first = address.offset, end = first + TEMPORARY_SIZE;

	objects_on_stack(analysis, address, NO_ID, false, &objects);
	each_fact(object, &objects) {
		if (object->flags & FACT_IN_ARRAY)
			continue;
		end = object == objects.at ? address.offset : end;
		first = MIN(first, address.offset - object->position);
		end = MAX(end, address.offset - object->position + (int64_t)object->type->size);
	}
	for (size_t i = 0; i < analysis->values.slots.count; i++) {
		struct value slot = analysis->values.slots.at[i].key;

		escaped[i] |=
			slot.root == address.root && slot.offset >= first && slot.offset < end;
	}
}

/* RULE_ESCAPED_SLOT */
static void find_escaped(const struct analysis *analysis, bool *escaped)
{
	for (size_t i = 0; i < analysis->graph->instructions.count; i++) {
		const struct instruction *instruction = &analysis->graph->instructions.at[i];
		struct value taken = { 0 };

		if (instruction->operation == OP_LEA)
			taken = analysis->values.at[i].address;
		else if (instruction->operation == OP_MOVE && instruction->source == RSP &&
			 instruction->target != RBP)
			taken = analysis->values.at[i].registers[RSP];
		if (instruction->target != RSP && value_is_on_stack(analysis, taken))
			mark_escaped(analysis, taken, escaped);
	}
}

void values_compute(struct analysis *analysis)
{
	bool escaped[MOST_SLOTS] = { 0 };

	analysis->values.at =
		must_calloc(analysis->graph->instructions.count, sizeof(*analysis->values.at));
	key_table_reserve(&analysis->values.roots,
			  USUAL_ROOTS * analysis->graph->instructions.count);
	for (uint32_t id = 0; id < FIXED_ROOTS; id++)
		values_new_root(
			analysis, NO_ID,
			(struct root){ .key = { NO_ID, id }, .is_stack = id == ROOT_FRAME });
	/* One pass over the registers alone shows the frame, and with it which slots to follow. */
	run_passes(analysis, escaped, 1);
	analysis->values.in_body[RSP] = usual_value(analysis, RSP);
	analysis->values.in_body[RBP] = usual_value(analysis, RBP);
	objects_find_on_stack(analysis);
	find_slots(analysis);
	find_escaped(analysis, escaped);
	run_passes(analysis, escaped, MOST_PASSES);
	/* Again, since the first pass saw no back edges, and so may have had wrong addresses. */
	objects_find_on_stack(analysis);
}

void values_free(struct values *values)
{
	free(values->at);
	key_table_free(&values->roots);
	key_table_free(&values->slots);
	free(values->exit_states);
}
