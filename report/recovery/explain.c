/*
 * Walks back from the address through the roots that it is made of, and prints the seeds and the
 * solutions that the analysis left for them. It decides nothing itself.
 */
#include "report/recovery/explain.h"

#include <inttypes.h>

#include "common/base/buffer.h"
#include "report/recovery/analysis.h"

enum {
	MOST_LINES = 10,
	MOST_OPERANDS = 4, /* of a phi node */
};

static const char *const rule_names[RULE_COUNT] = {
	[RULE_VARIABLE] = "variable",
	[RULE_PARAMETER] = "parameter",
	[RULE_ARGUMENT] = "argument",
	[RULE_RETURNED] = "returned",
	[RULE_STORED] = "stored",
	[RULE_RELOADED] = "reloaded",
	[RULE_PHI_OPERAND] = "phi-operand",
	[RULE_ARRAY_BASE] = "array-base",
	[RULE_HOME_REGISTER] = "home-register",
	[RULE_PAYLOAD] = "payload",
	[RULE_EARLIER_USE] = "earlier-use",
	[RULE_LATER_USE] = "later-use",
	[RULE_OTHER_PATH] = "other-path",
	[RULE_STACK_VARIABLE] = "stack-variable",
	[RULE_TEMPORARY] = "temporary",
	[RULE_GLOBAL] = "global",
	[RULE_IMPORTED] = "imported",
	[RULE_ABSOLUTE_BASE] = "absolute-base",
	[RULE_ANCHOR] = "anchor",
	[RULE_LOADED_POINTER] = "loaded-pointer",
	[RULE_VOID_POINTER] = "void-pointer",
	[RULE_UNION_POINTER] = "union-pointer",
	[RULE_HEADER] = "header",
	[RULE_DERIVED_NODE] = "derived-node",
	[RULE_BARE_NODE] = "bare-node",
	[RULE_JUMP_TABLE] = "jump-table",
	[RULE_CONSTANT_TABLE] = "constant-table",
	[RULE_EARLY_ACCESS] = "early-access",
	[RULE_EXTENSION] = "extension",
	[RULE_VARIANT] = "variant",
	[RULE_CALL_RESULT] = "call-result",
	[RULE_RUNTIME_TYPE] = "runtime-type",
	[RULE_TYPE_ASSERTION] = "type-assertion",
	[RULE_NIL_CHECK] = "nil-check",
	[RULE_CALLEE_RESULT] = "callee-result",
	[RULE_VIRTUAL_BASE] = "virtual-base",
	[RULE_PER_CPU] = "per-cpu",
	[RULE_INDEX] = "index",
	[RULE_TWO_POINTERS] = "two-pointers",
	[RULE_POINTER_DIFFERENCE] = "pointer-difference",
	[RULE_NARROW] = "narrow",
	[RULE_UNSETTLED] = "unsettled",
	[RULE_ARRAY_STEP] = "array-step",
	[RULE_LONG_STEP] = "long-step",
	[RULE_LONE_MEMBER] = "lone-member",
	[RULE_STEP_BACK] = "step-back",
	[RULE_SCALAR_ARRAY] = "scalar-array",
	[RULE_NEIGHBOUR_MEMBER] = "neighbour-member",
	[RULE_INNER_ARRAY] = "inner-array",
	[RULE_PAST_HEADER] = "past-header",
	[RULE_TABLE_HEAD] = "table-head",
	[RULE_NEXT_CHUNK] = "next-chunk",
	[RULE_NULL_IGNORED] = "null-ignored",
	[RULE_EITHER_MEMBER] = "either-member",
	[RULE_COMMON_BASE] = "common-base",
	[RULE_PATHS_DIFFER] = "paths-differ",
	[RULE_NO_MEMBER] = "no-member",
	[RULE_CUT_MEMBER] = "cut-member",
	[RULE_STRAY_INDEX] = "stray-index",
	[RULE_WRONG_SCALAR] = "wrong-scalar",
	[RULE_WIDE_BYTES] = "wide-bytes",
	[RULE_HIDDEN_CAST] = "hidden-cast",
	[RULE_OUTER_TYPE] = "outer-type",
	[RULE_NOT_STORAGE] = "not-storage",
	[RULE_EXACT_FIT] = "exact-fit",
	[RULE_BEST_SCALAR] = "best-scalar",
	[RULE_SHARED_PART] = "shared-part",
	[RULE_STATED_HERE] = "stated-here",
	[RULE_NO_RETURN] = "no-return",
	[RULE_DORMANT_CODE] = "dormant-code",
	[RULE_LEAF_CALLEE] = "leaf-callee",
	[RULE_ESCAPED_SLOT] = "escaped-slot",
	[RULE_UNDECLARED] = "undeclared",
	[RULE_UNASSIGNED] = "unassigned",
	[RULE_PEELED_TURN] = "peeled-turn",
	[RULE_VECTOR_WORD] = "vector-word",
	[RULE_AGREED_STACK] = "agreed-stack",
	[RULE_EMPTY_LIST] = "empty-list",
};

