/* Lists the units, and finds their bytes. */
#include "common/base/text.h"
#include "report/debuginfo/dwarf/address_ranges.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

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

struct unit *units_get(struct dwarf_source *info, Dwarf_CU *key)
{
	bool added;
	struct unit *unit = key_table_add(&info->units, &added, key);

	if (added && !dwarf_cu_info(key, NULL, &unit->kind, &unit->root, NULL, NULL, NULL, NULL))
		unit->lines = unit->root;
	return unit;
}

static void list_shared_units(struct dwarf_source *info)
{
	for (Dwarf_CU *unit = NULL;
	     info->shared_dwarf &&
	     !dwarf_get_units(info->shared_dwarf, unit, &unit, NULL, NULL, NULL, NULL);)
		units_get(info, unit);
}

/* libdw has unpacked it by now. */
static struct cursor section_named(Dwarf *dwarf, const char *stem)
{
	static const char *const affixes[][2] = {
		{ "", "" }, { "z", "" }, { "", ".dwo" }, { "z", ".dwo" }
	};
	struct elf_file file = { .elf = dwarf_getelf(dwarf) };
	struct cursor bytes = cursor_over(NULL, 0);

	for (size_t i = 0; i < ARRAY_SIZE(affixes) && !cursor_left(&bytes); i++) {
		AUTO_FREE char *name =
			must_format(".%sdebug_%s%s", affixes[i][0], stem, affixes[i][1]);

		bytes = elf_file_section_bytes(&file, name, NULL);
	}
	return bytes;
}

static void add_unit_range(struct dwarf_source *info, const struct unit *unit, uint64_t start,
			   uint64_t end)
{
	vector_push(&info->unit_ranges, { start, end, unit->root });
}

/* For libdw, reading a unit's root means parsing most of its abbreviations. */
static void read_unit_ranges(struct dwarf_source *info)
{
	KEY_TABLE(struct {
		uint64_t key;
		struct unit *unit;
	}) by_offset = { 0 };
	AUTO_VECTOR unit_range_vector listed = { 0 };
	AUTO_VECTOR range_vector own = { 0 };

	vector_each(unit, &info->units)
		if (unit->kind != DW_UT_type)
			key_table_get(&by_offset,
				      dwarf_dieoffset(&unit->lines) - dwarf_cuoffset(&unit->lines))
				->unit = unit;
	AUTO_FREE bool *is_listed = must_calloc(by_offset.count, sizeof(*is_listed));

	address_ranges_read(section_named(info->dwarf, "aranges"), &listed);
	vector_each(range, &listed) {
		__auto_type found = key_table_find(&by_offset, range->unit);

		if (!found)
			continue;
		is_listed[found - by_offset.at] = true;
		add_unit_range(info, found->unit, range->start, range->end);
	}
	for (size_t i = 0; i < by_offset.count; i++, own.count = 0) {
		if (!is_listed[i])
			die_ranges(&by_offset.at[i].unit->lines, &own);
		vector_each(range, &own)
			add_unit_range(info, by_offset.at[i].unit, range->start, range->end);
	}
	key_table_free(&by_offset);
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
		*key_table_get(&info->units, full->cu) = (struct unit){
			.key = full->cu, .root = *full, .lines = root, .kind = kind
		};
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
	read_unit_ranges(info);
	list_shared_units(info);
	info->listed_units = info->units.count;
}

const struct dwarf_sections *sections_of(struct dwarf_source *info, Dwarf_Die *die)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(die->cu);
	bool added;
	struct dwarf_sections *sections = key_table_add(&info->sections, &added, dwarf);

	if (added)
		*sections = (struct dwarf_sections){
			.key = dwarf,
			.dies = section_named(dwarf, "info"),
			.type_dies = section_named(dwarf, "types"),
			.abbreviations = section_named(dwarf, "abbrev"),
			.lines = section_named(dwarf, "line"),
			.line_strings = { section_named(dwarf, "line_str"),
					  section_named(dwarf, "str") },
		};
	return sections;
}

/* Empty unless the section has the unit. */
static struct cursor dies_in(struct cursor section, Dwarf_Die *root)
{
	uint64_t header_size = dwarf_cuoffset(root);

	cursor_bytes(&section, (uintptr_t)root->addr - header_size - (uintptr_t)section.at);
	struct cursor dies = take_contribution(&section, &(size_t){ 0 });

	cursor_bytes(&dies, header_size - cursor_position(&dies));
	return dies;
}

struct unit_bytes unit_bytes_of(struct dwarf_source *info, struct unit *unit)
{
	struct unit_bytes bytes = { .dies = cursor_over(NULL, 0),
				    .abbreviations = cursor_over(NULL, 0) };
	Dwarf_Half version;
	Dwarf_Off abbreviations;

	if (!unit->root.addr ||
	    !dwarf_cu_die(unit->key, &(Dwarf_Die){ 0 }, &version, &abbreviations,
			  &bytes.sizes.address, &bytes.sizes.offset, NULL, NULL))
		return bytes;
	const struct dwarf_sections *sections = sections_of(info, &unit->root);

	bytes.sizes.reference = version == 2 ? bytes.sizes.address : bytes.sizes.offset;
	bytes.dies = dies_in(sections->dies, &unit->root);
	if (bytes.dies.failed)
		bytes.dies = dies_in(sections->type_dies, &unit->root);
	bytes.abbreviations = sections->abbreviations;
	cursor_bytes(&bytes.abbreviations, abbreviations);
	return bytes;
}

void units_free(struct dwarf_source *info)
{
	vector_each(unit, &info->units) {
		vector_free(&unit->rows);
		vector_free(&unit->files);
		vector_free(&unit->conversions);
		vector_free(&unit->outer_aggregates);
		unit_index_destroy(unit->index);
		directory_destroy(unit->directory);
	}
	key_table_free(&info->units);
	key_table_free(&info->sections);
	vector_free(&info->unit_ranges);
}

struct unit *units_find(struct dwarf_source *info, uint64_t address)
{
	const struct located_die *range = located_dies_covering(&info->unit_ranges, address);

	return range ? key_table_find(&info->units, range->die.cu) : NULL;
}
