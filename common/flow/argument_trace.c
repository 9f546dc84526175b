#include "common/flow/argument_trace.h"

#include "common/flow/flow_graph.h"
#include "common/flow/named_entries.h"

enum {
	MOST_ARGUMENTS = 16, /* no convention passes one in a later register */
	MOST_POINTS = 5000,
	LARGEST_ALIGNMENT = 4096,
	MIXED = INT8_MIN, /* a factor that depends on the path, or is too large */
};

/* A zeroed one is an unknown number. */
struct combination {
	int8_t factors[MOST_ARGUMENTS];
	int32_t constant;
	bool is_exact; /* nothing else is added */
};

struct state {
	struct combination registers[MOST_REGISTERS];
};

/* Where paths meet. */
struct point {
	uint64_t key; /* its address */
	struct state before;
	bool is_pending;
};

struct function {
	uint64_t key; /* its start */
	struct flow_graph *graph;
	/* An interpreter has hundreds of jumps to hundreds of targets, so they all meet here. */
	struct state at_indirect_jumps;
	bool has_jumped;
};

struct tracing {
	struct binary *binary;
	const struct arch *arch;
	argument_trace *trace;
	KEY_TABLE(struct point) points;
	KEY_TABLE(struct function) functions;
	u32_vector pending;
	bool enters_ifuncs;
};

static struct combination constant(int64_t number)
{
	return number == (int32_t)number
		       ? (struct combination){ .constant = number, .is_exact = true }
		       : (struct combination){ 0 };
}

static struct combination inexact(struct combination value)
{
	value.constant = 0;
	value.is_exact = false;
	return value;
}

/* a + factor * b */
static struct combination sum(struct combination a, struct combination b, int64_t factor)
{
	struct combination result = { 0 };

	if (a.is_exact && b.is_exact)
		result = constant(a.constant + factor * b.constant);
	/* Most often b is a plain number. */
	if (!memcmp(b.factors, result.factors, sizeof(b.factors))) {
		memcpy(result.factors, a.factors, sizeof(a.factors));
		return result;
	}
	for (int i = 0; i < MOST_ARGUMENTS; i++) {
		int64_t total = a.factors[i] + factor * b.factors[i];
		bool is_mixed = a.factors[i] == MIXED || b.factors[i] == MIXED;

		result.factors[i] = (int8_t)(is_mixed || total != (int8_t)total ? MIXED : total);
	}
	return result;
}

/* Makes `value` stand for `other` too. Whether that changed it. */
static bool widen(struct combination *value, struct combination other)
{
	bool changed = value->is_exact && (!other.is_exact || value->constant != other.constant);

	if (changed)
		*value = inexact(*value);
	if (!memcmp(value->factors, other.factors, sizeof(other.factors)))
		return changed;
	for (int i = 0; i < MOST_ARGUMENTS; i++) {
		if (value->factors[i] != other.factors[i] && value->factors[i] != MIXED) {
			value->factors[i] = MIXED;
			changed = true;
		}
	}
	return changed;
}

static struct combination value_of(const struct state *state, uint8_t operand, int64_t immediate)
{
	if (is_register(operand))
		return state->registers[operand];
	if (operand == OPERAND_IMMEDIATE)
		return constant(immediate);
	return operand == OPERAND_NONE ? constant(0) : (struct combination){ 0 };
}

static struct combination address_of(const struct state *state, struct memory_operand place)
{
	if (place.form != ADDRESS_PLAIN)
		return (struct combination){ 0 };
	return sum(sum(value_of(state, place.base, 0), constant(place.displacement), 1),
		   value_of(state, place.index, 0), place.scale);
}

static bool only_aligns(const struct effect *effect)
{
	int64_t low_bits = effect->kind == EFFECT_MASK ? ~effect->immediate : effect->immediate;

	return effect->b == OPERAND_IMMEDIATE && low_bits >= 0 && low_bits < LARGEST_ALIGNMENT;
}

