#include "report/recovery/order_uses.h"

#include <fnmatch.h>

#include "report/recovery/order_search.h"

/* Patterns for library functions that take bytes and their number. */
static const struct byte_function {
	const char *pattern;
	uint32_t pointers; /* the BIT() of each such argument, counted from 0 */
	uint8_t length;	   /* which argument that is */
	bool is_io;	   /* so that even a whole object has a fixed layout */
} byte_functions[] = {
	{ "*memset*", BIT(0), 2, false },
	{ "*memcpy*", BIT(0) | BIT(1), 2, false },
	{ "*mempcpy*", BIT(0) | BIT(1), 2, false },
	{ "*memmove*", BIT(0) | BIT(1), 2, false },
	{ "*memcmp*", BIT(0) | BIT(1), 2, false },
	{ "bcmp", BIT(0) | BIT(1), 2, false },
	{ "*bzero", BIT(0), 1, false },
	{ "fread", BIT(0), 1, true },
	{ "fwrite", BIT(0), 1, true },
	{ "read", BIT(1), 2, true },
	{ "write", BIT(1), 2, true },
	{ "pread*", BIT(1), 2, true },
	{ "pwrite*", BIT(1), 2, true },
	{ "recv", BIT(1), 2, true },
	{ "send", BIT(1), 2, true },
};

static const char *const sharing_functions[] = {
	"pthread_create", "thrd_create",      "fork",
	"clone",	  "shm_open",	      "shmat",
	"GOMP_parallel*", "__kmpc_fork_call", "_ZNSt6thread15_M_start_thread*",
};

/* Two structs at one address, of which neither holds the other, are a cast. */
static void note_casts(struct search *s, const struct fact_set *facts)
{
	each_fact(one, facts) {
		each_fact(other, facts) {
			struct reading a = { 0 }, b = { 0 };

			if (one == other || type_same(one->type, other->type) ||
			    !read_aggregate(one, 1, &a.spot) || !type_is_aggregate(other->type) ||
			    other->stride)
				continue;
			b.spot = (struct spot){ other->type, other->position, true };
			if (readings_agree(&a, &b))
				continue;
			struct spot in_one = { one->type, a.spot.offset - b.spot.offset, true },
				    in_other = { other->type, -in_one.offset, true };

			ties_add_overlay(s->ties, in_one, other->type->size);
			ties_add_overlay(s->ties, in_other, one->type->size);
		}
	}
}

/* The compiler folds (&p->x)[i + 1] into the offset of the next member, so x may be any before it.
 */
static int64_t start_of_run(const struct fact *fact)
{
	int64_t start = fact->position;

	for (size_t i = fact->type->member_count; i--;) {
		const struct member *member = &fact->type->members[i];

		if (member->size == fact->stride &&
		    (int64_t)(member->offset + member->size) == start)
			start = (int64_t)member->offset;
	}
	return start;
}

/* An index that is into none of the struct's arrays steps over its members: (&p->x)[i]. */
static void note_indexed_members(struct search *s, const struct fact_set *facts, uint32_t size)
{
	struct spot spot;

	each_fact(fact, facts)
		if (read_aggregate(fact, size, &spot))
			return;
	each_fact(fact, facts)
		if (fact->stride && fact->stride < fact->type->size && fact->position >= 0 &&
		    !(fact->flags & FACT_TWO_WAY))
			ties_add_overlay(s->ties,
					 (struct spot){ fact->type, start_of_run(fact), true },
					 fact->type->size);
}

static bool is_in_array(struct spot spot)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	layout_members_hit(spot, (struct access_shape){ .size = 1 }, &hits);
	vector_each(hit, &hits)
		if (hit->member->type->kind == TYPE_ARRAY || is_in_array(hit->spot))
			return true;
	return false;
}

/* memset(p, 0, n) is taken to clear whole objects, but memset(&p->b, 0, n) a run of members. */
void order_note_unknown_length(struct search *s, const struct fact_set *facts)
{
	struct spot spot;

	each_fact(fact, facts)
		if (read_aggregate(fact, 1, &spot) && spot.offset && !is_in_array(spot))
			ties_add_block(s->ties, spot, spot.type->size);
}

static bool ends_between_members(struct spot spot, int64_t length)
{
	int64_t end = spot.offset + length;

	for (size_t i = 0; i < spot.type->member_count; i++) {
		const struct member *member = &spot.type->members[i];

		if (end == (int64_t)member->offset ||
		    end == (int64_t)(member->offset + member->size))
			return true;
	}
	return end == (int64_t)spot.type->size;
}

static void note_byte_function(struct search *s, const struct byte_function *function,
			       const struct fact_set *facts, struct value length)
{
	struct spot spot;

	if (!is_constant(length))
		order_note_unknown_length(s, facts);
	each_fact(fact, facts) {
		if (!is_constant(length) || !read_aggregate(fact, 1, &spot))
			continue;
		if (function->is_io)
			ties_add_overlay(s->ties, spot, length.offset);
		else
			ties_add_block(s->ties, spot, length.offset);
	}
}

