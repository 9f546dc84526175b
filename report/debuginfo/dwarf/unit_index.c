/* Walks each unit once, when first needed, and notes where things are by address and by name. */
#include "common/base/text.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

static void add_ranges(struct located_dies *dies, Dwarf_Die *ranged, Dwarf_Die *die)
{
	AUTO_VECTOR range_vector ranges = { 0 };

	die_ranges(ranged, &ranges);
	vector_each(range, &ranges)
		vector_push(dies, { range->start, range->end, *die });
}

/* Frees `path`. */
static bool is_special_file(char *path)
{
	struct stat status;
	bool special = !stat(path, &status) && !S_ISREG(status.st_mode);

	free(path);
	return special;
}

/* libdw opens whatever it finds in these places, and would wait for ever at a FIFO. */
static bool split_file_is_safe(Dwarf_Die *skeleton, const char *name, const char *beside)
{
	Dwarf_Attribute attribute;
	const char *built_in =
		dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute)) ?: "";

	if (*name == '/')
		return !is_special_file(must_strdup(name));
	AUTO_FREE char *real = realpath(beside, NULL) ?: must_strdup(beside);
	AUTO_FREE char *folder = must_strndup(real, text_base_name(real) - real);

	return !is_special_file(must_format("%s%s", folder, name)) &&
	       !is_special_file(
		       must_format("%s%s/%s", *built_in == '/' ? "" : folder, built_in, name));
}

/* NULL if `split` was found; else the name of its .dwo file. */
static const char *find_split_unit(Dwarf_Die *skeleton, const struct elf_file *file,
				   struct dwarf_package *package, Dwarf_Die *split)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute)
					 ?: dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));

	if (!name)
		return "one that has no name";
	if (package)
		dwarf_package_link(package, &attribute);
	return split_file_is_safe(skeleton, name, file->path) &&
			       !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL,
					      NULL) &&
			       split->addr
		       ? NULL
		       : name;
}

void units_list(struct dwarf_source *info, const struct elf_file *file,
		struct dwarf_package *package)
{
	const char *example = NULL;
	size_t missing = 0;
	Dwarf_CU *unit = NULL;
	Dwarf_Die root, split;
	uint8_t kind;
	int status;

	while (!(status = dwarf_get_units(info->dwarf, unit, &unit, NULL, &kind, &root, NULL))) {
		if (!root.addr)
			continue;
		bool is_skeleton = kind == DW_UT_skeleton;
		const char *lost =
			is_skeleton ? find_split_unit(&root, file, package, &split) : NULL;
		Dwarf_Die *full = is_skeleton && !lost ? &split : &root;

		missing += lost != NULL;
		example = example ?: lost;
		*key_table_get(&info->units, full->cu) =
			(struct unit){ .key = full->cu, .root = *full, .lines = root };
		add_ranges(&info->unit_ranges, &root, full);
	}
	if (status < 0 || !info->units.count)
		note_problem(info,
			     "is damaged, or of an unknown version: only %zu unit%s can be read",
			     info->units.count, plural(info->units.count));
	if (missing)
		note_problem(
			info,
			"lacks the types and inlined calls of %zu unit%s: %s%s missing or from another build\nput the .dwo files back, or their package at %s.dwp",
			missing, plural(missing), example, missing > 1 ? " and others are" : " is",
			info->binary->path);
}

/* Of those that start together, the first in the file comes last, and so is the one found. */
static int compare_located(const void *left, const void *right)
{
	const struct located_die *a = left, *b = right;

	return COMPARE(a->start, b->start)
		       ?: COMPARE(dwarf_dieoffset((Dwarf_Die *)&b->die),
				  dwarf_dieoffset((Dwarf_Die *)&a->die));
}

/* Units are read one by one, so each time only the new entries are sorted, and merged in. */
static void sort_new_entries(struct located_dies *dies)
{
	size_t old = dies->sorted_count, fresh = dies->count - old;
	AUTO_FREE struct located_die *added = must_copy(dies->at + old, fresh * sizeof(*added));

	qsort(added, fresh, sizeof(*added), compare_located);
	while (fresh) {
		bool take_old = old && compare_located(&dies->at[old - 1], &added[fresh - 1]) > 0;
		size_t out = old + fresh - 1;

		dies->at[out] = take_old ? dies->at[--old] : added[--fresh];
	}
	dies->sorted_count = dies->count;
}

uint32_t located_dies_find(struct located_dies *dies, uint64_t address)
{
	if (dies->sorted_count < dies->count)
		sort_new_entries(dies);
	return vector_partition_point(die, dies, die->start <= address) - 1;
}

