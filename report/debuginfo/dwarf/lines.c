/* Maps addresses to source lines, and to the calls that were inlined there. */
#include "report/debuginfo/dwarf/dwarf_state.h"

/* One range of one inlined call. */
struct inlined_range {
	struct address_range code;
	uint32_t call;
};

struct nested_call {
	Dwarf_Die die;
	uint32_t parent;	  /* or NO_ID */
	struct inlined_call call; /* `name` is NULL until it is needed */
};

/* A function's inlined calls. The ranges are sorted, disjoint, and name the innermost call. */
struct inline_table {
	struct nested_call *calls;
	struct {
		struct inlined_range *at;
		size_t count;
	} ranges;
};

struct inline_walk {
	VECTOR(struct nested_call) calls;
	VECTOR(struct inlined_range) ranges;
};

struct cursor line_table_of(struct dwarf_source *info, struct unit *unit)
{
	struct cursor table = sections_of(info, &unit->lines)->lines;

	cursor_bytes(&table, die_own_number(&unit->lines, DW_AT_stmt_list, UINT64_MAX));
	return table;
}

/* With its folder put before its name. Empty if the unit has no such file. */
static struct line_file file_of(struct dwarf_source *info, struct unit *unit, uint64_t number)
{
	if (!unit->files.at) {
		unit->folder = dwarf_formstring(
			dwarf_attr(&unit->lines, DW_AT_comp_dir, &(Dwarf_Attribute){ 0 }));
		struct cursor table = line_table_of(info, unit);

		line_table_read_files(table, &sections_of(info, &unit->lines)->line_strings,
				      unit->folder, &unit->files);
	}
	if (number >= unit->files.count)
		return (struct line_file){ 0 };
	struct line_file *file = &unit->files.at[number];

	if (file->folder && file->name && *file->name != '/')
		file->name = arena_format(&info->arena, "%s/%s", file->folder, file->name);
	file->folder = NULL;
	return *file;
}

const char *die_file_named(struct dwarf_source *info, Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	if (dwarf_formudata(die_attribute(die, attribute, &found), &number))
		return NULL;
	return file_of(info, units_get(info, found.cu), number).name;
}

/* NULL if there is none, as for a NULL `unit`. */
static const struct line_row *row_at(struct dwarf_source *info, struct unit *unit, uint64_t address)
{
	if (!unit)
		return NULL;
	if (!unit->rows_are_read)
		line_table_read(line_table_of(info, unit), &unit->rows);
	unit->rows_are_read = true;
	size_t after = vector_partition_point(row, &unit->rows, row->address <= address);

	return after && after < unit->rows.count ? &unit->rows.at[after - 1] : NULL;
}

uint32_t lines_distance(struct dwarf_source *info, const struct located_die *function)
{
	Dwarf_Die die = function->die;
	struct unit *unit = units_get(info, die.cu);
	const char *file = die_file_named(info, &die, DW_AT_decl_file);
	uint64_t declared = die_number(&die, DW_AT_decl_line, 0), nearest = UINT32_MAX;

	/* No row that is found is the last, which only ends a sequence. */
	for (const struct line_row *row = row_at(info, unit, function->start);
	     file && row && row < &vector_last(&unit->rows) && row->address < function->end; row++)
		if (!strcmp(file_of(info, unit, row->file).name ?: "", file))
			nearest = MIN(nearest, row->line - declared);
	return nearest;
}

struct source_line dwarf_source_line_at(void *self, uint64_t address)
{
	struct unit *unit = units_find(self, address);
	const struct line_row *row = row_at(self, unit, address);

	if (!row || (!row->line && !row->file))
		return (struct source_line){ 0 };
	const char *file = file_of(self, unit, row->file).name;

	return (struct source_line){ file, row->line, unit->folder, unit->key, row->column };
}

void dwarf_source_trace_file(void *self, uint64_t address, struct source_trace *trace)
{
	struct unit *unit = units_find(self, address);
	const struct line_row *wanted = row_at(self, unit, address);

	if (!wanted)
		return;
	trace->md5 = file_of(self, unit, wanted->file).digest;
	vector_each(row, &unit->rows)
		if (!trace->md5 && row->file == wanted->file && row->line)
			vector_push(&trace->positions, { row->line, row->column });
}