/* Seeds differ from block to block, so a root is explained for the block that uses it. */
struct use {
	struct {
		uint32_t root;
		uint32_t block;
	} key;
	const struct type *wanted; /* the type that the answer took from it, or NULL */
};

struct explanation {
	struct analysis *analysis;
	KEY_SET(uint32_t) named;    /* roots; the first is "v1" */
	KEY_TABLE(struct use) uses; /* in the order that they are explained */
	const struct type *wanted;  /* of the operands that are now being listed */
	bool follows;		    /* whether those get lines of their own */
	byte_buffer line;
	string_vector *lines;
	size_t first_line;
};

const char *explain_rule_name(enum rule rule)
{
	return rule_names[rule];
}

/* Drops a line that has been said already. */
static void end_line(struct explanation *e)
{
	bool is_new = true;

	for (size_t i = e->first_line; i < e->lines->count; i++)
		is_new &= strcmp(e->lines->at[i], buffer_string(&e->line)) != 0;
	if (is_new)
		vector_push(e->lines, must_strdup(buffer_string(&e->line)));
	e->line.count = 0;
}

static void put_place(struct explanation *e, uint32_t index)
{
	const struct analysis *analysis = e->analysis;

	buffer_printf(&e->line, " at %" PRIx64,
		      analysis->graph->instructions.at[index].address - analysis->binary->origin);
}

static void put_offset(struct explanation *e, int64_t offset)
{
	if (offset)
		buffer_printf(&e->line, "%s%s%" PRIx64, offset < 0 ? "-" : "+",
			      magnitude(offset) > 9 ? "0x" : "", magnitude(offset));
}

static void put_value(struct explanation *e, struct value value)
{
	static const char *const fixed[FIXED_ROOTS] = {
		[ROOT_UNKNOWN] = "unknown",	  [ROOT_ZERO] = "0",
		[ROOT_IMAGE] = "image",		  [ROOT_FRAME] = "frame",
		[ROOT_THREAD_POINTER] = "thread", [ROOT_THREAD_BLOCK] = "thread-locals",
		[ROOT_PER_CPU] = "per-cpu",
	};

	if (value.root < FIXED_ROOTS)
		buffer_printf(&e->line, "%s", fixed[value.root]);
	else
		buffer_printf(&e->line, "v%u", key_table_intern(&e->named, value.root) + 1);
	put_offset(e, value.offset);
}

/* Such as "struct node[]+8", or "struct table+8+4*i". */
static void put_fact(struct explanation *e, const struct fact *fact)
{
	buffer_printf(&e->line, "%s%s", fact->type->name, fact->flags & FACT_IN_ARRAY ? "[]" : "");
	put_offset(e, fact->position);
	if (fact->stride)
		buffer_printf(&e->line, fact->flags & FACT_TWO_WAY ? "+(0|%u)" : "+%u*i",
			      fact->stride);
}

