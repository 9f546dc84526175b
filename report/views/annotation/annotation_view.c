/* --annotate. The model only chooses the functions: each is annotated as it is printed. */
#include "report/views/annotation/annotation_printers.h"
#include "report/views/annotation/cold_stretches.h"
#include "report/workspace/kernel_advice.h"
#include "report/workspace/miss_notes.h"

static struct error *build(void *model, struct view_set *set)
{
	struct annotator *annotator = model;

	annotator_init(annotator, set->workspace);
	annotator->explains = set->request->explains;
	annotator->shows_cold = set->request->shows_cold || annotator->explains;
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

static struct annotation *build_chosen(struct annotator *annotator, size_t index)
{
	progress_say(annotator->workspace->load->tally.progress, index, annotator->chosen.count,
		     "Annotating");
	return annotation_build(annotator, annotator->chosen.at[index]);
}

static void to_text(void *model, struct document *document)
{
	struct annotator *annotator = model;
	size_t folded = 0;

	for (size_t i = 0; i < annotator->chosen.count; i++) {
		AUTO(annotation_destroy_at)
		struct annotation *annotation = build_chosen(annotator, i);
		AUTO(jump_arrows_free) struct jump_arrows arrows = { 0 };

		if (annotator->shows_cold)
			cold_stretches_unfold_all(annotation);
		vector_each(at, &annotation->instructions)
			folded += at->is_cold;
		jump_arrows_init(&arrows, annotation);
		annotation_to_text(&arrows, annotator->workspace, document);
		document_flush(document);
	}
	if (folded)
		document_line(document, "# %zu cold instructions are folded; --no-fold shows them.",
			      folded);
	document_add_totals(document, annotator->workspace);
	document_add_miss_notes(document, annotator->workspace, false);
	document_add_remark(document, why_kernel_is_left_out(annotator));
}

static void put_function(const struct json_items *items, size_t index, json_object *item)
{
	struct annotator *annotator = items->model;

	annotation_to_json(build_chosen(annotator, index), annotator->workspace, item);
}

static void to_json(void *model, json_object *object)
{
	struct annotator *annotator = model;

	json_put_text(object, "percent_type",
		      percent_type_names[annotator->workspace->display.percent_type]);
	json_put(object, "functions",
		 json_lazy_array((struct json_items){ annotator->chosen.count, put_function,
						      .model = annotator }));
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
