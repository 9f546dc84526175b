#include "report/tui/table_lines.h"

#include "report/view/document.h"
#include "report/view/table_layout.h"

void table_lines_free(struct table_lines *lines)
{
	vector_free(&lines->lines);
	key_table_free(&lines->folds);
	arena_free(&lines->trees);
	free(lines->search);
}

static bool is_unfolded(const struct table_lines *lines, uint64_t identity, bool otherwise)
{
	__auto_type fold = key_table_find(&lines->folds, identity);

	return fold ? fold->unfolded : otherwise;
}

/* A call stands for the chain below it, up to the next choice, so only forks need unfolding. */
static void add_calls(struct table_lines *lines, const struct hist *hist, struct table_line above,
		      const struct call_node *parent)
{
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct call_node *node = &parent->children[i];
		struct table_line line = above;

		line.call = node;
		line.identity = identity_of(
			above.identity + above.tree,
			catalog_function_name(&hist->report->profile.catalog, node->function));
		line.can_unfold = node->child_count;
		line.is_unfolded = line.can_unfold &&
				   is_unfolded(lines, line.identity,
					       lines->unfold_all || parent->child_count == 1);
		vector_push(&lines->lines, line);
		line.indent += table_layout_call_step(node, parent->child_count);
		if (line.is_unfolded)
			add_calls(lines, hist, line, node);
	}
}

static void add_trees(struct table_lines *lines, const struct hist *hist, struct table_line row)
{
	const struct report_options *options = hist->report->options;
	const struct cost *costs = hist_costs(hist, row.row),
			  *totals = hist->report->profile.totals;
	size_t event = hist->report->sort_event;
	/* A small row that is unfolded on purpose should show something. */
	double least =
		MIN(options->tree_limit,
		    lines->unfold_all ? 100
				      : percent_of(costs[event].period, totals[event].period) / 20);

	lines->wants_trees |= !hist->request.with_trees;
	for (row.tree = 0; row.tree < TREE_KINDS; row.tree++) {
		if (options->trees && !(options->trees & BIT(row.tree)))
			continue;
		struct call_node root =
			hist_call_tree(hist, row.row, row.tree, least, &lines->trees);

		add_calls(lines, hist, row, &root);
	}
}

static uint64_t row_identity(const struct hist *hist, uint32_t row, uint64_t outer)
{
	for (size_t i = hist->request.flat ? 0 : hist->rows.at[row].level - 1;
	     i < hist->rows.at[row].level; i++) {
		const struct label *label = hist_label(hist, row, i);

		/* A process keeps its row when it changes its name. */
		outer = identity_of(hash_mix(hash_mix(outer, label->number), label->place),
				    label->scope ?: "");
		outer = label->name ? outer : identity_of(outer, label->text);
	}
	return outer;
}

static bool row_matches(const struct table_lines *lines, const struct hist *hist, uint32_t row)
{
	for (size_t i = hist->request.flat ? 0 : hist->rows.at[row].level - 1;
	     i < hist->rows.at[row].level; i++)
		if (strcasestr(hist_label(hist, row, i)->text, lines->search))
			return true;
	return false;
}

/* With `searching`, a row shows only if it, or one below it, matches. */
static void add_rows(struct table_lines *lines, const struct hist *hist, uint32_t parent,
		     uint64_t outer, bool searching)
{
	hist_each_child(row, hist, parent) {
		bool is_last = hist->rows.at[*row].level == hist->request.keys->count;
		bool looks_below = searching && !row_matches(lines, hist, *row);

		if (looks_below && is_last)
			continue;
		struct table_line line = { .identity = row_identity(hist, *row, outer),
					   .row = *row,
					   .can_unfold = !is_last || lines->has_stacks };
		size_t before = lines->lines.count;

		line.is_unfolded =
			line.can_unfold &&
			(looks_below || is_unfolded(lines, line.identity, lines->unfold_all));
		vector_push(&lines->lines, line);
		if (line.is_unfolded && is_last)
			add_trees(lines, hist, line);
		else if (line.is_unfolded)
			add_rows(lines, hist, *row, line.identity, looks_below);
		if (looks_below && lines->lines.count == before + 1)
			lines->lines.count = before;
	}
}

void table_lines_list(struct table_lines *lines, const struct hist *hist)
{
	lines->lines.count = 0;
	arena_free(&lines->trees);
	add_rows(lines, hist, 0, 0, lines->search);
}