static void put_facts(struct explanation *e, const struct fact_set *facts)
{
	const char *separator = " [";

	buffer_printf(&e->line, ": %s", facts->count ? "" : "no type");
	each_fact(fact, facts) {
		buffer_printf(&e->line, "%s", fact == facts->at ? "" : "; ");
		put_fact(e, fact);
	}
	for (enum rule rule = FIRST_NOTED_RULE; rule < FIRST_UNNOTED_RULE; rule++) {
		if (facts->rules & rule_bit(rule)) {
			buffer_printf(&e->line, "%s%s", separator, rule_names[rule]);
			separator = ", ";
		}
	}
	buffer_printf(&e->line, "%s", *separator == ',' ? "]" : "");
}

/* Names the attestation in `block`; or else the nearest, and how many others there are. */
static void put_attestation(struct explanation *e, const struct seed *seed, uint32_t block)
{
	const struct attestation *all = e->analysis->seeds.attested.at;
	const struct attestation *best = &all[seed->last_attestation - 1];
	int64_t here = e->analysis->blocks.at[block].first;
	uint32_t others = 0;

	for (const struct attestation *next = best;; others++) {
		if ((uint32_t)next->key == block) {
			best = next;
			others = 0;
			break;
		}
		if (magnitude(next->index - here) < magnitude(best->index - here))
			best = next;
		if (!next->previous)
			break;
		next = &all[next->previous - 1];
	}
	buffer_printf(&e->line, "%s", rule_names[best->rule]);
	put_place(e, best->index);
	if (others)
		buffer_printf(&e->line, " and %u more", others);
}

/* A seed that is ignored is of interest only if the root has no type. */
static void explain_seeds(struct explanation *e, struct use use, bool with_ignored)
{
	const struct seeds *seeds = &e->analysis->seeds;

	for (uint32_t next = seeds->last_of_root[use.key.root]; next;
	     next = seeds->all.at[next - 1].previous) {
		enum rule reach = seeds_reach(e->analysis, next - 1, use.key.block);

		if (reach == RULE_OTHER_PATH && !with_ignored)
			continue;
		put_value(e, (struct value){ use.key.root, 0 });
		buffer_printf(&e->line, ": %s", reach == RULE_OTHER_PATH ? "ignored " : "");
		put_fact(e, &seeds->all.at[next - 1].fact);
		buffer_printf(&e->line, " [");
		put_attestation(e, &seeds->all.at[next - 1], use.key.block);
		buffer_printf(&e->line, "%s%s]", reach ? ", " : "", reach ? rule_names[reach] : "");
		end_line(e);
	}
}

static bool has_type(struct explanation *e, struct value value, uint32_t block)
{
	struct fact_set facts = { 0 };

	solver_facts_in(e->analysis, value, NO_ID, block, &facts);
	return facts.count;
}

static void follow(struct explanation *e, struct value value, uint32_t block)
{
	if (e->follows && value.root >= FIXED_ROOTS && !value_is_on_stack(e->analysis, value))
		key_table_get(&e->uses, { value.root, block })->wanted = e->wanted;
}

/* Operands without a type come first, since they are what a phi node without one lacks. */
static void put_phi(struct explanation *e, const struct root *root)
{
	KEY_SET(struct value) listed = { 0 };

	buffer_printf(&e->line, "phi(");
	for (int typed = 0; typed < 2; typed++) {
		vector_each(from, &e->analysis->blocks.at[root->block].predecessors) {
			struct value value = exit_state(e->analysis, *from)[root->key.location];
			bool added;

			if (e->analysis->blocks.at[*from].rank == NO_ID ||
			    has_type(e, value, *from) != typed)
				continue;
			key_table_add(&listed, &added, value);
			if (!added || listed.count > MOST_OPERANDS)
				continue;
			buffer_printf(&e->line, "%s", listed.count > 1 ? ", " : "");
			put_value(e, value);
			follow(e, value, *from);
		}
	}
	buffer_printf(&e->line, "%s)", listed.count > MOST_OPERANDS ? ", ..." : "");
	key_table_free(&listed);
}

