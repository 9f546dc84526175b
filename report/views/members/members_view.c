/* --data-type. */
#include "report/views/members/type_printers.h"
#include "report/workspace/kernel_advice.h"
#include "report/workspace/miss_notes.h"
#include "report/workspace/skid_notes.h"

EMBED(members_style, EMBEDDED_FILE("report/views/members/members.css"));
EMBED(members_script, EMBEDDED_FILE("report/views/members/struct_map.js")
			      EMBEDDED_FILE("report/views/members/type_panel.js")
				      EMBEDDED_FILE("report/views/members/members.js"));

static struct error *build(void *model, struct view_set *set)
{
	struct type_report *types = model;

	type_report_build(types, set->workspace, set->request->subject, NULL);
	/* The base may have them. */
	if (set->request->comparison.bases.count)
		string_vector_free(&types->unsampled);
	return NULL;
}

static void destroy(void *model)
{
	type_report_free(model);
}

static void add_notes(void *model, struct workspace *workspace)
{
	const struct type_report *types = model;
	AUTO_FREE char *on_skid = skid_remark_on_unmeasured(&workspace->profile);

	miss_notes_add(workspace, true);
	vector_each(remark, &types->remarks)
		note_add(workspace, NOTE_REMARK, "%s", *remark);
	if (types->is_imprecise)
		note_add(workspace, NOTE_REMARK, HOW_TO_GET_TYPES);
	if (on_skid)
		note_add(workspace, NOTE_REMARK, "%s", on_skid);
	kernel_advice_note_other(workspace);
	vector_each(name, &types->unsampled)
		note_no_match(workspace, "type", *name,
			      types->types.count ? NULL : types->suggestion);
}

static void to_text(void *model, struct document *document)
{
	const struct type_report *types = model;

	types_to_text(model, document);
	document_add_remark(document, skid_remark_on_unmeasured(&types->workspace->profile));
	document_add_remark(document, kernel_advice_on_other(types->workspace));
}

const struct view members_view = {
	.name = "types",
	.option = "data-type",
	.subject = "[=TYPE]",
	.help = "cost by struct member",
	.traits = VIEW_COMPARES | VIEW_RUNS_LIVE | VIEW_HAS_TOTALS | VIEW_IS_ABOUT_TYPES,
	.details = TYPING_DETAILS | DETAIL_LINES,
	.model_size = sizeof(struct type_report),
	.build = build,
	.destroy = destroy,
	.add_notes = add_notes,
	.to_text = to_text,
	.to_json = types_to_json,
	.to_sheet = types_to_sheet,
	.to_page = types_to_page,
	.page_style = members_style,
	.page_script = members_script,
};
