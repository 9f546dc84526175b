#include "report/recovery/tables.h"

#include "report/recovery/analysis.h"
#include "report/recovery/owners.h"

enum {
	MOST_BASES = 64 /* and phi nodes between them */
};

bool tables_is_jump_table(const struct analysis *analysis, uint64_t address)
{
	vector_each(table, &analysis->graph->tables)
		if (table->targets.count && table->address == address)
			return true;
	return false;
}

/* A compiler's own symbols have a dot, as CSWTCH.4 has. Any other is of an unknown type. */
static bool is_unnamed_constant(const struct analysis *analysis, uint64_t address)
{
	const GElf_Phdr *segment = elf_file_segment_at(analysis->binary->file, address);
	const struct symbol *symbol = symbol_table_find(binary_objects(analysis->binary), address);

	/* Without variables, as from BTF, a missing name proves nothing. */
	return analysis->function.placements.count && segment && !(segment->p_flags & PF_W) &&
	       (!symbol || strchr(symbol->name, '.')) &&
	       !debug_info_global_used(analysis->debug_info, analysis->entry, address).type;
}

static enum rule table_at(const struct analysis *analysis, struct value base, uint32_t size)
{
	if (base.root != ROOT_IMAGE &&
	    (base.root != ROOT_ZERO || !may_be_address(analysis, base.offset)))
		return RULE_NONE;
	if (tables_is_jump_table(analysis, base.offset))
		return RULE_JUMP_TABLE;
	/* The base of named[i - 1] is just before that array. */
	bool is_unnamed = is_unnamed_constant(analysis, base.offset) &&
			  is_unnamed_constant(analysis, (int64_t)base.offset + size);

	return is_unnamed ? RULE_CONSTANT_TABLE : RULE_NONE;
}

/* The kind of table that `base` is on every path. A loop may keep it in a register. */
static enum rule table_on_all_paths(const struct analysis *analysis, struct value base,
				    uint32_t size)
{
	KEY_SET(struct value) seen = { 0 };
	enum rule kind = RULE_NONE;
	bool agree = true;

	key_table_get(&seen, base);
	for (size_t i = 0; i < seen.count && agree; i++) {
		struct value value = seen.at[i].key;
		const struct root *root = root_of(analysis, value);

		if (root->kind == ROOT_IS_JOIN && !value.offset && seen.count < MOST_BASES) {
			vector_each(from, &analysis->blocks.at[root->block].predecessors)
				key_table_get(&seen,
					      exit_state(analysis, *from)[root->key.location]);
			continue;
		}
		enum rule own = table_at(analysis, value, size);

		agree = own && (!kind || own == kind);
		kind = own;
	}
	key_table_free(&seen);
	return agree ? kind : RULE_NONE;
}

static enum rule table_indexed(const struct analysis *analysis, struct value base,
			       struct value index, int32_t factor, uint32_t size)
{
	if (solver_congruence(analysis, index, factor).modulus != size)
		return RULE_NONE;
	return table_on_all_paths(analysis, base, size);
}

static enum rule table_read(const struct analysis *analysis, struct value address, uint32_t size)
{
	const struct root *root = root_of(analysis, address);

	if (may_be_address(analysis, address.offset))
		return table_indexed(analysis, (struct value){ ROOT_ZERO, address.offset },
				     (struct value){ address.root, 0 }, 1, size);
	if (root->kind != ROOT_IS_SUM || address.offset)
		return RULE_NONE;
	enum rule rule = table_indexed(analysis, root->a, root->b, root->factor, size);

	return rule || root->factor != 1 ? rule
					 : table_indexed(analysis, root->b, root->a, 1, size);
}

static struct type *element_type(const struct analysis *analysis, enum rule rule,
				 struct access_shape shape)
{
	enum type_kind kind = shape.value_class == CLASS_FLOAT ? TYPE_FLOAT : TYPE_INTEGER;

	if (rule == RULE_JUMP_TABLE && shape.size == sizeof(uint64_t))
		kind = TYPE_POINTER;
	return debug_info_scalar(analysis->debug_info, kind, shape.size);
}

void tables_add_fact(const struct analysis *analysis, struct value address,
		     struct access_shape shape, struct fact_set *facts)
{
	if (facts->count || !analysis->debug_info || analysis->is_kernel || !analysis->binary->file)
		return;
	enum rule rule = table_read(analysis, address, shape.size);
	struct type *element = rule ? element_type(analysis, rule, shape) : NULL;

	if (!element)
		return;
	struct fact fact = fact_make(element, 0, FACT_IN_ARRAY);

	fact.via =
		owners_name_table(analysis->context, rule == RULE_JUMP_TABLE ? "jump" : "constant",
				  binary_function_at(analysis->binary, analysis->entry));
	fact_set_add_by(facts, fact, rule);
}