static void collect_calls(struct inline_walk *walk, Dwarf_Die *scope, uint32_t parent, int depth)
{
	each_child(child, scope) {
		int tag = dwarf_tag(&child);
		uint32_t call = parent;

		if (depth > MAX_NESTING ||
		    (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block))
			continue;
		if (tag == DW_TAG_inlined_subroutine) {
			AUTO_VECTOR range_vector code = { 0 };

			call = walk->calls.count;
			vector_push(&walk->calls, { .die = child, .parent = parent });
			die_ranges(&child, &code);
			vector_each(range, &code)
				vector_push(&walk->ranges, { *range, call });
		}
		collect_calls(walk, &child, call, depth + 1);
	}
}

static int compare_ranges(const void *left, const void *right)
{
	const struct inlined_range *a = left, *b = right;

	return COMPARE(a->code.start, b->code.start) ?: COMPARE(a->call, b->call);
}

/* Sweeps over the ranges with a stack of those that are open; the last opened is the innermost. */
static void flatten_ranges(struct dwarf_source *info, struct inline_walk *walk,
			   struct inline_table *table)
{
	AUTO_VECTOR VECTOR(struct inlined_range) open = { 0 }, flat = { 0 };
	uint64_t done = 0;

	vector_sort(&walk->ranges, compare_ranges);
	for (size_t i = 0; i <= walk->ranges.count; i++) {
		uint64_t next = i < walk->ranges.count ? walk->ranges.at[i].code.start : UINT64_MAX;

		while (open.count && done < next) {
			struct inlined_range top = vector_last(&open);
			uint64_t end = MIN(top.code.end, next);

			if (end > done)
				vector_push(&flat, { { done, end }, top.call });
			done = MAX(done, end);
			open.count -= top.code.end <= next;
		}
		done = next;
		if (i < walk->ranges.count)
			vector_push(&open, walk->ranges.at[i]);
	}
	table->ranges.at = arena_copy(&info->arena, flat.at, flat.count * sizeof(*flat.at));
	table->ranges.count = flat.count;
}

static struct inline_table *table_for(struct dwarf_source *info, Dwarf_Die *function)
{
	__auto_type memo = key_table_get(&info->inline_tables, function->addr);
	struct inline_walk walk = { 0 };

	if (memo->table)
		return memo->table;
	struct inline_table *table = memo->table = ARENA_NEW(&info->arena, struct inline_table);

	collect_calls(&walk, function, NO_ID, 0);
	flatten_ranges(info, &walk, table);
	table->calls =
		arena_copy(&info->arena, walk.calls.at, walk.calls.count * sizeof(*walk.calls.at));
	vector_free(&walk.calls);
	vector_free(&walk.ranges);
	return table;
}

static struct inlined_call describe_call(struct dwarf_source *info, Dwarf_Die *die)
{
	return (struct inlined_call){
		.name = function_symbol(info, die) ?: "",
		.called_from = { .file = die_file_named(info, die, DW_AT_call_file),
				 .line = die_number(die, DW_AT_call_line, 0),
				 .column = die_number(die, DW_AT_call_column, 0) },
	};
}

static void append_calls(struct dwarf_source *info, struct inline_table *table, uint32_t innermost,
			 inlined_call_vector *calls)
{
	struct nested_call *nested = &table->calls[innermost];

	if (nested->parent != NO_ID)
		append_calls(info, table, nested->parent, calls);
	if (!nested->call.name)
		nested->call = describe_call(info, &nested->die);
	vector_push(calls, nested->call);
}

void dwarf_source_inlined_at(void *self, uint64_t address, inlined_call_vector *calls)
{
	struct dwarf_source *info = self;
	Dwarf_Die function;

	if (!index_find_function(info, address, &function))
		return;
	struct inline_table *table = table_for(info, &function);
	size_t after = vector_partition_point(range, &table->ranges, range->code.start <= address);

	if (after && address < table->ranges.at[after - 1].code.end)
		append_calls(info, table, table->ranges.at[after - 1].call, calls);
}
