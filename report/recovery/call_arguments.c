#include "report/recovery/call_arguments.h"

#include "common/base/text.h"
#include "report/debuginfo/languages/language.h"
#include "report/recovery/analysis.h"

enum {
	WORD = 8,
	VECTOR_SIZE = 16,
	LENGTH_POSITION = 2, /* in memcpy(), memcmp(), memset(), strncmp() and the like */
};

/* False for a call through a pointer, which may have led anywhere by a tail call. */
static bool find_callee(const struct analysis *analysis, uint32_t index,
			struct described_call *call)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	const struct instruction_values *values = &analysis->values.at[index];
	struct value pointer = is_register(instruction->target)
				       ? values->registers[instruction->target]
				       : values->loaded[0];
	const struct root *root = root_of(analysis, pointer);

	call->name = flow_graph_callee_name(analysis->binary, instruction);
	if (instruction->target == OPERAND_IMMEDIATE)
		call->target = instruction->immediate;
	else if (pointer.root == ROOT_IMAGE)
		call->target = pointer.offset;
	else if (root->kind == ROOT_IS_IMPORT)
		call->name = binary_relocation(analysis->binary, root->a.offset)->symbol;
	else if (instruction->memory.form != ADDRESS_IN_BINARY ||
		 !is_in_got(analysis, instruction->memory.displacement))
		return false;
	const struct symbol *symbol =
		call->target ? binary_function_at(analysis->binary, call->target) : NULL;

	if (symbol && symbol->start == call->target)
		call->name = symbol->target ?: symbol->name;
	if (symbol && symbol->target)
		call->target = 0;
	return call->target || *call->name;
}

/* The routines of string.h and of Go's runtime, which keep to the objects that they get. */
static bool is_string_routine(const char *name)
{
	static const char *const prefixes[] = { "mem",	  "str",  "stp",   "wmem", "wcs",
						"rawmem", "bcmp", "bcopy", "bzero" };
	if (text_starts_with(name, "runtime.mem"))
		return true;
	const char *stem = name + strspn(name, "_");
	const char *rest = stem + strspn(stem, "abcdefghijklmnopqrstuvwxyz");

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_starts_with(stem, prefixes[i]))
			return !*rest || !strcmp(rest, "_chk");
	return false;
}

