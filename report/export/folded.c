#include "report/export/folded.h"

#include <inttypes.h>

#include "report/views/flame/stack_tree.h"
#include "report/workspace/metrics.h"

struct folded_line {
	uint32_t key; /* the frame */
	char *text;
	uint64_t period;
};

static void append_frames(byte_buffer *text, const struct stack_tree *tree, uint32_t frame)
{
	struct prefix_node node = tree->frames.nodes.at[frame];

	if (node.parent != NO_ID) {
		append_frames(text, tree, node.parent);
		vector_push(text, ';');
	}
	for (const char *name = tree->names.at[node.label].key; *name; name++)
		vector_push(text, *name == ';' ? ':' : *name);
}

static int compare_lines(const void *left, const void *right)
{
	return strcmp(((const struct folded_line *)left)->text,
		      ((const struct folded_line *)right)->text);
}

void folded_print(struct workspace *workspace, FILE *out)
{
	KEY_TABLE(struct folded_line) lines = { 0 };
	AUTO(stack_tree_free) struct stack_tree tree;
	AUTO_VECTOR byte_buffer text = { 0 };
	size_t metric = metric_for_order(workspace, false);

	stack_tree_init(&tree, workspace);
	vector_each(cell, &workspace->profile.cells)
		if (cell->key.event == metric || metric_of_cell(workspace, metric, cell))
			stack_tree_add(&tree, SIDE_NEW, cell, cell->key.event);
	vector_each(own, &tree.costs)
		if (own->cost.samples)
			key_table_get(&lines, own->key.frame)->period +=
				own_cost_value(&tree, own, metric);
	vector_each(line, &lines) {
		text.count = 0;
		append_frames(&text, &tree, line->key);
		line->text = must_strndup(text.at, text.count);
	}
	vector_sort(&lines, compare_lines);
	vector_each(line, &lines) {
		fprintf(out, "%s %" PRIu64 "\n", line->text, line->period);
		free(line->text);
	}
	key_table_free(&lines);
	workspace_note_missing_stacks(workspace);
	if (workspace_event_count(workspace) > 1 && !workspace->display.order)
		note_add(workspace, NOTE_HINT,
			 "these are the stacks of %s; --group-sort-idx chooses another event%s",
			 metric_name(workspace, metric),
			 metrics_have_time(workspace) ? ", and --order time all of them" : "");
}
