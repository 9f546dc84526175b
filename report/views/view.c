#include "report/views/view.h"

extern const struct view timeline_view, functions_view;

const struct view *const all_views[] = {
	&summary_view,	 &gates_view,	   &comparison_view, &timeline_view,
	&table_view,	 &flame_view,	   &members_view,    &annotation_view,
	&functions_view, &contention_view, &advice_view,     NULL,
};

void *view_model(struct view_set *set, const struct view *view)
{
	void *model = key_table_get(&set->built, view)->model;

	if (model)
		return model;
	model = key_table_get(&set->built, view)->model = must_calloc(1, view->model_size);
	AUTO(error_destroy_at) struct error *error = view->build(model, set);

	set->error = set->error ?: TAKE(error);
	return model;
}

void view_add_notes(struct view_set *set, const struct view *view)
{
	if (view->add_notes)
		view->add_notes(view_model(set, view), set->workspace);
}

json_object *view_envelope(const struct view_set *set, const struct view *view)
{
	AUTO_VECTOR u32_vector events = workspace_typed_events(set->workspace);

	return json_envelope(set->workspace, view->traits & VIEW_IS_ABOUT_TYPES ? &events : NULL);
}

void view_set_free(struct view_set *set)
{
	vector_each(built, &set->built) {
		built->key->destroy(built->model);
		free(built->model);
	}
	key_table_free(&set->built);
	error_destroy(TAKE(set->error));
}
