#include "report/export/folded.h"

#include <inttypes.h>

#include "common/base/buffer.h"

struct folded_line {
	struct {
		const char *comm;
		uint64_t path;
	} key;
	uint64_t period;
	char *text;
};

static void append_name(byte_buffer *text, const char *name)
{
	if (text->count)
		vector_push(text, ';');
	for (; *name; name++)
		vector_push(text, *name == ';' ? ':' : *name);
}

static char *line_text(struct workspace *workspace, struct paths *paths,
		       const struct folded_line *line)
{
	const uint32_t *chain = paths_chain(paths, line->key.path);
	const struct path_node *nodes = paths->nodes.at;
	byte_buffer text = { 0 };

	append_name(&text, *line->key.comm ? line->key.comm : "[unknown]");
	for (uint32_t i = 0; i < nodes[line->key.path].depth; i++)
		append_name(&text, catalog_function_name(&workspace->profile.catalog,
							 nodes[chain[i]].key.frame.function));
	return buffer_string(&text);
}

static int compare_lines(const void *left, const void *right)
{
	return strcmp(((const struct folded_line *)left)->text,
		      ((const struct folded_line *)right)->text);
}

void folded_print(struct workspace *workspace, FILE *out)
{
	KEY_TABLE(struct folded_line) lines = { 0 };
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);
	uint64_t period = 0;

	vector_each(cell, &workspace->profile.cells)
		if (cell->key.event == workspace->sort_event && workspace_shows(workspace, cell))
			key_table_get(
				&lines,
				{ workspace->profile.catalog.tasks.at[cell->key.task].key.comm,
				  paths_of_cell(&paths, &cell->key) })
				->period += cell->cost.period;
	vector_each(line, &lines)
		line->text = line_text(workspace, &paths, line);
	vector_sort(&lines, compare_lines);
	/* Functions of the same name are one frame here. */
	vector_each(line, &lines) {
		period += line->period;
		if (line == &vector_last(&lines) || strcmp(line->text, line[1].text)) {
			fprintf(out, "%s %" PRIu64 "\n", line->text, period);
			period = 0;
		}
		free(line->text);
	}
	key_table_free(&lines);
}