/* Any function that gets a pointer and then a fitting number may hash or clear those bytes. */
static void note_other_function(struct search *s, const struct fact_set *facts, uint32_t index,
				size_t argument)
{
	const struct instruction *call = &s->analysis->graph->instructions.at[index];
	const struct value *registers = s->analysis->values.at[index].registers;
	const struct register_list *arguments = &s->analysis->convention->arguments;
	struct spot spot;

	each_fact(fact, facts)
		if (call->target == OPERAND_IMMEDIATE && read_aggregate(fact, 1, &spot))
			vector_push(&s->arguments->passed,
				    { call->immediate, arguments->at[argument], spot, 0 });
	for (size_t i = argument + 1; i < MIN(argument + 3, arguments->count); i++) {
		struct value length = registers[arguments->at[i]];

		each_fact(fact, facts)
			if (is_constant(length) && read_aggregate(fact, 1, &spot) &&
			    ends_between_members(spot, length.offset))
				ties_add_block(s->ties, spot, length.offset);
	}
}

static void note_call(struct search *s, uint32_t index)
{
	struct analysis *analysis = s->analysis;
	const struct value *registers = analysis->values.at[index].registers;
	const char *name =
		flow_graph_callee_name(analysis->binary, &analysis->graph->instructions.at[index]);
	const struct prototype *prototype = calls_prototype(analysis, index);
	const struct register_list *arguments = &analysis->convention->arguments;
	const struct byte_function *known = NULL;

	for (size_t i = 0; !known && i < ARRAY_SIZE(byte_functions); i++)
		known = fnmatch(byte_functions[i].pattern, name, 0) ? NULL : &byte_functions[i];
	for (size_t i = 0; i < arguments->count; i++) {
		uint8_t reg = arguments->at[i];
		const struct type *pointee = prototype ? prototype->arguments[reg] : NULL;
		struct fact_set facts = facts_at(analysis, registers[reg], index);

		if (known && known->pointers & BIT(i))
			note_byte_function(s, known, &facts,
					   registers[arguments->at[known->length]]);
		else if (pointee && type_is_aggregate(pointee))
			note_casts(s, &facts);
		else if (!known)
			note_other_function(s, &facts, index, i);
	}
}

static void note_parameter(struct search *s, struct value address, uint32_t size,
			   const struct fact_set *facts)
{
	const struct analysis *analysis = s->analysis;
	const struct root *root = root_of(analysis, address);
	struct untyped_argument used = {
		analysis->entry, root->key.location, { 0 }, (uint64_t)address.offset + size
	};

	if (address.root < FIXED_ROOTS || root->block != analysis->blocks.main_entrance ||
	    address.offset < 0)
		return;
	each_fact(fact, facts)
		if (type_is_aggregate(fact->type) && !fact->stride)
			used.spot =
				(struct spot){ fact->type, fact->position - address.offset, true };
	vector_push(&s->arguments->used, used);
}

static void note_access(struct search *s, uint32_t index, uint8_t number)
{
	const struct effects *effects = &s->analysis->effects[index];
	struct value address = s->analysis->values.at[index].addresses[number];
	uint32_t size = MAX(effects->accesses[number].place.size, 1);

	if (!access_is_explicit(&effects->accesses[number]))
		return;
	runs_add_access(s, index, number);
	if (is_register(effects->repeats))
		return;
	struct fact_set facts = facts_at(s->analysis, address, index);

	note_casts(s, &facts);
	note_indexed_members(s, &facts, size);
	note_parameter(s, address, size, &facts);
}

void order_uses_find(struct analysis *analysis, tie_vector *ties,
		     struct untyped_arguments *arguments)
{
	struct search s = { analysis, ties, arguments, { 0 } };
	uint32_t count = analysis->graph->instructions.count;

	for (uint32_t i = 0; i < count; i++) {
		const struct instruction *instruction = &analysis->graph->instructions.at[i];
		uint32_t block = analysis->blocks.of_instruction[i];

		if (analysis->blocks.at[block].rank == NO_ID)
			continue;
		if (calls_is_call(analysis, instruction))
			note_call(&s, i);
		else
			for (uint8_t number = 0; number < analysis->effects[i].access_count;
			     number++)
				note_access(&s, i, number);
		if (i + 1 == analysis->blocks.at[block].end)
			runs_end_block(&s, i + 1);
	}
	runs_end_block(&s, count);
	vector_free(&s.pieces);
}

static bool shows_sharing(struct analysis *analysis, uint32_t index)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	const struct effects *effects = &analysis->effects[index];

	if (effects->access_count && effects->accesses->is_atomic) {
		struct recovered_access found = recovery_access(analysis, index, 0);

		return found.outcome == RECOVERY_TYPED &&
		       type_can_be_reordered(found.reading.spot.type);
	}
	const char *name = calls_is_call(analysis, instruction)
				   ? flow_graph_callee_name(analysis->binary, instruction)
				   : "";

	for (size_t i = 0; *name && i < ARRAY_SIZE(sharing_functions); i++)
		if (!fnmatch(sharing_functions[i], name, 0))
			return true;
	return false;
}

bool order_uses_show_sharing(struct analysis *analysis)
{
	for (uint32_t i = 0; i < analysis->graph->instructions.count; i++)
		if (shows_sharing(analysis, i))
			return true;
	return analysis->is_kernel;
}
