#include "report/recovery/go_values.h"

#include "report/debuginfo/languages/language.h"
#include "report/recovery/analysis.h"
#include "report/recovery/branches.h"

enum {
	WORD = 8,
	CACHE_LINE = 64,
	ITERATOR_ARGUMENT = 2,
	TYPE_IN_ITAB = 8, /* after that of the interface */
};

bool go_is_analysed(const struct analysis *analysis)
{
	return analysis->convention != analysis->arch->convention;
}

uint64_t go_changed_registers(const struct analysis *analysis, const struct instruction *call)
{
	const struct go_convention *go = analysis->arch->go_convention;
	/* An unrolled copy is entered part-way, so there is no prototype to ask. */
	const struct symbol *callee =
		call->target == OPERAND_IMMEDIATE
			? binary_function_at(analysis->binary, call->immediate)
			: NULL;

	switch (language_routine_role(&language_go, callee ? callee->name : "")) {
	case ROUTINE_WRITE_BARRIER:
		return go->changed_by_barrier;
	case ROUTINE_UNROLLED_COPY:
		return go->changed_by_copy;
	default:
		return go->calls.caller_saved;
	}
}

static struct type *type_at(const struct analysis *analysis, uint64_t descriptor)
{
	struct type *type = debug_info_runtime_type(analysis->debug_info, descriptor);

	return type ? type_if_sized(type) : NULL;
}

static struct type *type_behind(const struct analysis *analysis, uint64_t pointer)
{
	uint64_t descriptor;

	return binary_read_pointer(analysis->binary, pointer, &descriptor)
		       ? type_at(analysis, descriptor)
		       : NULL;
}

/* The members of a map's descriptor. A map that no variable holds has no DIE to ask. */
enum descriptor_part {
	OWN_TYPE,
	MAP_KEY,
	MAP_ELEMENT,
};

/* From the call's first argument that is a descriptor. NULL unless that is a constant. */
static struct type *type_passed(const struct analysis *analysis, const struct prototype *callee,
				uint32_t call, enum descriptor_part part)
{
	const struct register_list *arguments = &analysis->convention->arguments;

	for (int i = 0; i < arguments->count; i++) {
		const struct type *parameter = callee->arguments[arguments->at[i]];
		struct value value = analysis->values.at[call].registers[arguments->at[i]];

		if (!parameter || !strcasestr(parameter->name, "type"))
			continue;
		if (value.root != ROOT_IMAGE || (part && part >= parameter->member_count))
			break;
		return part ? type_behind(analysis, value.offset + parameter->members[part].offset)
			    : type_at(analysis, value.offset);
	}
	return NULL;
}

void go_add_result(struct analysis *analysis, const struct root *result, struct fact_set *facts)
{
	const struct prototype *callee = calls_prototype(analysis, result->key.place);
	struct type *type = NULL;

	if (!callee)
		return;
	if (callee->results && callee->results[result->key.location].pointee)
		fact_set_add_by(facts, fact_from_pointer(&callee->results[result->key.location]),
				RULE_CALL_RESULT);
	if (result->key.location != analysis->convention->result)
		return;
	if (callee->role == ROUTINE_MAKES_ONE || callee->role == ROUTINE_MAKES_ARRAY)
		type = type_passed(analysis, callee, result->key.place, OWN_TYPE);
	else if (callee->role == ROUTINE_FINDS_ELEMENT)
		type = type_passed(analysis, callee, result->key.place, MAP_ELEMENT);
	if (type)
		fact_set_add_by(
			facts,
			fact_make(type, 0, callee->role == ROUTINE_MAKES_ARRAY ? FACT_IN_ARRAY : 0),
			RULE_RUNTIME_TYPE);
}

/* Each instruction that indexes makes a root of its own. */
static bool same_address(const struct analysis *analysis, struct value one, struct value other)
{
	const struct root *a = root_of(analysis, one), *b = root_of(analysis, other);

	if (one.offset != other.offset || a == b)
		return value_equal(one, other);
	return a->kind == ROOT_IS_SUM && b->kind == ROOT_IS_SUM && a->factor == b->factor &&
	       ((value_equal(a->a, b->a) && value_equal(a->b, b->b)) ||
		(a->factor == 1 && value_equal(a->a, b->b) && value_equal(a->b, b->a)));
}

