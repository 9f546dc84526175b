/* A hist as text. */
#include "report/views/table/table_layout.h"
#include "report/views/table/table_printers.h"
#include "report/workspace/kernel_advice.h"

struct table {
	struct table_layout layout;
	struct document *document;
};

static void print_calls(struct table *table, uint32_t row, enum tree_kind kind,
			const struct call_node *parent, size_t indent)
{
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct call_node *node = &parent->children[i];

		table_layout_call(&table->layout, row, kind, node, indent,
				  &table->document->pending);
		document_flush_line(table->document);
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
		table_layout_row(&table->layout, *row, &table->document->pending);
		document_flush_line(table->document);
		print_trees(table, *row);
		print_rows(table, *row);
	}
}

void table_to_text(void *model, struct document *document)
{
	const struct hist *hist = model;
	struct table table = { .document = document };

	document_add_totals(document, hist->workspace);
	document_add_miss_notes(document, hist->workspace, hist->type_level);
	document_add_remark(document, kernel_advice_on_other(hist->workspace));
	if (!document_add_usage(document, hist->workspace))
		document_line(document, "#");
	table_layout_measure(&table.layout, hist, SIZE_MAX);
	for (int as_dots = 0; as_dots < 2; as_dots++) {
		buffer_printf(&document->pending, "# ");
		table_layout_titles(&table.layout, as_dots, &document->pending);
		document_flush_line(document);
	}
	print_rows(&table, 0);
	table_layout_free(&table.layout);
}
