/* A hist as JSON. */
#include "report/views/table/table_printers.h"

static json_object *key_value(const struct sort_key *key, const struct label *label)
{
	if (key->json_form == JSON_SECONDS)
		return json_object_new_double_s((double)label->number / NS_PER_SECOND, label->text);
	return key->json_form == JSON_NUMBER ? json_object_new_int64(label->number)
					     : json_object_new_string(label->text);
}

static void put_mark(json_object *object, enum function_mark mark)
{
	if (mark)
		json_put(object, mark == MARK_SHARED ? "shared" : "inlined",
			 json_object_new_boolean(true));
}

static void put_keys(json_object *object, const struct hist *hist, uint32_t row)
{
	json_object *keys = json_put(object, "keys", json_object_new_object()), *names = NULL;
	size_t end = hist->rows.at[row].level;

	for (size_t i = hist->request.flat ? 0 : end - 1; i < end; i++) {
		const struct label *label = hist_label(hist, row, i);

		json_put(keys, hist->request.keys->at[i]->name,
			 key_value(hist->request.keys->at[i], label));
		put_mark(object, label->mark);
		if (!label->name)
			continue;
		names = names ?: json_put(object, "names", json_object_new_object());
		json_put_text(names, hist->request.keys->at[i]->name, label->name);
	}
}

static void put_branches(json_object *object, const char *name, struct workspace *workspace,
			 const struct call_node *parent, const struct cost *wholes)
{
	struct catalog *catalog = &workspace->profile.catalog;
	json_object *list = json_put(object, name, json_object_new_array_ext(parent->child_count));

	for (size_t i = 0; i < parent->child_count; i++) {
		const struct call_node *node = &parent->children[i];
		json_object *entry = json_append_object(list);

		json_put_text(entry, "sym", catalog_function_name(catalog, node->function));
		if (node->function != CUT_FUNCTION)
			json_put_text(
				entry, "dso",
				catalog_binary_name(
					catalog, catalog->functions.at[node->function].key.binary));
		put_mark(entry, catalog_function_mark(catalog, node->function));
		json_put_shares(entry, workspace, NULL, SHARES(node->costs, wholes));
		put_branches(entry, name, workspace, node, wholes);
	}
}

static void put_trees(json_object *object, const struct hist *hist, uint32_t row)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct call_node root;

	for (enum tree_kind kind = 0; kind < TREE_KINDS; kind++)
		if (hist_wanted_tree(hist, row, kind, &arena, &root))
			put_branches(object, kind == TREE_CALLERS ? "callers" : "callees",
				     hist->workspace, &root, hist_wholes(hist, row));
}

static void put_rows(json_object *object, struct hist *hist, uint32_t parent);

static void put_row(const struct json_items *items, size_t index, json_object *row)
{
	struct hist *hist = items->model;
	const struct row *parent = items->subject;
	uint32_t id = hist->order.at[parent->first_child + index];

	put_keys(row, hist, id);
	json_put_shares(row, hist->workspace, NULL,
			SHARES(hist_self_costs(hist, id), hist_wholes(hist, id)));
	json_put_reach(row, hist_reach(hist, id));
	if (hist->request.inclusive)
		json_put_shares(json_put(row, "children", json_object_new_object()),
				hist->workspace, NULL,
				SHARES(hist_costs(hist, id), hist_wholes(hist, id)));
	if (hist->rows.at[id].level < hist->request.keys->count)
		put_rows(row, hist, id);
	else
		put_trees(row, hist, id);
}

static void put_rows(json_object *object, struct hist *hist, uint32_t parent)
{
	struct row *row = &hist->rows.at[parent];

	json_put(object, "rows",
		 json_lazy_array(
			 (struct json_items){ row->child_count, put_row, hist, .subject = row }));
}

void table_to_json(void *model, json_object *object)
{
	struct hist *hist = model;
	json_object *sort = json_put(object, "sort", json_object_new_array());

	vector_each(key, hist->request.keys)
		json_object_array_add(sort, json_object_new_string((*key)->name));
	if (hist_metric(hist) < metric_count(hist->workspace) &&
	    hist_metric(hist) >= metric_time(hist->workspace))
		json_put_text(object, "order", metric_name(hist->workspace, hist_metric(hist)));
	if (hist->request.inclusive || hist->request.with_trees)
		json_put_number(object, "cut_stacks", hist->workspace->profile.cut_stacks);
	put_rows(object, hist, 0);
}
