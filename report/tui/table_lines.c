#include "report/tui/table_lines.h"

#include "report/output/document.h"
#include "report/views/table/table_layout.h"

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
			catalog_function_name(&hist->workspace->profile.catalog, node->function));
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
	double share =
		metric_percent(hist->workspace, hist_metric(hist), hist_costs(hist, row.row));
	/* A small row that is unfolded on purpose should show something. */
	double least = MIN(hist->request.tree_limit, lines->unfold_all ? 100 : share / 20);

	lines->wants_trees |= !hist->request.with_trees;
	for (row.tree = 0; row.tree < TREE_KINDS; row.tree++) {
		if (hist->request.trees && !(hist->request.trees & BIT(row.tree)))
			continue;
		struct call_node root =
			hist_call_tree(hist, row.row, row.tree, least, &lines->trees);

		add_calls(lines, hist, row, &root);
	}
}

static uint64_t row_identity(const struct hist *hist, uint32_t id)
{
	if (!id)
		return 0;
	const struct label *label = &hist->rows.at[id].label;
	uint64_t outer = row_identity(hist, hist->rows.at[id].key.parent);
	uint64_t own = identity_of(hash_mix(hash_mix(outer, label->number), label->place),
				   label->scope ?: "");

	/* A process keeps its row when it changes its name. */
	return label->name ? own : identity_of(own, label->text);
}

uint64_t table_line_identity(const struct table_line *line, const struct hist *hist)
{
	return line->identity ?: row_identity(hist, line->row);
}

/* A flag for each row. Going through them as they are stored, parents first, spares the cache. */
static bool *find_matches(const struct hist *hist, const char *search)
{
	bool *matches = must_calloc(hist->rows.count, sizeof(*matches));

	for (size_t id = 1; id < hist->rows.count; id++) {
		const struct row *row = &hist->rows.at[id];

		matches[id] = matches[row->key.parent] ||
			      (row->label.text && strcasestr(row->label.text, search));
	}
	return matches;
}

/* With `matches`, a row shows only if it, or one below it, matches. */
static void add_rows(struct table_lines *lines, const struct hist *hist, uint32_t parent,
		     const bool *matches)
{
	bool is_last =
		hist->request.flat || hist->rows.at[parent].level + 1 == hist->request.keys->count;

	hist_each_child(row, hist, parent) {
		bool looks_below = matches && !matches[*row];

		if (looks_below && is_last)
			continue;
		struct table_line line = { .row = *row,
					   .can_unfold = !is_last || lines->has_stacks };
		size_t before = lines->lines.count;

		if (line.can_unfold && (lines->folds.count || lines->unfold_all))
			line.identity = row_identity(hist, *row);
		line.is_unfolded =
			line.can_unfold &&
			(looks_below || is_unfolded(lines, line.identity, lines->unfold_all));
		vector_push(&lines->lines, line);
		if (line.is_unfolded && is_last)
			add_trees(lines, hist, line);
		else if (line.is_unfolded)
			add_rows(lines, hist, *row, matches);
		if (looks_below && lines->lines.count == before + 1)
			lines->lines.count = before;
	}
}

void table_lines_list(struct table_lines *lines, const struct hist *hist)
{
	AUTO_FREE bool *matches = lines->search ? find_matches(hist, lines->search) : NULL;

	lines->lines.count = 0;
	arena_free(&lines->trees);
	add_rows(lines, hist, 0, matches);
}
