/* What a walk over one unit tells: its functions, static variables, scopes and typedefs. */
#include "report/debuginfo/dwarf/dwarf_state.h"

struct scoped_die {
	const void *die;
	struct scope *scope;
};

typedef VECTOR(const void *) die_list;

/* The walk only lists DIEs. Asking libdw about them is slower, and waits until it is needed. */
struct unit_index {
	VECTOR(struct scoped_die) scoped; /* in order */
	die_list aggregates;		  /* definitions */
	die_list unread_typedefs;
	die_list unread_functions;
	die_list dropped_functions;
	struct statics statics;
	die_list inline_functions; /* definitions that have no code of their own */
};

void unit_index_destroy(struct unit_index *index)
{
	if (!index)
		return;
	vector_free(&index->scoped);
	vector_free(&index->aggregates);
	vector_free(&index->unread_typedefs);
	vector_free(&index->unread_functions);
	vector_free(&index->dropped_functions);
	vector_free(&index->inline_functions);
	statics_free(&index->statics);
	free(index);
}

static bool is_named(const struct outline_die *die, Dwarf_CU *unit)
{
	Dwarf_Die whole = die_in(unit, die->start);

	return die->forms[OUTLINE_NAME] || (die->forms[OUTLINE_ORIGIN] && die_name(&whole));
}

/* Types inside a function keep their plain names; where they are declared tells them apart. */
static bool opens_scope(const struct outline_die *die, Dwarf_CU *unit)
{
	return die->has_children && (die->tag == DW_TAG_namespace ||
				     (tag_is_aggregate(die->tag) && is_named(die, unit)));
}

/* Whether its name is to be qualified by its scope. */
static bool takes_scope(const struct outline_die *die, Dwarf_CU *unit)
{
	bool is_member = tag_is_aggregate(die->parent->tag);

	/* A lambda's class has no name, and its operator() is not the namespace's. */
	if (die->tag == DW_TAG_subprogram)
		return !die->forms[OUTLINE_LINKAGE_NAME] &&
		       (!is_member || is_named(die->parent, unit));
	if (die->tag == DW_TAG_typedef)
		return !is_member;
	return tag_is_aggregate(die->tag) || die->tag == DW_TAG_enumeration_type;
}

static void list_die(struct unit_index *index, const struct outline_die *die)
{
	bool is_member = tag_is_aggregate(die->parent->tag);

	if (tag_is_aggregate(die->tag) && !outline_flag(die, OUTLINE_DECLARATION))
		vector_push(&index->aggregates, die->start);
	if (die->tag == DW_TAG_typedef && !is_member)
		vector_push(&index->unread_typedefs, die->start);
	if (die->tag != DW_TAG_subprogram || outline_flag(die, OUTLINE_DECLARATION))
		return;
	if (die->forms[OUTLINE_CODE])
		vector_push(&index->unread_functions, die->start);
	else if (!is_member)
		vector_push(&index->inline_functions, die->start);
}

static struct unit_index *index_of(struct dwarf_source *info, Dwarf_CU *key)
{
	struct unit *unit = units_get(info, key);

	if (unit->index)
		return unit->index;
	struct unit_index *index = unit->index = NEW(struct unit_index);

	outline_begin(&info->outline, unit_bytes_of(info, unit));
	for (struct outline_die *die; (die = outline_next(&info->outline));) {
		struct scope *outer = die->scope;

		list_die(index, die);
		if (die->tag == DW_TAG_variable)
			statics_add(&index->statics, key, info->outline.unit.sizes, die);
		if (outer && takes_scope(die, key))
			vector_push(&index->scoped, { die->start, outer });
		if (opens_scope(die, key))
			die->scope =
				arena_copy(&info->arena,
					   &(struct scope){ outer, die_in(key, die->start), NULL },
					   sizeof(struct scope));
	}
	return index;
}

struct statics *index_statics(struct dwarf_source *info, Dwarf_CU *unit)
{
	return &index_of(info, unit)->statics;
}

struct scope *index_scope_of(struct dwarf_source *info, Dwarf_Die *die)
{
	const struct unit_index *index = index_of(info, die->cu);
	size_t at = vector_partition_point(it, &index->scoped, it->die < die->addr);

	return at < index->scoped.count && index->scoped.at[at].die == die->addr
		       ? index->scoped.at[at].scope
		       : NULL;
}

/* dwz and -fdebug-types-section move types away from the units that use them. */
static bool holds_common_types(struct dwarf_source *info, Dwarf_CU *unit)
{
	uint8_t kind = units_get(info, unit)->kind;

	return kind == DW_UT_partial || kind == DW_UT_type || kind == DW_UT_split_type;
}