/* Those of string.h whose prototypes have nothing but strings to point to. */
static bool takes_only_strings(const char *name)
{
	static const char *const names[] = { "strlen",	   "strnlen",	  "strcmp",  "strncmp",
					     "strcasecmp", "strncasecmp", "strchr",  "strrchr",
					     "strstr",	   "strspn",	  "strcspn", "strcpy",
					     "strncpy",	   "stpcpy",	  "strcat",  "strcoll" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

/* `caller` is the symbol of the function that is analysed. */
static void add_arguments(struct analysis *analysis, uint32_t index, const char *caller,
			  struct type *character, struct described_call *call)
{
	const struct register_list *registers = &analysis->convention->arguments;
	bool is_move = calls_manages_memory(caller); /* see tells_callee() */
	bool is_text = takes_only_strings(call->name) ||
		       (is_string_routine(call->name) && language_handles_text(caller));

	for (uint8_t position = 0; position < registers->count; position++) {
		struct value value = analysis->values.at[index].registers[registers->at[position]];
		struct passed_argument argument = {
			.constant = value.root == ROOT_ZERO ? MAX(value.offset, 0) : 0,
			.position = position,
			.reg = registers->at[position],
			.is_on_stack = value_is_on_stack(analysis, value),
		};

		/* A length that is the difference of two pointers may pass for one. */
		if (!is_move && (position < LENGTH_POSITION || !is_string_routine(call->name)))
			solver_facts(analysis, value, index, &argument.facts);
		if ((is_move || is_text) && position < LENGTH_POSITION && !argument.facts.count &&
		    !argument.is_on_stack)
			fact_set_add(&argument.facts,
				     (struct fact){ character, is_move ? "realloc" : NULL,
						    .flags = FACT_IN_ARRAY });
		if (argument.facts.count || argument.constant || argument.is_on_stack)
			vector_push(&call->arguments, argument);
	}
}

/* All that an allocator can tell is that realloc() moves a block, whatever is in it. */
static bool tells_callee(const char *caller, const char *callee)
{
	return !calls_manages_memory(caller) ||
	       (strstr(caller, "realloc") &&
		(!strcmp(callee, "memcpy") || !strcmp(callee, "memmove")));
}

void call_arguments_describe(struct analysis *analysis, struct type *character,
			     described_call_vector *calls)
{
	const struct symbol *own = binary_function_at(analysis->binary, analysis->entry);
	const char *caller = own ? own->name : "";

	for (uint32_t i = 0; i < analysis->graph->instructions.count; i++) {
		const struct instruction *at = &analysis->graph->instructions.at[i];
		struct described_call call = { .code = { at->address, instruction_end(at) },
					       .is_tail_call = at->flow != FLOW_CALL };

		if (!calls_is_call(analysis, at) || !find_callee(analysis, i, &call) ||
		    !tells_callee(caller, call.name))
			continue;
		add_arguments(analysis, i, caller, character, &call);
		vector_push(calls, call);
	}
}

void call_arguments_free(described_call_vector *calls)
{
	vector_each(call, calls)
		vector_free(&call->arguments);
	vector_free(calls);
}

/* The one pointer that the address is made from, or NULL. The others must be lengths. */
static const struct passed_argument *only_pointer(const struct described_call *call,
						  const struct traced_access *traced)
{
	const struct passed_argument *found = NULL;

	vector_each(argument, &call->arguments) {
		if (!(traced->involved & BIT(argument->reg)) ||
		    (!argument->facts.count && !argument->is_on_stack))
			continue;
		if (found || !(traced->added & BIT(argument->reg)))
			return NULL;
		found = argument;
	}
	return found;
}

/* An array member, as seen from a place inside it. */
struct array_rest {
	uint64_t room; /* the bytes up to its end; 0 if the place is in none */
	bool has_scalars;
};

static struct array_rest array_at(struct spot spot)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	layout_members_hit(spot, (struct access_shape){ .size = 1 }, &hits);
	if (hits.count != 1)
		return (struct array_rest){ 0 };
	const struct member *member = hits.at->member;
	uint64_t end = member->offset + member->size;
	bool is_bounded = member->type->count > 1 && end > (uint64_t)spot.offset;

	if (member->type->kind != TYPE_ARRAY)
		return array_at(hits.at->spot);
	return (struct array_rest){ is_bounded ? end - spot.offset : UINT64_MAX,
				    !type_is_aggregate(hits.at->spot.type) };
}

/* 0 unless it is a constant. */
static uint64_t length_of(const struct described_call *call)
{
	vector_each(argument, &call->arguments)
		if (argument->position == LENGTH_POSITION && strstr(call->name, "mem"))
			return argument->constant;
	return 0;
}

/* A pointer to a first member is also one to the whole struct, so it proves nothing by itself. */
static bool stays_in_array(const struct described_call *call, struct spot start)
{
	uint64_t room = array_at(start).room;

	if (length_of(call))
		return length_of(call) <= room;
	return room && (start.offset || !strstr(call->name, "mem"));
}

/* A run of unknown length from the middle of a struct is often a payload that overlays its end. */
static bool stays_in_struct(const struct described_call *call, struct spot start)
{
	return !start.offset || stays_in_array(call, start) ||
	       (length_of(call) && start.offset + length_of(call) <= start.type->size);
}

/* For a string routine's access at an unknown distance from its argument. */
static enum choice read_somewhere(const struct described_call *call, struct fact_set *facts,
				  struct recovered_access *found)
{
	struct reading *reading = &found->reading;
	enum choice choice = fact_set_choose(facts, (struct access_shape){ .size = 1 }, reading);

	/* An array of pointers is never read a byte at a time. */
	if (choice == CHOICE_NONE)
		choice = fact_set_choose(facts, (struct access_shape){ .size = WORD }, reading);
	if (choice != CHOICE_MADE || !type_is_aggregate(reading->spot.type))
		return choice;
	if (!reading->alternative && stays_in_array(call, reading->spot) &&
	    array_at(reading->spot).has_scalars) {
		found->shape =
			(struct access_shape){ .size = 1, .only_loads = found->shape.only_loads };
		return choice;
	}
	if (!stays_in_struct(call, reading->spot))
		return CHOICE_NONE;
	*reading = (struct reading){ .spot = { reading->spot.type, 0, true }, .via = reading->via };
	found->shape = (struct access_shape){ 0 };
	return choice;
}

/* For any other access. An unknown distance counts as an index. */
static enum choice read_as_own(const struct traced_access *traced, const struct fact_set *facts,
			       struct recovered_access *found)
{
	struct fact_set moved = { 0 };

	if (traced->is_exact && traced->offset < 0)
		return CHOICE_NONE;
	each_fact(fact, facts)
		if (traced->is_exact || !type_is_aggregate(fact->type) ||
		    (fact->position > 0 &&
		     array_at((struct spot){ fact->type, fact->position, true }).room))
			fact_set_add(&moved,
				     fact_moved(*fact, traced->is_exact ? traced->offset : 0,
						traced->is_exact ? 0 : found->shape.size,
						&moved.rules));
	enum choice choice = fact_set_choose(&moved, found->shape, &found->reading);

	/* Which member of an array's element it was is not known. */
	if (choice == CHOICE_MADE && !traced->is_exact &&
	    type_is_aggregate(found->reading.spot.type) &&
	    !array_at(found->reading.spot).has_scalars)
		return CHOICE_NONE;
	return choice;
}

struct recovered_access call_arguments_read(const struct described_call *call,
					    const struct traced_access *traced,
					    struct access_shape shape)
{
	const struct passed_argument *pointer = only_pointer(call, traced);
	struct recovered_access found = { .shape = shape };

	if (!pointer || calls_manages_memory(call->name))
		return found;
	struct fact_set facts = pointer->facts;

	/* It takes bytes by words, which shows no cast. */
	each_fact(fact, &facts)
		if (fact->type->is_byte && is_string_routine(call->name))
			fact->flags |= FACT_CURSOR;
	/* A vector may be masked, or reach past the end of a string. */
	bool is_vague =
		is_string_routine(call->name) && (!traced->is_exact || shape.size >= VECTOR_SIZE);
	enum choice choice = is_vague ? read_somewhere(call, &facts, &found)
				      : read_as_own(traced, &facts, &found);

	if (choice == CHOICE_MADE)
		found.outcome = RECOVERY_TYPED;
	else if (pointer->is_on_stack)
		found.outcome = RECOVERY_STACK;
	return found;
}
