#include "report/views/table/hist.h"

void hist_free(struct hist *hist)
{
	vector_each(stacks, &hist->stacks)
		for (int kind = 0; kind < TREE_KINDS; kind++)
			vector_free(&stacks->of[kind]);
	key_table_free(&hist->stacks);
	prefix_tree_free(&hist->traced.calls);
	key_table_free(&hist->traced.all);
	arena_free(&hist->traced.chains);
	key_table_free(&hist->rows);
	key_table_free(&hist->by_id);
	key_table_free(&hist->by_name);
	vector_free(&hist->first_rows);
	paths_forget(&hist->paths);
	arena_free(&hist->labels);
	vector_free(&hist->costs);
	vector_free(&hist->reaches);
	vector_free(&hist->order);
	vector_free(&hist->ranked);
}

const struct cost *hist_wholes(const struct hist *hist, uint32_t row)
{
	uint32_t parent = hist->rows.at[row].key.parent;

	return parent && !hist->request.flat && !hist->request.percent_of_total
		       ? hist_costs(hist, parent)
		       : hist->workspace->profile.totals;
}

const struct label *hist_label(const struct hist *hist, uint32_t row, size_t index)
{
	while (hist->rows.at[row].level > index + 1)
		row = hist->rows.at[row].key.parent;
	return &hist->rows.at[row].label;
}

void hist_build(struct hist *hist, struct workspace *workspace, struct hist_request request)
{
	hist->workspace = workspace;
	hist->request = request;
	hist->paths = workspace_paths(workspace, sort_keys_need_lines(request.keys));
	for (size_t level = request.keys->count; level; level--)
		if (request.keys->at[level - 1]->needs_types)
			hist->type_level = level;
	hist_count(hist);
	hist_order(hist);
}

uint32_t hist_function(const struct hist *hist, uint32_t row)
{
	for (; row; row = hist->rows.at[row].key.parent)
		if (hist->request.keys->at[hist->rows.at[row].level - 1]->is_function)
			return hist->rows.at[row].key.id;
	return NO_ID;
}

struct call_node hist_call_tree(const struct hist *hist, uint32_t row, enum tree_kind kind,
				double least_percent, struct arena *arena)
{
	const struct row_stacks *stacks = key_table_find(&hist->stacks, row);
	struct tree_request request = { hist->workspace,
					&hist->paths,
					&hist->traced,
					kind == TREE_CALLERS ? -1 : 1,
					hist->workspace->profile.totals,
					least_percent,
					arena };

	return stacks ? call_tree_build(&request, stacks->of[kind].at, stacks->of[kind].count)
		      : (struct call_node){ 0 };
}

bool hist_wanted_tree(const struct hist *hist, uint32_t row, enum tree_kind kind,
		      struct arena *arena, struct call_node *root)
{
	if (!(hist->request.trees & BIT(kind)))
		return false;
	*root = hist_call_tree(hist, row, kind, hist->request.tree_limit, arena);
	return true;
}

static bool is_in_row(struct hist *hist, uint32_t row, const struct cell_key *cell,
		      const struct code_frame *frame)
{
	for (; row; row = hist->rows.at[row].key.parent)
		if (hist->request.keys->at[hist->rows.at[row].level - 1]->id_of(
			    hist->workspace, cell, frame) != hist->rows.at[row].key.id)
			return false;
	return true;
}

const struct cell_key *hist_typical_cell(struct hist *hist, uint32_t row,
					 const struct sort_key *key)
{
	KEY_TABLE(struct {
		uint64_t key;
		uint64_t weight;
	}) weights = { 0 };
	const struct cell_key *typical = NULL;
	uint64_t most = 0;

	vector_each(cell, &hist->workspace->profile.cells) {
		struct code_frame frame = paths_own_frame(&hist->paths, &cell->key);

		if (!is_in_row(hist, row, &cell->key, &frame) ||
		    !workspace_shows(hist->workspace, cell))
			continue;
		uint64_t *weight =
			&key_table_get(&weights, key->id_of(hist->workspace, &cell->key, &frame))
				 ->weight;

		*weight += metric_of_cell(hist->workspace, hist_metric(hist), cell);
		if (!typical || *weight > most) {
			most = *weight;
			typical = &cell->key;
		}
	}
	key_table_free(&weights);
	return typical;
}
