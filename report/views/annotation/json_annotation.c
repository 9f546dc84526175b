/* Annotated functions as JSON. */
#include "report/views/annotation/annotation_printers.h"

static void put_instruction(const struct json_items *items, size_t index, json_object *entry)
{
	const struct workspace *workspace = items->model;
	const struct annotation *annotation = items->subject;
	const struct annotated_instruction *instruction = &annotation->instructions.at[index];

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
		json_put_text(entry, "untyped", untyped_reason_name(instruction->access.reason));
	}
	if (instruction->explanation.count)
		json_put_strings(entry, "explanation", &instruction->explanation);
	json_put_shares(entry, workspace, NULL,
			annotation_shares(annotation, workspace, instruction->costs));
	if (instruction->is_undecoded)
		json_put(entry, "undecoded", json_object_new_boolean(true));
	if (instruction->candidate_for)
		json_put_shares(
			json_put(entry, "candidate_for", json_object_new_object()), workspace, NULL,
			annotation_shares(annotation, workspace, instruction->candidate_for));
	json_put(entry, "hottest",
		 json_object_new_boolean(annotation->by_heat.count &&
					 annotation->by_heat.at[0] == index));
}

static void destroy(void *annotation)
{
	annotation_destroy(annotation);
}

void annotation_to_json(struct annotation *annotation, struct workspace *workspace,
			json_object *object)
{
	struct catalog *catalog = &workspace->profile.catalog;

	json_put_text(object, "name", catalog_function_name(catalog, annotation->function));
	json_put_text(object, "dso",
		      catalog_binary_name(catalog,
					  catalog->functions.at[annotation->function].key.binary));
	json_put_shares(object, workspace, NULL,
			SHARES(annotation->costs, workspace->profile.totals));
	json_put(object, "instructions",
		 json_lazy_array((struct json_items){ annotation->instructions.count,
						      put_instruction, workspace, annotation,
						      destroy }));
	json_put_shares(json_put(object, "unattributed", json_object_new_object()), workspace, NULL,
			annotation_shares(annotation, workspace, annotation->unattributed));
}
