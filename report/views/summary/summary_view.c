/* --summary, with which the page opens too. */
#include "report/views/comparison/total_printers.h"
#include "report/views/summary/summary.h"
#include "report/views/view.h"
#include "report/workspace/counts.h"
#include "report/workspace/miss_notes.h"

EMBED(summary_style, EMBEDDED_FILE("report/views/summary/summary.css"));
EMBED(summary_script, EMBEDDED_FILE("report/views/summary/summary.js"));

enum {
	MOST_GAINS = 6,
	TEXT_WIDTH = 88,
};

static const char *const kind_names[] = {
	[FINDING_GROWTH] = "growth", [FINDING_CONTENTION] = "contention",
	[FINDING_MEMBER] = "member", [FINDING_FUNCTION] = "function",
	[FINDING_WAIT] = "wait",
};

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	int order = COMPARE(b->is_gain, a->is_gain);

	if (!order && !a->is_gain)
		order = COMPARE(a->kind, b->kind);
	return order ?: COMPARE(b->percent, a->percent) ?: strcmp(a->text, b->text);
}

static void finding_free(struct finding *finding)
{
	free(finding->text);
	free(finding->remedy);
}

/* What grew is what the reader came for, so that stays whatever its rank. */
static void keep_the_few(struct summary *summary)
{
	size_t kept = 0;

	vector_sort(&summary->findings, compare_findings);
	vector_each(finding, &summary->findings)
		if (kept < MOST_GAINS || !finding->is_gain || finding->kind == FINDING_GROWTH)
			summary->findings.at[kept++] = *finding;
		else
			finding_free(finding);
	summary->findings.count = kept;
}

static struct error *build(void *model, struct view_set *set)
{
	struct comparison *comparison = view_model(set, &comparison_view);
	struct summary *summary = model;

	summary->workspace = set->workspace;
	summary->advice = view_model(set, &advice_view);
	if (set->error)
		return NULL;
	summary_describe_recording(summary, set->request->subject);
	if (!set->workspace->profile.cells.count)
		return NULL;
	if (comparison->column_count) {
		summary->comparison = comparison;
		summary_find_growth(summary, comparison);
	}
	summary_find_contention(summary);
	summary_find_members(summary);
	summary_find_functions(summary);
	summary_find_waits(summary);
	keep_the_few(summary);
	return NULL;
}

static void destroy(void *model)
{
	struct summary *summary = model;

	vector_each(finding, &summary->findings)
		finding_free(finding);
	vector_free(&summary->findings);
	key_table_free(&summary->contended);
	string_vector_free(&summary->filters);
	free(summary->programs);
	free(summary->occasion);
}

/* Why there may be fewer findings about members than there could be; or NULL. */
static const char *on_lack_of_types(const struct summary *summary)
{
	const struct type_report *types = summary->advice->types;

	if (types->is_imprecise && !types->types.count)
		return HOW_TO_GET_TYPES;
	if (types->remarks.count &&
	    types->missing.at->samples >
		    type_report_samples(types, summary->workspace->profile.totals) / 10)
		return types->remarks.at[0];
	return NULL;
}

static void add_notes(void *model, struct workspace *workspace)
{
	const struct summary *summary = model;

	if (!summary->programs)
		return;
	if (summary->comparison)
		comparison_view.add_notes((void *)summary->comparison, workspace);
	miss_notes_add(workspace, true);
	if (on_lack_of_types(summary))
		note_add(workspace, NOTE_REMARK, "%s", on_lack_of_types(summary));
}

/* Breaks only at spaces, and leaves a word that is too long whole. */
static void add_wrapped(struct document *document, const struct finding *finding, const char *text)
{
	while (*text) {
		size_t length = strlen(text);

		if (length > TEXT_WIDTH) {
			const char *space = memrchr(text, ' ', TEXT_WIDTH + 1);

			length = space ? (size_t)(space - text) : strcspn(text, " ");
		}
		bool is_first = document->pending.count;
		struct document_line *line =
			document_line(document, "%*s%.*s", is_first ? 0 : 9, "", (int)length, text);

		line->subject = finding;
		line->heat = is_first && finding->is_gain ? finding->percent : 0;
		/* To the member, whose screen leads on to its code; or else to the function. */
		if (finding->member || finding->function)
			document_link(document,
				      (struct document_link){
					      finding->member ? LINK_MEMBER : LINK_FUNCTION,
					      .name = finding->member ?: finding->function });
		text += length + (text[length] == ' ');
	}
}