static void put_operands(struct explanation *e, const struct root *root, bool is_typed)
{
	put_value(e, root->a);
	if (root->kind == ROOT_IS_CHOICE)
		buffer_printf(&e->line, " or ");
	else
		buffer_printf(&e->line, root->factor < 0 ? " - " : " + ");
	if (root->kind == ROOT_IS_SUM && magnitude(root->factor) != 1)
		buffer_printf(&e->line, "%" PRIu64 "*", magnitude(root->factor));
	buffer_printf(&e->line, "%s", root->b.offset ? "(" : "");
	put_value(e, root->b);
	buffer_printf(&e->line, "%s", root->b.offset ? ")" : "");
	/* Where an index came from is of no interest. */
	if (!is_typed || has_type(e, root->a, root->block))
		follow(e, root->a, root->block);
	if (has_type(e, root->b, root->block) ||
	    (!is_typed && (root->kind == ROOT_IS_CHOICE || root->factor == 1)))
		follow(e, root->b, root->block);
}

static void put_load(struct explanation *e, const struct root *root)
{
	struct fact_set source = { 0 };
	struct reading chosen = { 0 };

	buffer_printf(&e->line, "load(");
	put_value(e, root->a);
	solver_accessed(e->analysis, root->a, root->key.place, PIECES, &source);
	each_fact(fact, &source) {
		buffer_printf(&e->line, "%s", fact == source.at ? ", in " : "; ");
		put_fact(e, fact);
	}
	buffer_printf(&e->line, ")");
	fact_set_choose(&source, (struct access_shape){ .size = sizeof(uint64_t) }, &chosen);
	e->wanted = chosen.spot.type;
	follow(e, root->a, root->block);
}

/* For a root that is made of no others. */
static const char *origin_of(struct analysis *analysis, const struct root *root)
{
	if (root->block == analysis->blocks.main_entrance)
		return "a register on entry";
	if (analysis->blocks.at[root->block].is_entrance)
		return "a register after a jump from elsewhere";
	if (root->kind == ROOT_IS_RESULT)
		return calls_prototype(analysis, root->key.place)
			       ? "the result of the call"
			       : "the result of a call with no prototype";
	if (root->kind == ROOT_IS_IMPORT)
		return "a GOT slot read";
	if (root->kind == ROOT_IS_MULTIPLE)
		return "a masked value";
	if (analysis->graph->instructions.at[root->key.place].flow == FLOW_CALL)
		return "a register clobbered by the call";
	return "an untracked result";
}

static void explain_definition(struct explanation *e, uint32_t id, const struct fact_set *solved)
{
	const struct root *root = &e->analysis->values.roots.at[id];
	bool is_of_block = root->key.place >= e->analysis->graph->instructions.count;

	put_value(e, (struct value){ id, 0 });
	buffer_printf(&e->line, " = ");
	if (root->kind == ROOT_IS_JOIN)
		put_phi(e, root);
	else if (root->kind == ROOT_IS_SUM || root->kind == ROOT_IS_CHOICE)
		put_operands(e, root, solved->count);
	else if (root->kind == ROOT_IS_LOAD)
		put_load(e, root);
	else
		buffer_printf(&e->line, "%s", origin_of(e->analysis, root));
	put_place(e, is_of_block ? e->analysis->blocks.at[root->block].first : root->key.place);
	put_facts(e, solved);
	end_line(e);
}

static const struct fact *fact_about(const struct fact_set *facts, const struct type *type)
{
	each_fact(fact, facts)
		if (type && type_same(fact->type, type))
			return fact;
	return NULL;
}

