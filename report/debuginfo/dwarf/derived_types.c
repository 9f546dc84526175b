/* Finds the types that code near an address may have cast a base to. */
#include "report/debuginfo/dwarf/dwarf_state.h"
#include "report/debuginfo/types/layout.h"

struct search {
	struct dwarf_source *info;
	uint64_t address;
	const struct type *base;
	type_vector *found;
};

/* A container begins with a base node too, but inside a header that is no template. */
static bool extends(const struct type *type, const struct type *base)
{
	return type->member_count && !type->members->offset &&
	       type_same(type->members->type, base) && strchr(type->name, '<');
}

/* libstdc++'s _List_iterator<T> has a _List_node_base *, which it casts to a _List_node<T> *. */
static struct type *node_of_iterator(struct search *search, const struct type *iterator)
{
	const char *arguments = strstr(iterator->name, "_iterator<");
	const char *base = strrchr(search->base->name, ':');
	const char *suffix = base ? strstr(base, "_base") : NULL;

	if (!arguments || !suffix)
		return NULL;
	AUTO_FREE char *name =
		must_format("%.*s%s", (int)(suffix - base - 1), base + 1, strchr(arguments, '<'));
	AUTO_VECTOR die_vector nodes = { 0 };

	directory_find(search->info, NAME_OF_TYPE, name, strlen(name), &nodes);
	return nodes.count ? type_from_die(search->info, nodes.at) : NULL;
}

static void consider(struct search *search, Dwarf_Die *declaration)
{
	struct type *type = type_of(search->info, declaration);
	struct type *pointee =
		type->size == 8 ? layout_pointer_at((struct spot){ .type = type }).pointee : NULL;

	if (pointee && type_same(pointee, search->base))
		pointee = node_of_iterator(search, type);
	if (!pointee || !extends(pointee, search->base))
		return;
	vector_each(known, search->found)
		if (type_same(*known, pointee))
			return;
	vector_push(search->found, pointee);
}

static bool is_scope(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_lexical_block ||
	       dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

/* Variables count even with no location, and so do the results of inlined functions. */
static void search_all_of(struct search *search, Dwarf_Die *scope, int depth)
{
	each_child(child, scope) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter ||
		    tag == DW_TAG_inlined_subroutine)
			consider(search, &child);
		if (is_scope(&child) && depth < MAX_NESTING)
			search_all_of(search, &child, depth + 1);
	}
}

static void search_outward(struct search *search, Dwarf_Die *scope, int depth)
{
	each_child(child, scope)
		if (is_scope(&child) && depth < MAX_NESTING &&
		    dwarf_haspc(&child, search->address) > 0)
			search_outward(search, &child, depth + 1);
	if (!search->found->count && dwarf_tag(scope) != DW_TAG_lexical_block)
		search_all_of(search, scope, depth);
}

/* By names alone, so that the unit's other types need not be built. */
static bool may_begin_with(Dwarf_Die *die, const char *name, int depth)
{
	int tag = dwarf_tag(die);
	Dwarf_Die inner;

	if (depth >= MAX_NESTING)
		return false;
	if (tag == DW_TAG_typedef || tag == DW_TAG_member)
		return die_follow(die, DW_AT_type, &inner) &&
		       (!strcmp(dwarf_diename(&inner) ?: "", name) ||
			may_begin_with(&inner, name, depth + 1));
	if (tag == DW_TAG_structure_type)
		return !dwarf_child(die, &inner) && may_begin_with(&inner, name, depth + 1);
	if (tag == DW_TAG_union_type && !depth)
		each_child(member, die)
			if (may_begin_with(&member, name, depth + 1))
				return true;
	return false;
}

static bool ends_in_array(Dwarf_Die *aggregate)
{
	Dwarf_Die last = *aggregate;

	each_child(child, aggregate)
		if (dwarf_tag(&child) == DW_TAG_member)
			last = child;
	die_follow(&last, DW_AT_type, &last);
	/* gcc repeats an element's qualifier on its array. */
	if (dwarf_tag(&last) == DW_TAG_const_type || dwarf_tag(&last) == DW_TAG_volatile_type)
		die_follow(&last, DW_AT_type, &last);
	return dwarf_tag(&last) == DW_TAG_array_type;
}

/* dwz moves what several units have to partial units, which they import. */
static void add_import(Dwarf_Die *import, die_vector *units)
{
	Dwarf_Die unit;

	if (!die_follow(import, DW_AT_import, &unit))
		return;
	vector_each(known, units)
		if (known->addr == unit.addr)
			return;
	vector_push(units, unit);
}

static void list_outer_aggregates(Dwarf_Die root, die_vector *aggregates)
{
	AUTO_VECTOR die_vector units = { 0 };

	vector_push(&units, root);
	for (size_t i = 0; i < units.count; i++) {
		root = units.at[i];
		each_child(child, &root) {
			if (dwarf_tag(&child) == DW_TAG_imported_unit)
				add_import(&child, &units);
			else if (tag_is_aggregate(dwarf_tag(&child)))
				vector_push(aggregates, child);
		}
	}
}

static void find_extensions(struct dwarf_source *info, struct unit *unit, const struct type *base,
			    enum extension kind, type_vector *types)
{
	int tag = kind == EXTENSION_UNION ? DW_TAG_union_type : DW_TAG_structure_type;
	const char *space = strchr(base->name, ' ');

	if (!unit->outer_aggregates.count)
		list_outer_aggregates(unit->root, &unit->outer_aggregates);
	/* Building a type may move the unit. */
	die_vector aggregates = unit->outer_aggregates;

	vector_each(die, &aggregates) {
		if (dwarf_tag(die) != tag || die_own_number(die, DW_AT_byte_size, 0) < base->size ||
		    !may_begin_with(die, space ? space + 1 : base->name, 0) ||
		    (kind == EXTENSION_TABLE && !ends_in_array(die)))
			continue;
		struct type *type = type_from_die(info, die);

		if (layout_holds((struct spot){ .type = type }, base))
			vector_push(types, type);
	}
}

void dwarf_source_list_extensions(void *self, uint64_t address, const struct type *base,
				  enum extension kind, type_vector *types)
{
	struct dwarf_source *info = self;
	Dwarf_Die function;
	bool added;

	if (!index_find_function(info, address, &function) ||
	    die_language(&function) != &language_c)
		return;
	struct unit *unit = units_get(info, die_original(&function).cu);
	__auto_type known =
		key_table_add(&info->extensions, &added, { unit->root.addr, base->identity, kind });

	if (added)
		find_extensions(info, unit, base, kind, &known->types);
	vector_each(type, &known->types)
		vector_push(types, *type);
}

void dwarf_source_list_derived(void *self, uint64_t address, const struct type *base,
			       type_vector *types)
{
	Dwarf_Die function;

	if (index_find_function(self, address, &function))
		search_outward(&(struct search){ self, address, base, types }, &function, 0);
}
