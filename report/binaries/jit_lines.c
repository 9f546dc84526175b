#include "report/binaries/jit_lines.h"

void jit_lines_add(struct jit_lines *lines, const struct excerpt *excerpt)
{
	lines->born = excerpt->subjects.at->born;
	vector_each(row, &excerpt->lines) {
		vector_push(&lines->rows, *row)->file =
			string_table_intern(&lines->files, row->file);
		lines->has_any |= row->line;
	}
}

static uint64_t end_of(const struct excerpt_line *row)
{
	return row->start + row->size;
}

void jit_lines_finish(struct jit_lines *lines)
{
	struct excerpt_line *farthest = NULL;

	vector_sort(&lines->rows, compare_u64);
	vector_each(row, &lines->rows) {
		if (farthest && row->start < end_of(farthest) &&
		    (row->line != farthest->line || row->file != farthest->file))
			row->line = farthest->line = 0;
		if (!farthest || end_of(row) > end_of(farthest))
			farthest = row;
	}
}

struct source_line jit_lines_at(const struct jit_lines *lines, uint64_t address)
{
	size_t after = vector_partition_point(row, &lines->rows, row->start <= address);
	const struct excerpt_line *row = after ? &lines->rows.at[after - 1] : NULL;

	/* Each process may have loaded another version of a file. */
	return row && row->line && address < end_of(row)
		       ? (struct source_line){ row->file, row->line, .unit = lines->rows.at }
		       : (struct source_line){ 0 };
}

void jit_lines_free(struct jit_lines *lines)
{
	vector_free(&lines->rows);
	string_table_free(&lines->files);
}