static const struct located_die *covering(struct located_dies *dies, uint64_t address)
{
	uint32_t at = located_dies_find(dies, address);

	return at != NO_ID && address < dies->at[at].end ? &dies->at[at] : NULL;
}

struct unit *units_find(struct dwarf_source *info, uint64_t address)
{
	const struct located_die *range = covering(&info->unit_ranges, address);

	return range ? key_table_find(&info->units, range->die.cu) : NULL;
}

static void add_name(struct dwarf_source *info, enum name_kind kind, const char *name,
		     Dwarf_Die *die)
{
	if (!name)
		return;
	name_index_add(&info->names[kind], name, strlen(name), info->named_dies.count);
	vector_push(&info->named_dies, *die);
}

static void index_variable(struct dwarf_source *info, Dwarf_Die *variable)
{
	uint64_t address;
	bool is_thread_local;

	if (location_static(variable, &address, &is_thread_local) && (address || is_thread_local))
		vector_push(is_thread_local ? &info->thread_locals : &info->globals,
			    { address, 0, *variable });
	else if (dwarf_hasattr(variable, DW_AT_const_value))
		vector_push(&info->constants, *variable);
	if (die_own_flag(variable, DW_AT_external))
		add_name(info, NAME_OF_VARIABLE, die_symbol(variable), variable);
}

static void index_typedef(struct dwarf_source *info, Dwarf_Die *alias, struct scope *scope)
{
	Dwarf_Die target;

	if (scope)
		key_table_get(&info->contexts, alias->addr)->scope = scope;

	if (!die_follow(alias, DW_AT_type, &target))
		return;
	void *named = target.addr;

	for (int i = 0; i < 4 && (dwarf_tag(&target) == DW_TAG_const_type ||
				  dwarf_tag(&target) == DW_TAG_volatile_type);
	     i++)
		die_follow(&target, DW_AT_type, &target);
	if (!tag_is_aggregate(dwarf_tag(&target)) && dwarf_tag(&target) != DW_TAG_enumeration_type)
		return;
	struct type_context *context = key_table_get(&info->contexts, target.addr);

	if (context->typedef_name)
		return;
	context->typedef_name = die_name(alias);
	context->typedef_adds =
		named != target.addr || die_own_number(alias, DW_AT_alignment, 0) >
						die_own_number(&target, DW_AT_alignment, 0);
}

static void index_children(struct dwarf_source *info, Dwarf_Die *parent, struct scope *scope,
			   int depth);

static void index_scope(struct dwarf_source *info, Dwarf_Die *die, struct scope *outer,
			const char *fallback, int depth)
{
	if (dwarf_haschildren(die) <= 0)
		return;
	struct scope *scope = ARENA_NEW(&info->arena, struct scope);

	*scope = (struct scope){ outer, die_name(die) ?: fallback, *die, NULL };
	index_children(info, die, scope->name ? scope : outer, depth + 1);
}

static void index_type(struct dwarf_source *info, Dwarf_Die *type, struct scope *scope, int depth)
{
	if (scope)
		key_table_get(&info->contexts, type->addr)->scope = scope;
	if (dwarf_tag(type) == DW_TAG_enumeration_type)
		return;
	if (!die_own_flag(type, DW_AT_declaration))
		add_name(info, NAME_OF_TYPE, die_name(type), type);
	if (!info->unit_is_gcc_c)
		index_scope(info, type, scope, NULL, depth);
}

/*
 * gold leaves a function of a dropped section at its offset in that section, which may be the
 * address of live code. That is another unit's, since the range of its own unit starts at 0.
 */
static void add_live_code(struct dwarf_source *info, Dwarf_Die *function)
{
	AUTO_VECTOR range_vector ranges = { 0 };

	die_ranges(function, &ranges);
	vector_each(range, &ranges) {
		const struct located_die *unit = covering(&info->unit_ranges, range->start);

		if (unit && (unit->die.cu == function->cu || unit->start == range->start))
			vector_push(&info->functions, { range->start, range->end, *function });
	}
}

static void index_function(struct dwarf_source *info, Dwarf_Die *function, Dwarf_Die *parent,
			   struct scope *scope, int depth)
{
	bool is_member = tag_is_aggregate(dwarf_tag(parent));
	bool is_declaration = die_own_flag(function, DW_AT_declaration);