static void to_text(void *model, struct document *document)
{
	const struct summary *summary = model;
	const struct workspace *workspace = summary->workspace;

	document_line(document, "# %s: %s", summary->programs, summary->occasion)->is_heading =
		true;
	document_add_usage(document, workspace);
	document_add_totals(document, workspace);
	vector_each(filter, &summary->filters)
		document_line(document, "# %s", *filter);
	if (summary->comparison)
		totals_to_text(summary->comparison, document);
	document_add_miss_notes(document, workspace, true);
	if (on_lack_of_types(summary))
		document_line(document, "# %s", on_lack_of_types(summary));
	if (summary->findings.count)
		document_line(document, "# Findings, by the most that a fix could gain:");
	vector_each(finding, &summary->findings) {
		document_line(document, "%s", "");
		if (finding->is_gain)
			buffer_printf(&document->pending, "%6.1f%%  ", finding->percent);
		add_wrapped(document, finding, finding->text);
		add_wrapped(document, finding, finding->remedy ?: "");
		if (finding->has_advice)
			add_wrapped(document, finding, "prep --advise has the declaration.");
	}
}

static void to_sheet(void *model, struct sheet *sheet)
{
	const struct summary *summary = model;

	sheet_paragraph(sheet, summary->programs, summary->occasion);
	vector_each(filter, &summary->filters)
		sheet_paragraph(sheet, NULL, *filter);
	if (summary->comparison)
		totals_to_markdown(summary->comparison, sheet);
	sheet_number_title(sheet, sheet_is_csv(sheet) ? "gain_percent" : "Possible gain");
	sheet_text(sheet, sheet_is_csv(sheet) ? "text" : "Finding");
	sheet_end_row(sheet);
	vector_each(finding, &summary->findings) {
		AUTO_FREE char *text = must_format(
			"%s%s%s", finding->text, finding->remedy ? " " : "", finding->remedy ?: "");

		if (finding->is_gain)
			sheet_number(sheet, sheet_is_csv(sheet) ? "%.4f" : "%.1f%%",
				     finding->percent);
		else
			sheet_text(sheet, "");
		sheet_text(sheet, text);
		sheet_end_row(sheet);
	}
}

static void put_if_known(json_object *entry, const char *name, const char *text)
{
	if (text)
		json_put_text(entry, name, text);
}

static void put_finding(json_object *entry, const struct finding *finding)
{
	json_put_text(entry, "kind", kind_names[finding->kind]);
	if (finding->is_gain)
		json_put(entry, "gain_percent", json_percent(finding->percent));
	json_put_text(entry, "text", finding->text);
	put_if_known(entry, "remedy", finding->remedy);
	if (finding->has_advice)
		json_put(entry, "has_advice", json_object_new_boolean(true));
	put_if_known(entry, "type", finding->type);
	put_if_known(entry, "member", finding->member);
	put_if_known(entry, "sym", finding->function);
	put_if_known(entry, "file", finding->file);
	if (finding->file)
		json_put_number(entry, "line", finding->line);
}

static void to_json(void *model, json_object *object)
{
	const struct summary *summary = model;
	json_object *all = json_put(object, "summary", json_object_new_object());

	json_put_text(all, "programs", summary->programs);
	json_put_text(all, "recorded", summary->occasion);
	json_put_strings(all, "filters", &summary->filters);
	if (summary->comparison)
		totals_to_json(summary->comparison,
			       json_put(all, "diff", json_object_new_object()));
	json_object *list = json_put(all, "findings", json_object_new_array());

	vector_each(finding, &summary->findings)
		put_finding(json_append_object(list), finding);
}

const struct view summary_view = {
	.name = "summary",
	.option = "summary",
	.help = "the few findings that matter, by possible gain",
	.traits = VIEW_COMPARES | VIEW_TAKES_IN_BASE | VIEW_HAS_TOTALS | VIEW_REPLAYS |
		  VIEW_READS_TIMES,
	.details = ADVICE_DETAILS,
	.model_size = sizeof(struct summary),
	.build = build,
	.destroy = destroy,
	.add_notes = add_notes,
	.to_text = to_text,
	.to_json = to_json,
	.to_sheet = to_sheet,
	.page_style = summary_style,
	.page_script = summary_script,
};
