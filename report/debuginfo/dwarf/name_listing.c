/* Answers a name_query. The index has only what type recovery needs, so this reads every unit. */
#include "report/debuginfo/dwarf/dwarf_state.h"

static void offer_function(struct dwarf_source *info, const struct name_query *query,
			   Dwarf_Die *die)
{
	const char *name = die_own_flag(die, DW_AT_declaration) ? NULL : function_symbol(info, die);
	AUTO_VECTOR range_vector ranges = { 0 };

	if (!name || !query->wants(query->context, name))
		return;
	die_ranges(die, &ranges);
	query->take(query->context,
		    &(struct found_name){ name, .start = ranges.count ? ranges.at->start : 0 });
}

static void offer_type(struct dwarf_source *info, const struct name_query *query, Dwarf_Die *die)
{
	const char *name = die_name(die);

	if (name && query->wants(query->context, name))
		query->take(query->context,
			    &(struct found_name){ type_qualified_name(info, die),
						  .type = type_from_die(info, die) });
}

static void offer_children(struct dwarf_source *info, const struct name_query *query,
			   Dwarf_Die *parent, int depth)
{
	each_child(child, parent) {
		int tag = dwarf_tag(&child);
		bool is_type = tag_is_aggregate(tag) || tag == DW_TAG_typedef ||
			       tag == DW_TAG_enumeration_type || tag == DW_TAG_base_type;

		if (query->kind == NAMED_FUNCTION && tag == DW_TAG_subprogram)
			offer_function(info, query, &child);
		if (query->kind == NAMED_TYPE && is_type)
			offer_type(info, query, &child);
		if (depth < MAX_NESTING &&
		    (tag == DW_TAG_namespace || tag_is_aggregate(tag) || tag == DW_TAG_subprogram ||
		     tag == DW_TAG_lexical_block))
			offer_children(info, query, &child, depth + 1);
	}
}

static void offer_lines(const struct name_query *query, Dwarf_Die *unit)
{
	Dwarf_Lines *lines;
	const char *last_file = NULL;
	bool is_wanted = false;
	size_t count;

	if (dwarf_getsrclines(unit, &lines, &count))
		return;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(lines, i);
		const char *file = dwarf_linesrc(row, NULL, NULL);
		int line;

		if (file != last_file)
			is_wanted = file && query->wants(query->context, file);
		last_file = file;
		if (is_wanted && !dwarf_lineno(row, &line))
			query->take(query->context, &(struct found_name){ file, .line = line });
	}
}

void dwarf_source_list_names(void *self, const struct name_query *query)
{
	struct dwarf_source *info = self;

	for (size_t i = 0; i < info->units.count; i++) {
		struct unit unit = info->units.at[i];

		if (unit.root.addr && query->kind == NAMED_SOURCE)
			offer_lines(query, &unit.lines);
		else if (unit.root.addr)
			offer_children(info, query, &unit.root, 0);
	}
}