	if (die_own_flag(function, DW_AT_external) && (is_declaration || !is_member))
		add_name(info, NAME_OF_FUNCTION, die_symbol(function), function);
	/* A lambda's class has no name, and its operator() is not the namespace's. */
	if (scope && (!is_member || die_name(parent)) &&
	    !dwarf_hasattr(function, DW_AT_linkage_name))
		key_table_get(&info->contexts, function->addr)->scope = scope;
	if (is_declaration)
		return;
	vector_push(&info->function_dies, *function);
	if (dwarf_hasattr(function, DW_AT_low_pc) || dwarf_hasattr(function, DW_AT_ranges))
		add_live_code(info, function);
	else if (!is_member)
		vector_push(&info->inline_functions, *function);
	/* Types inside a function keep their plain names; where they are declared tells them apart.
	 */
	index_children(info, function, scope, depth + 1);
}

static void index_children(struct dwarf_source *info, Dwarf_Die *parent, struct scope *scope,
			   int depth)
{
	bool in_type = tag_is_aggregate(dwarf_tag(parent));

	if (depth > MAX_NESTING)
		return;
	each_child(child, parent) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_namespace)
			index_scope(info, &child, scope, "(anonymous namespace)", depth);
		else if (tag_is_aggregate(tag) || tag == DW_TAG_enumeration_type)
			index_type(info, &child, scope, depth);
		else if (tag == DW_TAG_subprogram)
			index_function(info, &child, parent, scope, depth);
		else if (tag == DW_TAG_variable)
			index_variable(info, &child);
		else if (tag == DW_TAG_typedef && !in_type)
			index_typedef(info, &child, scope);
		else if (tag == DW_TAG_lexical_block)
			index_children(info, &child, scope, depth + 1);
	}
}

static bool is_c_from_gcc(Dwarf_Die *root)
{
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(root, DW_AT_producer, &attribute)) ?: "";

	return text_starts_with(producer, "GNU C") && !text_starts_with(producer, "GNU C++");
}

static void index_unit_of(struct dwarf_source *info, Dwarf_Die *die)
{
	bool added;
	struct unit *unit = key_table_add(&info->units, &added, die->cu);

	/* Units in the file that dwz shares are not listed, only referred to. */
	if (added && dwarf_diecu(die, &unit->root, NULL, NULL))
		unit->lines = unit->root;
	if (unit->indexed || !unit->root.addr)
		return;
	unit->indexed = true;
	info->unit_is_gcc_c = is_c_from_gcc(&unit->root);
	index_children(info, &(Dwarf_Die){ .addr = unit->root.addr, .cu = unit->root.cu }, NULL, 0);
}

/* dwarf_decl_file() of libdw 0.188 aborts on split DWARF, and takes file 0 for none. */
const char *units_file_named(struct dwarf_source *info, Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;
	Dwarf_Files *files;
	Dwarf_Die root;

	if (dwarf_formudata(die_attribute(die, attribute, &found), &number) ||
	    !dwarf_cu_die(found.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL))
		return NULL;
	struct unit *unit = key_table_find(&info->units, found.cu);

	return dwarf_getsrcfiles(unit ? &unit->lines : &root, &files, NULL)
		       ? NULL
		       : dwarf_filesrc(files, number, NULL, NULL);
}

bool index_all(struct dwarf_source *info)
{
	Dwarf_Die root;

	if (info->all_indexed)
		return false;
	info->all_indexed = true;
	for (size_t i = 0; i < info->units.count; i++)
		if (info->units.at[i].root.addr)
			index_unit_of(info, &(Dwarf_Die){ .addr = info->units.at[i].root.addr,
							  .cu = info->units.at[i].key });
	for (Dwarf_CU *unit = NULL;
	     info->shared_dwarf &&
	     !dwarf_get_units(info->shared_dwarf, unit, &unit, NULL, NULL, &root, NULL);)
		if (root.addr)
			index_unit_of(info, &root);
	return true;
}

bool index_find_function(struct dwarf_source *info, uint64_t address, Dwarf_Die *ret)
{
	const struct unit *unit = units_find(info, address);

	if (!unit)
		return false;
	*ret = unit->root;
	index_unit_of(info, ret);
	const struct located_die *found = covering(&info->functions, address);

	if (found)
		*ret = found->die;
	return found;
}

struct type_context index_type_context(struct dwarf_source *info, Dwarf_Die *type)
{
	index_unit_of(info, type);
	const struct type_context *context = key_table_find(&info->contexts, type->addr);

	return context ? *context : (struct type_context){ 0 };
}

const struct name_index *index_of_names(struct dwarf_source *info, enum name_kind kind)
{
	index_all(info);
	return &info->names[kind];
}
