/* What a unit's line table tells of the text that was compiled. */
#include "report/debuginfo/dwarf/dwarf_state.h"
#include "report/debuginfo/dwarf/file_digests.h"

/* libdw has unpacked the section by now. */
static struct cursor line_table_of(struct dwarf_source *info, Dwarf_Die *unit)
{
	struct elf_file file = { .elf = dwarf_getelf(info->dwarf) };
	struct cursor table = elf_file_section_bytes(&file, ".debug_line", NULL);

	cursor_bytes(&table, die_own_number(unit, DW_AT_stmt_list, UINT64_MAX));
	return table;
}

void dwarf_source_trace_file(void *self, uint64_t address, struct source_trace *trace)
{
	struct dwarf_source *info = self;
	struct unit *unit = units_find(info, address);
	Dwarf_Files *files;
	Dwarf_Lines *rows;
	size_t wanted, count;

	if (!unit || dwarf_line_file(dwarf_getsrc_die(&unit->lines, address), &files, &wanted) ||
	    dwarf_getsrclines(&unit->lines, &rows, &count))
		return;
	trace->md5 = file_digest_find(line_table_of(info, &unit->lines), wanted);
	for (size_t i = 0; !trace->md5 && i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		size_t file;
		int line, column;

		if (!dwarf_line_file(row, &files, &file) && file == wanted &&
		    !dwarf_lineno(row, &line) && !dwarf_linecol(row, &column) && line > 0)
			vector_push(&trace->positions, { line, column });
	}
}