static struct combination result_of(const struct state *state, const struct effects *effects,
				    const struct effect *effect)
{
	struct combination a = value_of(state, effect->a, effect->immediate);
	struct combination b = value_of(state, effect->b, effect->immediate);

	/* A narrower result is no pointer. */
	switch (effect->width == sizeof(uint64_t) ? effect->kind : EFFECT_OTHER) {
	case EFFECT_COPY:
		return a;
	case EFFECT_SUM:
		return sum(a, effect->b_extension ? (struct combination){ 0 } : b, effect->factor);
	case EFFECT_PRODUCT_SUM:
		return inexact(value_of(state, effect->addend, 0));
	case EFFECT_ADDRESS:
		return address_of(state, effects->accesses[effect->a - OPERAND_MEMORY].place);
	case EFFECT_CHOICE:
		widen(&a, b);
		return a;
	case EFFECT_MASK:
	case EFFECT_SET_BITS:
		return only_aligns(effect) ? inexact(a) : (struct combination){ 0 };
	default:
		return (struct combination){ 0 };
	}
}

/* Keeps what all visits agree on. */
static void note_access(struct tracing *t, uint64_t at, uint32_t number, struct combination address)
{
	bool is_new;
	struct traced_access *access = key_table_add(t->trace, &is_new, { at, number });
	uint16_t added = 0;

	for (int i = 0; i < MOST_ARGUMENTS; i++) {
		added |= address.factors[i] == 1 ? BIT(i) : 0;
		access->involved |= address.factors[i] ? BIT(i) : 0;
	}
	access->added = is_new ? added : access->added & added;
	access->is_exact = address.is_exact && !(access->involved & (access->involved - 1)) &&
			   (is_new || (access->is_exact && access->offset == address.constant));
	access->offset = address.constant;
}

static void run_instruction(struct tracing *t, const struct instruction *instruction,
			    struct state *state)
{
	struct combination results[MOST_EFFECTS];
	struct effects effects;

	arch_lift(t->arch, instruction, &effects);
	uint64_t lost = effects.clobbered |
			(instruction->flow == FLOW_CALL ? t->arch->convention->caller_saved : 0);

	for (uint32_t number = 0; number < effects.access_count; number++) {
		struct combination address = address_of(state, effects.accesses[number].place);

		if (access_is_explicit(&effects.accesses[number]))
			note_access(t, instruction->address, number,
				    is_register(effects.repeats) ? inexact(address) : address);
	}
	for (size_t i = 0; i < effects.count; i++)
		results[i] = result_of(state, &effects, &effects.at[i]);
	for (size_t i = 0; i < effects.count; i++)
		if (is_register(effects.at[i].to))
			state->registers[effects.at[i].to] = results[i];
	for (; lost; lost &= lost - 1)
		state->registers[__builtin_ctzll(lost)] = (struct combination){ 0 };
}

/* Whether that changed `known`. */
static bool merge(const struct tracing *t, struct state *known, bool is_new,
		  const struct state *more)
{
	bool changed = is_new;

	if (is_new)
		*known = *more;
	for (int reg = 0; !is_new && reg < t->arch->register_count; reg++)
		changed |= widen(&known->registers[reg], more->registers[reg]);
	return changed;
}

static void reach(struct tracing *t, uint64_t address, const struct state *state)
{
	bool added;
	struct point *point = key_table_add(&t->points, &added, address);

	if (merge(t, &point->before, added, state) && !point->is_pending) {
		point->is_pending = true;
		vector_push(&t->pending, point - t->points.at);
	}
}

/* Reaches all places in the function that are not only reached directly. */
static void reach_indirectly(struct tracing *t, struct function *function,
			     const struct state *state)
{
	const struct flow_graph *graph = function->graph;

	if (!merge(t, &function->at_indirect_jumps, !function->has_jumped, state))
		return;
	function->has_jumped = true;
	for (uint32_t i = 0; i < graph->instructions.count; i++)
		if (i != graph->entry &&
		    graph->entries[i] & (ENTERED_BY_TABLE | ENTERED_FROM_OUTSIDE))
			reach(t, graph->instructions.at[i].address, &function->at_indirect_jumps);
}