/* The word that instruction `index` loads from `address`; or ROOT_UNKNOWN. */
static struct value loaded_from(const struct analysis *analysis, uint32_t index,
				struct value address)
{
	const struct instruction_values *values = &analysis->values.at[index];

	return same_address(analysis, values->addresses[0], address) ? values->loaded[0]
								     : (struct value){ 0 };
}

static void seed(struct analysis *analysis, struct value value, struct type *pointee,
		 enum rule rule, uint32_t index)
{
	if (pointee)
		seeds_attest(
			analysis, value, fact_make(pointee, 0, 0),
			(struct statement){ rule, index, analysis->blocks.of_instruction[index] });
}

struct iterator {
	struct value key; /* its address */
	struct type *map_key, *map_element;
};

/* An iterator begins with pointers to the key and to the element. */
static void seed_iterators(struct analysis *analysis)
{
	KEY_TABLE(struct iterator) iterators = { 0 };
	uint32_t count = analysis->graph->instructions.count;
	bool added;

	for (uint32_t i = 0; i < count; i++) {
		const struct prototype *callee =
			analysis->graph->instructions.at[i].flow == FLOW_CALL
				? calls_prototype(analysis, i)
				: NULL;

		if (!callee || callee->role != ROUTINE_STARTS_ITERATOR)
			continue;
		struct type *key = type_passed(analysis, callee, i, MAP_KEY),
			    *element = type_passed(analysis, callee, i, MAP_ELEMENT);
		struct iterator *iterator = key_table_add(
			&iterators, &added,
			analysis->values.at[i]
				.registers[analysis->convention->arguments.at[ITERATOR_ARGUMENT]]);

		/* Loops over different maps may share one. */
		iterator->map_key = added || iterator->map_key == key ? key : NULL;
		iterator->map_element = added || iterator->map_element == element ? element : NULL;
	}
	vector_each(iterator, &iterators) {
		for (uint32_t i = 0; i < count && value_is_on_stack(analysis, iterator->key); i++) {
			seed(analysis, loaded_from(analysis, i, iterator->key), iterator->map_key,
			     RULE_RUNTIME_TYPE, i);
			seed(analysis, loaded_from(analysis, i, value_plus(iterator->key, WORD)),
			     iterator->map_element, RULE_RUNTIME_TYPE, i);
		}
	}
	key_table_free(&iterators);
}

/* What an interface's second word points to, if its first is `tag`: a descriptor, or an itab. */
static struct type *pointee_for(const struct analysis *analysis, struct value tag)
{
	if (tag.root != ROOT_IMAGE)
		return NULL;
	struct type *type = type_at(analysis, tag.offset);

	if (!type && type_behind(analysis, tag.offset))
		type = type_behind(analysis, tag.offset + TYPE_IN_ITAB);
	if (!type)
		return NULL;
	/* A value that is one pointer is kept in the word itself. */
	if (type->kind == TYPE_POINTER)
		return type_pointee(type);
	return type->size != WORD || type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT ? type
											    : NULL;
}

static bool may_change_memory(const struct analysis *analysis, uint32_t index, struct value address)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];

	return instruction->flow == FLOW_CALL ||
	       (instruction->access & ACCESS_STORE &&
		value_is_on_stack(analysis, address) ==
			value_is_on_stack(analysis, analysis->values.at[index].addresses[0]));
}

/* The load of `address` that is nearest to `from` in its block, with no store between them. */
static struct value load_near(const struct analysis *analysis, uint32_t from, struct value address)
{
	const struct block *block = &analysis->blocks.at[analysis->blocks.of_instruction[from]];
	struct value found = { 0 };

	for (int step = 1; step >= -1; step -= 2)
		for (uint32_t i = from; !found.root && i >= block->first && i < block->end &&
					!may_change_memory(analysis, i, address);
		     i += step)
			found = loaded_from(analysis, i, address);
	return found;
}

