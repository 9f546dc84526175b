#include "report/views/comparison/comparison.h"

static struct error *load_base(struct comparison *comparison)
{
	struct display_settings display = comparison->workspace->display;

	comparison->base_settings = *comparison->workspace->load;
	comparison->base_settings.inputs = comparison->request->comparison.bases;
	comparison->base_settings.tally.tries_symfs_last = false;
	comparison->base_settings.lender = comparison->workspace->code;
	display.sort_event = 0;
	display.order = ORDER_BY_DEFAULT;
	/* These are ids in the other side's catalog. */
	memset(&display.filter.symbol_places, 0, sizeof(display.filter.symbol_places));
	TRY(workspace_init(&comparison->base, &comparison->base_settings, &display));
	return workspace_load(&comparison->base, (struct load_observer){ 0 });
}

static const char *name_base(struct comparison *comparison)
{
	const struct profile *base = &comparison->base.profile;
	size_t more = base->recordings.count - 1;
	AUTO_FREE char *name =
		more ? must_format("%s and %zu more", base->recordings.at->name, more) : NULL;

	return catalog_printable(&comparison->workspace->profile.catalog,
				 name ?: base->recordings.at->name);
}

struct error *comparison_build(struct comparison *comparison, struct workspace *workspace,
			       const struct view_request *request)
{
	bool is_flat = request->comparison.is_flat && !request->comparison.by_types;
	struct workspace *base = &comparison->base;

	comparison->workspace = workspace;
	comparison->request = request;
	comparison->flat_depth = is_flat ? request->table.keys->count : 0;
	TRY(load_base(comparison));
	comparison->base_name = name_base(comparison);
	if (!workspace_event_count(workspace))
		return error_new("there are no events to compare");
	comparison->is_about_types = request->comparison.by_types;
	vector_each(key, request->table.keys)
		comparison->is_about_types |= (*key)->needs_types;
	comparison->mixes_releases =
		(comparison->is_about_types || workspace->display.counts_callers) &&
		strcmp(code_answering_release(base->code), code_answering_release(workspace->code));
	TRY(comparison_pair_events(comparison));
	runs_find(&comparison->runs,
		  (const struct profile *[]){ &base->profile, &workspace->profile });
	totals_find(comparison);
	comparison->pairings[SIDE_BASE] = (struct pairing){ base, .other = workspace };
	comparison->pairings[SIDE_NEW] = (struct pairing){ workspace, .other = base };
	for (enum side side = 0; side < SIDES; side++)
		comparison_add_rows(comparison, side);
	comparison_order_rows(comparison);
	return NULL;
}

void comparison_free(struct comparison *comparison)
{
	vector_each(row, &comparison->rows)
		vector_free(&row->children);
	key_table_free(&comparison->rows);
	vector_free(&comparison->costs);
	measure_free(&comparison->order);
	workspace_free(&comparison->base);
	runs_free(&comparison->runs);
	totals_free(&comparison->totals);
	for (enum side side = 0; side < SIDES; side++) {
		vector_free(&comparison->events[side]);
		key_table_free(&comparison->pairings[side].renamings);
	}
}

const char *comparison_column_name(const struct comparison *comparison, size_t column)
{
	if (column < comparison->column_count)
		return comparison_event(comparison, column)->name;
	return metric_name(comparison->workspace,
			   metric_time(comparison->workspace) + column - comparison->column_count);
}

bool comparison_differs_in(const struct comparison *comparison, const char *property)
{
	const struct profile *sides[] = { &comparison->base.profile,
					  &comparison->workspace->profile };
	const char *first = recording_property(sides[0]->recordings.at, property);

	for (enum side side = 0; side < SIDES; side++)
		vector_each(recording, &sides[side]->recordings)
			if (strcmp(first, recording_property(recording, property)))
				return true;
	return false;
}

const char *comparison_state(const struct comparison *comparison, uint32_t row)
{
	const bool *is_in = comparison->rows.at[row].is_in;

	return !is_in[SIDE_BASE] ? "new" : !is_in[SIDE_NEW] ? "gone" : "both";
}

const struct event *comparison_event(const struct comparison *comparison, size_t event)
{
	return &comparison->workspace->profile.catalog.events
			.at[comparison->events[SIDE_NEW].at[event]];
}

char *comparison_full_name(const struct comparison *comparison, uint32_t row)
{
	const struct paired_row *own = &comparison->rows.at[row];

	if (own->depth <= 1)
		return must_strdup(own->key.name);
	AUTO_FREE char *above = comparison_full_name(comparison, own->key.parent);

	return must_format("%s%s%s", above, comparison->request->comparison.by_types ? "." : " / ",
			   own->key.name);
}
