/* A hist as JSON. */
#include "report/view/json.h"

static json_object *key_value(const struct sort_key *key, const struct label *label)
{
	if (key->json_form == JSON_SECONDS)
		return json_object_new_double_s((double)label->number / NS_PER_SECOND, label->text);
	return key->json_form == JSON_NUMBER ? json_object_new_int64(label->number)
					     : json_object_new_string(label->text);
}

static void put_keys(json_object *object, const struct hist *hist, uint32_t row)
{
	json_object *keys = json_put(object, "keys", json_object_new_object()), *names = NULL;
	size_t end = hist->rows.at[row].level;

	for (size_t i = hist->flat ? 0 : end - 1; i < end; i++) {
		const struct label *label = hist_label(hist, row, i);

		json_put(keys, hist->keys->at[i]->name, key_value(hist->keys->at[i], label));
		if (!label->name)
			continue;
		names = names ?: json_put(object, "names", json_object_new_object());
		json_put_text(names, hist->keys->at[i]->name, label->name);
	}
}

static void put_rows(json_object *object, const struct hist *hist, uint32_t parent)
{
	json_object *rows = json_put(object, "rows", json_object_new_array());

	hist_each_child(id, hist, parent)
	{
		json_object *row = json_append_object(rows);

		put_keys(row, hist, *id);
		json_put_costs(row, hist->report, NULL, hist_costs(hist, *id),
			       hist_wholes(hist, *id));
		if (hist->rows.at[*id].level < hist->keys->count)
			put_rows(row, hist, *id);
	}
}

json_object *json_from_hist(const struct hist *hist)
{
	json_object *object = json_envelope(hist->report, NULL);
	json_object *sort = json_put(object, "sort", json_object_new_array());

	vector_each(key, hist->keys)
		json_object_array_add(sort, json_object_new_string((*key)->name));
	put_rows(object, hist, 0);
	return object;
}