static void reach_variants(struct tracing *t, const struct instruction *jump,
			   const struct state *state)
{
	AUTO_VECTOR u64_vector variants = { 0 };

	named_entries_of_jump(t->binary, jump, &variants);
	vector_each(variant, &variants)
		reach(t, *variant, state);
}

/* NULL for a PLT stub, or for code outside any function. */
static struct function *function_at(struct tracing *t, uint64_t address)
{
	const struct symbol *symbol = binary_function_at(t->binary, address);

	if (!symbol || symbol->target)
		return NULL;
	struct function *function = key_table_get(&t->functions, symbol->start);

	if (!function->graph)
		function->graph = flow_graph_build(
			t->binary, &(struct address_range){ symbol->start, symbol->end }, 1);
	return function;
}

/* Whether control may go on to the next instruction. `function` may be NULL. */
static bool step(struct tracing *t, struct function *function,
		 const struct instruction *instruction, struct state *state)
{
	run_instruction(t, instruction, state);
	if (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH)
		reach(t, instruction->immediate, state);
	else if (instruction->flow == FLOW_INDIRECT_JUMP && function)
		reach_indirectly(t, function, state);
	if (instruction->flow == FLOW_INDIRECT_JUMP && t->enters_ifuncs)
		reach_variants(t, instruction, state);
	return instruction_falls_through(instruction);
}

/* Runs on to the next place where paths meet. */
static void visit(struct tracing *t, struct point *point)
{
	struct function *function = function_at(t, point->key);
	uint32_t index = function ? flow_graph_find(function->graph, point->key) : NO_ID;
	struct state state = point->before;
	struct instruction padding;

	point->is_pending = false;
	/* A routine may run on into the next, through the padding between them. */
	if (index == NO_ID) {
		if (binary_decode(t->binary, point->key, &padding) &&
		    step(t, NULL, &padding, &state))
			reach(t, instruction_end(&padding), &state);
		return;
	}
	const struct flow_graph *graph = function->graph;

	while (step(t, function, &graph->instructions.at[index], &state)) {
		const struct instruction *done = &graph->instructions.at[index++];
		bool is_last = index == graph->instructions.count;

		if (!is_last && graph->entries[index] == ENTERED_FROM_ABOVE)
			continue;
		/* A call that ends its function never returns. */
		if (!is_last || done->flow != FLOW_CALL)
			reach(t, instruction_end(done), &state);
		return;
	}
}

void argument_trace_run(argument_trace *trace, struct binary *binary, const char *name,
			uint64_t entry)
{
	/* Within one binary, the function that makes the tail call is asked, and knows more. */
	struct tracing t = { binary, binary_arch(binary), trace, .enters_ifuncs = name != NULL };
	AUTO_VECTOR u64_vector entries = { 0 };
	struct state start = { 0 };

	if (!t.arch->lift)
		return;
	if (name)
		named_entries_find(binary, name, &entries);
	else
		vector_push(&entries, entry);
	for (int reg = 0; reg < MOST_ARGUMENTS; reg++) {
		start.registers[reg] = constant(0);
		start.registers[reg].factors[reg] = 1;
	}
	start.registers[t.arch->stack_pointer] = (struct combination){ 0 };
	vector_each(address, &entries)
		reach(&t, *address, &start);
	while (t.pending.count && t.points.count <= MOST_POINTS)
		visit(&t, &t.points.at[t.pending.at[--t.pending.count]]);
	if (t.pending.count)
		key_table_free(trace);
	vector_each(function, &t.functions)
		flow_graph_destroy(function->graph);
	key_table_free(&t.functions);
	key_table_free(&t.points);
	vector_free(&t.pending);
}