static void read_typedef(struct dwarf_source *info, Dwarf_Die *alias)
{
	Dwarf_Die target;

	if (!die_follow(alias, DW_AT_type, &target))
		return;
	void *named = target.addr;

	for (int i = 0; i < 4 && (dwarf_tag(&target) == DW_TAG_const_type ||
				  dwarf_tag(&target) == DW_TAG_volatile_type);
	     i++)
		die_follow(&target, DW_AT_type, &target);
	if (!tag_is_aggregate(dwarf_tag(&target)) && dwarf_tag(&target) != DW_TAG_enumeration_type)
		return;
	/* Or the answer would depend on which units happen to have been read. */
	if (target.cu != alias->cu && !holds_common_types(info, target.cu))
		return;
	struct type_alias *known = key_table_get(&info->aliases, target.addr);

	if (known->name)
		return;
	known->name = die_name(alias);
	known->adds = named != target.addr || die_own_number(alias, DW_AT_alignment, 0) >
						      die_own_number(&target, DW_AT_alignment, 0);
}

static void read_typedefs(struct dwarf_source *info, Dwarf_CU *unit)
{
	struct unit_index *index = index_of(info, unit);

	vector_each(start, &index->unread_typedefs)
		read_typedef(info, &(Dwarf_Die){ .addr = (void *)*start, .cu = unit });
	vector_free(&index->unread_typedefs);
}

static void read_all_typedefs(struct dwarf_source *info)
{
	for (; info->units_with_typedefs < info->listed_units; info->units_with_typedefs++)
		read_typedefs(info, info->units.at[info->units_with_typedefs].key);
}

struct type_alias index_alias_of(struct dwarf_source *info, Dwarf_Die *type)
{
	if (holds_common_types(info, type->cu))
		read_all_typedefs(info);
	read_typedefs(info, type->cu);
	const struct type_alias *known = key_table_find(&info->aliases, type->addr);

	return known ? *known : (struct type_alias){ 0 };
}

/*
 * gold leaves a function of a dropped section at its offset in that section, which may be the
 * address of live code. That is another unit's, since the range of its own unit starts at 0.
 */
static void add_live_code(struct dwarf_source *info, Dwarf_Die *function)
{
	AUTO_VECTOR range_vector ranges = { 0 };

	die_ranges(function, &ranges);
	if (!ranges.count)
		vector_push(&index_of(info, function->cu)->dropped_functions, function->addr);
	vector_each(range, &ranges) {
		const struct located_die *unit =
			located_dies_covering(&info->unit_ranges, range->start);

		if (unit && (unit->die.cu == function->cu || unit->start == range->start))
			vector_push(&info->functions, { range->start, range->end, *function });
	}
}

void index_read_functions(struct dwarf_source *info, Dwarf_CU *unit)
{
	struct unit_index *index = index_of(info, unit);

	vector_each(start, &index->unread_functions)
		add_live_code(info, &(Dwarf_Die){ .addr = (void *)*start, .cu = unit });
	vector_free(&index->unread_functions);
}

void index_list_dropped(struct dwarf_source *info, Dwarf_CU *unit, die_vector *functions)
{
	index_read_functions(info, unit);
	const struct unit_index *index = index_of(info, unit);

	vector_each(start, &index->dropped_functions)
		vector_push(functions, die_in(unit, *start));
}

static bool follows_twin(const struct dwarf_source *info, const struct located_die *function)
{
	return function > info->functions.at && function[-1].start == function->start &&
	       function[-1].die.cu == function->die.cu;
}

/* gold leaves all that it folds at one address. Take the one whose lines the line table gives. */
static Dwarf_Die choose_twin(struct dwarf_source *info, const struct located_die *twin)
{
	bool added;
	__auto_type kept = key_table_add(&info->kept_functions, &added, twin->start);

	for (uint64_t nearest = UINT64_MAX; added; added = follows_twin(info, twin--)) {
		uint32_t distance = lines_distance(info, twin);

		if (distance < nearest)
			kept->die = twin->die;
		nearest = MIN(nearest, distance);
	}
	return kept->die;
}

bool index_find_function(struct dwarf_source *info, uint64_t address, Dwarf_Die *ret)
{
	const struct unit *unit = units_find(info, address);

	if (!unit)
		return false;
	index_read_functions(info, unit->key);
	const struct located_die *found = located_dies_covering(&info->functions, address);

	if (found)
		*ret = follows_twin(info, found) ? choose_twin(info, found) : found->die;
	return found;
}

void index_take_inline_functions(struct dwarf_source *info, Dwarf_CU *unit, die_vector *functions)
{
	struct unit_index *index = index_of(info, unit);

	vector_each(start, &index->inline_functions)
		vector_push(functions, die_in(unit, *start));
	vector_free(&index->inline_functions);
}

void index_list_aggregates(struct dwarf_source *info, Dwarf_CU *unit, die_vector *aggregates)
{
	const struct unit_index *index = index_of(info, unit);

	vector_each(start, &index->aggregates)
		vector_push(aggregates, die_in(unit, *start));
}
