/* --annotate. The model only chooses the functions: each is annotated as it is printed. */
#include "report/views/annotation/annotation_printers.h"
#include "report/workspace/kernel_advice.h"
#include "report/workspace/miss_notes.h"

static struct error *build(void *model, struct view_set *set)
{
	struct annotator *annotator = model;

	annotator_init(annotator, set->workspace);
	annotator->explains = set->request->explains;
	annotator_choose(annotator, set->request->subject);
	return NULL;
}

static void destroy(void *model)
{
	annotator_free(model);
}

/* NULL if none is. */
static char *why_kernel_is_left_out(const struct annotator *annotator)
{
	if (annotator->unread_kernel == NO_ID)
		return NULL;
	AUTO_FREE char *why =
		kernel_advice_on_code(&annotator->workspace->profile, annotator->unread_kernel);

	return must_format("Kernel functions are left out, as %s", why);
}

static void add_notes(void *model, struct workspace *workspace)
{
	AUTO_FREE char *why = why_kernel_is_left_out(model);

	miss_notes_add(workspace, false);
	if (why)
		note_add(workspace, NOTE_REMARK, "%s", why);
}

static void to_text(void *model, struct document *document)
{
	struct annotator *annotator = model;

	vector_each(function, &annotator->chosen) {
		AUTO(annotation_destroy_at)
		struct annotation *annotation = annotation_build(annotator, *function);

		annotation_to_text(annotation, annotator->workspace, document);
		document_flush(document);
	}
	document_add_totals(document, annotator->workspace);
	document_add_miss_notes(document, annotator->workspace, false);
	document_add_remark(document, why_kernel_is_left_out(annotator));
}

static void to_json(void *model, json_object *object)
{
	struct annotator *annotator = model;

	json_put_text(object, "percent_type",
		      percent_type_names[annotator->workspace->display.percent_type]);
	json_object *list = json_put(object, "functions", json_object_new_array());

	vector_each(function, &annotator->chosen) {
		AUTO(annotation_destroy_at)
		struct annotation *annotation = annotation_build(annotator, *function);

		annotation_to_json(annotation, annotator->workspace, json_append_object(list));
	}
}

const struct view annotation_view = {
	.name = "annotation",
	.option = "annotate",
	.subject = "[=SYMBOL]",
	.help = "cost by instruction",
	.traits = VIEW_RUNS_LIVE | VIEW_HAS_TOTALS | VIEW_LISTS_CODE,
	.details = TYPING_DETAILS,
	.model_size = sizeof(struct annotator),
	.build = build,
	.destroy = destroy,
	.add_notes = add_notes,
	.to_text = to_text,
	.to_json = to_json,
};