/* The second word of the interface that `first` is the first word of; or ROOT_UNKNOWN. */
static struct value second_word(const struct analysis *analysis, struct value first)
{
	const struct register_list *registers = &analysis->convention->arguments;
	const struct root *root = root_of(analysis, first);

	if (first.offset || first.root < FIXED_ROOTS)
		return (struct value){ 0 };
	if (root->kind == ROOT_IS_LOAD)
		return load_near(analysis, root->key.place, value_plus(root->a, WORD));
	if (root->kind != ROOT_IS_RESULT && root->block != analysis->blocks.main_entrance)
		return (struct value){ 0 };
	for (int i = 0; i + 1 < registers->count; i++) {
		const struct root *next =
			registers->at[i] == root->key.location
				? key_table_find(&analysis->values.roots,
						 { root->key.place, registers->at[i + 1] })
				: NULL;

		if (next)
			return (struct value){ next - analysis->values.roots.at, 0 };
	}
	return (struct value){ 0 };
}

/* `equal` is the first instruction that runs if the compare's operands `word` and `tag` are. */
static void seed_assertion(struct analysis *analysis, uint32_t compare, uint8_t word, uint8_t tag,
			   uint32_t equal)
{
	const struct instruction_values *values = &analysis->values.at[compare];
	struct type *pointee =
		is_register(tag) ? pointee_for(analysis, values->registers[tag]) : NULL;
	struct value data = { 0 };

	if (!pointee)
		return;
	if (is_register(word)) {
		data = second_word(analysis, values->registers[word]);
	} else if (is_memory(word)) {
		struct value address = value_plus(values->addresses[0], WORD);

		data = load_near(analysis, compare, address);
		data = data.root ? data : load_near(analysis, equal, address);
	}
	seed(analysis, data, pointee, RULE_TYPE_ASSERTION, equal);
}

static void seed_branch(struct analysis *analysis, const struct block *block)
{
	const struct blocks *blocks = &analysis->blocks;
	struct equality_branch branch;

	if (!branches_find_equality(analysis, block, &branch) || branch.is_with_zero ||
	    blocks->at[blocks->of_instruction[branch.if_equal]].predecessors.count != 1)
		return;
	each_effect(effect, &analysis->effects[branch.compare]) {
		seed_assertion(analysis, branch.compare, effect->a, effect->b, branch.if_equal);
		seed_assertion(analysis, branch.compare, effect->b, effect->a, branch.if_equal);
	}
}

void go_seed(struct analysis *analysis)
{
	seed_iterators(analysis);
	vector_each(block, &analysis->blocks)
		seed_branch(analysis, block);
}

/*
 * Go tests the object's first byte against any register, or loads it into its scratch register,
 * only to fault if the pointer is nil.
 */
bool go_is_nil_check(const struct analysis *analysis, uint32_t index)
{
	const struct effects *effects = &analysis->effects[index];
	const struct effect *use = effects->at;

	if (!go_is_analysed(analysis) || effects->count != 1 || !effects->access_count ||
	    effects->accesses->place.size != 1)
		return false;
	if (use->kind == EFFECT_TEST)
		return is_register(use->a) || is_register(use->b);
	return use->kind == EFFECT_EXTEND && BIT(use->to) & analysis->arch->go_convention->scratch;
}

uint32_t go_access_after_nil_check(const struct analysis *analysis, uint32_t index)
{
	const struct block *block = &analysis->blocks.at[analysis->blocks.of_instruction[index]];
	struct value object = analysis->values.at[index].addresses[0];

	for (uint32_t i = index + 1; i < block->end; i++) {
		struct value address = analysis->values.at[i].addresses[0];

		if (analysis->graph->instructions.at[i].flow == FLOW_CALL)
			break;
		if (analysis->graph->instructions.at[i].access && address.root == object.root &&
		    !go_is_nil_check(analysis, i))
			return (uint32_t)address.offset - object.offset < CACHE_LINE ? i : NO_ID;
	}
	return NO_ID;
}
