#include "report/views/table/text_table.h"

#include "report/views/table/table_layout.h"

struct table {
	struct table_layout layout;
	byte_buffer line;
	FILE *out;
};

static void end_line(struct table *table)
{
	vector_push(&table->line, '\n');
	fwrite(table->line.at, 1, table->line.count, table->out);
	table->line.count = 0;
}

static void print_calls(struct table *table, uint32_t row, enum tree_kind kind,
			const struct call_node *parent, size_t indent)
{
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct call_node *node = &parent->children[i];

		table_layout_call(&table->layout, row, kind, node, indent, &table->line);
		end_line(table);
		print_calls(table, row, kind, node,
			    indent + table_layout_call_step(node, parent->child_count));
	}
}

static void print_trees(struct table *table, uint32_t row)
{
	const struct hist *hist = table->layout.hist;
	AUTO(arena_free) struct arena arena = { 0 };
	struct call_node root;

	for (enum tree_kind kind = 0; kind < TREE_KINDS; kind++)
		if (hist_wanted_tree(hist, row, kind, &arena, &root))
			print_calls(table, row, kind, &root, 0);
}

static void print_rows(struct table *table, uint32_t parent)
{
	hist_each_child(row, table->layout.hist, parent) {
		table_layout_row(&table->layout, *row, &table->line);
		end_line(table);
		print_trees(table, *row);
		print_rows(table, *row);
	}
}

void text_print_hist(const struct hist *hist, FILE *out)
{
	struct table table = { .out = out };

	table_layout_measure(&table.layout, hist);

	for (int as_dots = 0; as_dots < 2; as_dots++) {
		buffer_printf(&table.line, "# ");
		table_layout_titles(&table.layout, as_dots, &table.line);
		end_line(&table);
	}
	print_rows(&table, 0);
	table_layout_free(&table.layout);
	vector_free(&table.line);
}
