/* --advise. */
#include <inttypes.h>

#include "report/views/advice/advice.h"
#include "report/views/view.h"

EMBED(advice_script, EMBEDDED_FILE("report/views/advice/advice.js"));

static struct error *build(void *model, struct view_set *set)
{
	advice_work_out(model, view_model(set, &members_view), view_model(set, &contention_view));
	return NULL;
}

static void destroy(void *model)
{
	advice_free(model);
}

static void add_notes(void *model, struct workspace *workspace)
{
	const struct advice *advice = model;

	vector_each(why, &advice->withheld)
		note_add(workspace, NOTE_HINT, "%s", *why);
	if (!advice->types->types.count)
		note_add(workspace, NOTE_HINT,
			 "no advice: no such type has samples\nprep --data-type says why");
	else if (!advice->proposals.count && !advice->withheld.count)
		note_add(
			workspace, NOTE_HINT,
			"no advice: there is little to gain, too few samples, or no type that you can change");
}

static void to_text(void *model, struct document *document)
{
	const struct advice *advice = model;

	vector_each(proposal, &advice->proposals) {
		document_line(document, "// %s in %s: %.2f%% of the memory cost", proposal->type,
			      workspace_binary_path(advice->workspace, proposal->binary),
			      proposal->percent)
			->is_heading = true;
		vector_each(reason, &proposal->reasons)
			document_line(document, "// %s", *reason);
		document_line(document,
			      "// Cache lines that hold 90%% of its cost: %" PRIu64 " -> %" PRIu64
			      ". Size: %" PRIu64 " -> %" PRIu64 " bytes.",
			      proposal->before.hot_lines, proposal->after.hot_lines,
			      proposal->before.size, proposal->after.size);
		vector_each(check, &proposal->checks)
			document_line(document, "// %s", *check);
		vector_each(line, &proposal->declaration)
			document_line(document, "%s", *line);
		document_line(document, "%s", "");
	}
}

static void put_footprint(json_object *object, const char *name, struct footprint footprint)
{
	json_object *entry = json_put(object, name, json_object_new_object());

	json_put_number(entry, "size", footprint.size);
	json_put_number(entry, "hot_lines", footprint.hot_lines);
}

static void to_json(void *model, json_object *object)
{
	const struct advice *advice = model;
	json_object *list = json_put(object, "advice", json_object_new_array());

	vector_each(proposal, &advice->proposals) {
		json_object *entry = json_append_object(list);
		AUTO_VECTOR byte_buffer declaration = { 0 };

		json_put_text(entry, "type", proposal->type);
		json_put_text(
			entry, "dso",
			catalog_binary_name(&advice->workspace->profile.catalog, proposal->binary));
		json_put(entry, "percent", json_percent(proposal->percent));
		json_put_strings(entry, "reasons", &proposal->reasons);
		json_put_strings(entry, "checks", &proposal->checks);
		json_put_strings(entry, "order", &proposal->order);
		json_put(entry, "by_hand", json_object_new_boolean(proposal->is_by_hand));
		put_footprint(entry, "before", proposal->before);
		put_footprint(entry, "after", proposal->after);
		vector_each(line, &proposal->declaration)
			buffer_printf(&declaration, "%s\n", *line);
		json_put_text(entry, "declaration", buffer_string(&declaration));
	}
}

const struct view advice_view = {
	.name = "advice",
	.option = "advise",
	.subject = "[=TYPE]",
	.help = "a better order for a struct's members",
	.details = CONTENTION_DETAILS,
	.model_size = sizeof(struct advice),
	.build = build,
	.destroy = destroy,
	.add_notes = add_notes,
	.to_text = to_text,
	.to_json = to_json,
	.page_script = advice_script,
};
