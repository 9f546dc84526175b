/* Annotated functions as JSON. */
#include "report/output/json.h"

static void put_figures(json_object *object, const struct workspace *workspace,
			const struct annotation *annotation, const struct cost *costs)
{
	json_put_costs(object, workspace, NULL, costs, NULL);
	json_object *percents = json_put(
		object, "percent", json_object_new_array_ext(workspace_event_count(workspace)));

	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		json_object_array_add(
			percents, json_percent(annotation_percent(annotation, workspace, costs,
								  event, workspace->percent_type)));
}

static void put_instructions(json_object *object, const struct workspace *workspace,
			     const struct annotation *annotation)
{
	json_object *list = json_put(object, "instructions", json_object_new_array());

	for (size_t i = 0; i < annotation->instructions.count; i++) {
		const struct annotated_instruction *instruction = &annotation->instructions.at[i];
		json_object *entry = json_append_object(list);

		json_put_address(entry, "address", instruction->address);
		json_put_text(entry, "text", instruction->text);
		if (instruction->file) {
			json_put_text(entry, "file", instruction->file);
			json_put_number(entry, "line", instruction->line);
		}
		if (instruction->source)
			json_put_text(entry, "source", instruction->source);
		if (instruction->type) {
			json_put_text(entry, "type", instruction->type);
			json_put_text(entry, "member", instruction->member);
		} else if (instruction->accesses_memory) {
			json_put_text(entry, "untyped",
				      untyped_reason_name(instruction->access.reason));
		}
		put_figures(entry, workspace, annotation, instruction->costs);
		json_put(entry, "hottest",
			 json_object_new_boolean(annotation->by_heat.count &&
						 annotation->by_heat.at[0] == i));
	}
}

json_object *json_from_annotations(struct annotator *annotator)
{
	struct workspace *workspace = annotator->workspace;
	struct catalog *catalog = &workspace->profile.catalog;
	json_object *object = json_envelope(workspace, NULL);

	json_put_text(object, "percent_type", percent_type_names[workspace->percent_type]);
	json_object *list = json_put(object, "functions", json_object_new_array());

	vector_each(function, &annotator->chosen) {
		AUTO(annotation_destroy_at)
		struct annotation *annotation =
			annotation_build(annotator, *function, workspace->percent_type);
		json_object *entry = json_append_object(list);

		json_put_text(entry, "name", catalog_function_name(catalog, *function));
		json_put_text(
			entry, "dso",
			catalog_binary_name(catalog, catalog->functions.at[*function].key.binary));
		json_put_costs(entry, workspace, NULL, annotation->costs,
			       workspace->profile.totals);
		put_instructions(entry, workspace, annotation);
		put_figures(json_put(entry, "unattributed", json_object_new_object()), workspace,
			    annotation, annotation->unattributed);
	}
	return object;
}