/* Whether the root's definition tells more than its seeds: about `wanted`, unless that is NULL. */
static bool adds_to(const struct fact_set *solved, const struct fact_set *stated,
		    const struct type *wanted)
{
	each_fact(fact, solved) {
		const struct fact *known = fact_about(stated, fact->type);

		if (wanted && !type_same(fact->type, wanted))
			continue;
		if (!known || known->stride != fact->stride ||
		    fact->flags & ~known->flags & FACT_IN_ARRAY)
			return true;
	}
	return !stated->count;
}

/* The walk ends at a seed of the type that is wanted. */
static void explain_use(struct explanation *e, struct use use, bool is_address)
{
	const struct solution *solution = solver_solution(e->analysis, use.key.root);
	struct fact_set solved = solution ? solution->facts : (struct fact_set){ 0 };
	struct fact_set stated = { 0 };

	seeds_holding(e->analysis, use.key.root, use.key.block, &stated);
	explain_seeds(e, use, !stated.count && !solved.count);
	bool is_stated = fact_about(&stated, use.wanted);

	e->wanted = use.wanted;
	e->follows = !is_stated;
	if (adds_to(&solved, &stated, is_stated && !is_address ? use.wanted : NULL))
		explain_definition(e, use.key.root, &solved);
}

static void explain_outcome(struct explanation *e, const struct judged_access *judged)
{
	const struct recovered_access *found = &judged->found;

	if (found->outcome == RECOVERY_TYPED && judged->facts.count > 1) {
		buffer_printf(&e->line, "chosen: %s", found->reading.spot.type->name);
		put_offset(e, found->reading.spot.offset);
	} else if (found->outcome == RECOVERY_AMBIGUOUS && e->analysis->function.is_folded) {
		buffer_printf(&e->line, "ambiguous: functions of different types share this code");
	} else if (found->outcome == RECOVERY_AMBIGUOUS) {
		buffer_printf(&e->line, "ambiguous: no rule chooses among these");
	} else if (found->outcome == RECOVERY_FAILED && judged->facts.count) {
		buffer_printf(&e->line, "unresolved: no fact fits this %u-byte access",
			      found->shape.size);
	} else if (found->outcome == RECOVERY_FAILED && !e->uses.count) {
		buffer_printf(&e->line, "unresolved: no variable is known to be there");
	} else if (found->outcome == RECOVERY_STACK) {
		buffer_printf(&e->line, "stack: no variable is known to be there");
	} else if (found->outcome == RECOVERY_GENERATED) {
		buffer_printf(&e->line, "generated: the GOT, or a jump table");
	}
	if (e->line.count)
		end_line(e);
}

void explain_access(struct analysis *analysis, uint32_t index, uint32_t number,
		    string_vector *lines)
{
	struct explanation e = { .analysis = analysis, .lines = lines, .first_line = lines->count };
	struct judged_access judged = recovery_judge(analysis, index, number);
	enum recovery_outcome outcome = judged.found.outcome;
	size_t done = 0;

	e.wanted = judged.found.reading.spot.type;
	e.follows = outcome != RECOVERY_STACK && outcome != RECOVERY_GENERATED;
	follow(&e, judged.address, analysis->blocks.of_instruction[index]);
	if (e.uses.count || judged.facts.count || outcome == RECOVERY_FAILED) {
		buffer_printf(&e.line, "address = ");
		put_value(&e, judged.address);
		put_facts(&e, &judged.facts);
		end_line(&e);
	}
	explain_outcome(&e, &judged);
	for (; done < e.uses.count && lines->count - e.first_line < MOST_LINES; done++)
		explain_use(&e, e.uses.at[done], !done);
	if (done < e.uses.count)
		vector_push(lines, must_strdup("..."));
	key_table_free(&e.named);
	key_table_free(&e.uses);
	vector_free(&e.line);
}
