/* Annotated functions as JSON. */
#include "report/views/annotation/annotation_printers.h"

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
		if (instruction->explanation.count)
			json_put_strings(entry, "explanation", &instruction->explanation);
		json_put_shares(entry, workspace, NULL,
				annotation_shares(annotation, workspace, instruction->costs));
		if (instruction->is_undecoded)
			json_put(entry, "undecoded", json_object_new_boolean(true));
		if (instruction->candidate_for)
			json_put_shares(json_put(entry, "candidate_for", json_object_new_object()),
					workspace, NULL,
					annotation_shares(annotation, workspace,
							  instruction->candidate_for));
		json_put(entry, "hottest",
			 json_object_new_boolean(annotation->by_heat.count &&
						 annotation->by_heat.at[0] == i));
	}
}

void annotation_to_json(const struct annotation *annotation, struct workspace *workspace,
			json_object *object)
{
	struct catalog *catalog = &workspace->profile.catalog;

	json_put_text(object, "name", catalog_function_name(catalog, annotation->function));
	json_put_text(object, "dso",
		      catalog_binary_name(catalog,
					  catalog->functions.at[annotation->function].key.binary));
	json_put_shares(object, workspace, NULL,
			SHARES(annotation->costs, workspace->profile.totals));
	put_instructions(object, workspace, annotation);
	json_put_shares(json_put(object, "unattributed", json_object_new_object()), workspace, NULL,
			annotation_shares(annotation, workspace, annotation->unattributed));
}
