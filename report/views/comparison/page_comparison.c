#include "report/views/comparison/page_comparison.h"

#include "report/output/cutoff.h"

static double weight_of(const struct comparison *comparison, uint32_t row)
{
	double greatest = 0;

	for (size_t column = 0; column < comparison_all_columns(comparison); column++) {
		struct change change = comparison_column(comparison, row, column);

		greatest = MAX(greatest, MAX(change.share[SIDE_BASE], change.share[SIDE_NEW]));
	}
	return greatest;
}

static double least_percent(const struct comparison *comparison)
{
	struct cutoff cutoff = { 0 };

	vector_each(parent, &comparison->rows)
		vector_each(row, &parent->children)
			cutoff_add(&cutoff, weight_of(comparison, *row),
				   80 + strlen(comparison->rows.at[*row].key.name) +
					   24 * comparison_all_columns(comparison));
	return cutoff_least(&cutoff, ROOM_FOR_COMPARISON);
}

/* The row's own name; in a flat table, after those of the rows above it. */
static void put_names(json_object *entry, const struct comparison *comparison, uint32_t row)
{
	const struct paired_row *own = &comparison->rows.at[row];

	if (comparison->flat_depth && own->depth > 1)
		put_names(entry, comparison, own->key.parent);
	json_append(entry, "names", json_object_new_string(own->key.name));
}

static void put_rows(json_object *object, const struct comparison *comparison, uint32_t parent,
		     double least)
{
	vector_each(row, &comparison->rows.at[parent].children) {
		if (weight_of(comparison, *row) < least)
			continue;
		json_object *entry = json_append(object, "rows", json_object_new_object());

		put_names(entry, comparison, *row);
		json_put_text(entry, "state", comparison_state(comparison, *row));
		for (size_t column = 0; column < comparison_all_columns(comparison); column++) {
			struct change change = comparison_column(comparison, *row, column);

			json_append(entry, "base",
				    json_object_new_uint64(change.period[SIDE_BASE]));
			json_append(entry, "new", json_object_new_uint64(change.period[SIDE_NEW]));
			json_append(entry, "within_error",
				    json_object_new_int(change.is_within_error));
		}
		put_rows(entry, comparison, *row, least);
	}
}

static void put_column(json_object *entry, const struct comparison *comparison, size_t column)
{
	/* Misses are a share of the time. */
	struct change whole =
		comparison_column(comparison, 0, MIN(column, comparison->column_count));

	json_put_text(entry, "name", comparison_column_name(comparison, column));
	for (enum side side = 0; side < SIDES; side++) {
		json_append(entry, "wholes", json_object_new_uint64(whole.period[side]));
		json_append(entry, "a_sample", json_object_new_uint64(whole.period_a_sample[side]));
	}
}

static void put_verdict(json_object *object, const struct comparison *comparison)
{
	const struct total *leading = totals_leading(comparison);
	double noise = percent_of_shift(total_noise(comparison, comparison->totals.at));

	json_put_number(object, "leading", leading - comparison->totals.at);
	json_put(object, "direction", json_object_new_int(total_direction(comparison, leading)));
	json_put(object, "noise_percent", json_percent(noise));
}

void comparison_to_page(void *model, json_object *object)
{
	const struct comparison *comparison = model;

	if (!comparison->column_count)
		return;
	double least = least_percent(comparison);

	totals_to_json(comparison, object);
	put_verdict(object, comparison);
	json_put_text(object, "base", comparison->base_name);
	json_put(object, "base_complete",
		 json_object_new_boolean(profile_is_complete(&comparison->base.profile)));
	json_put(object, "by_types",
		 json_object_new_boolean(comparison->request->comparison.by_types));
	json_put_number(object, "column", comparison_order_column(comparison));
	for (size_t column = 0; column < comparison_all_columns(comparison); column++)
		put_column(json_append(object, "columns", json_object_new_object()), comparison,
			   column);
	json_put_cutoff(object, least);
	put_rows(object, comparison, 0, least);
}
