/* An annotated function as lines. */
#include <inttypes.h>

#include "common/base/text.h"
#include "report/views/annotation/annotation_printers.h"
#include "report/views/annotation/cold_stretches.h"
#include "report/workspace/kernel_advice.h"

enum {
	LEAST_ADDRESS_WIDTH = 7,
	MOST_TEXT_WIDTH = 36,
};

#define NO_MARK "   "

struct writing {
	struct document *document;
	const struct workspace *workspace;
	const struct annotation *annotation;
	const struct jump_arrows *arrows;
	int address_width; /* with the room that sets addresses off from source lines */
	int text_width;	   /* of the instructions that have a member behind them */
};

/* Begins a line that stands before that instruction. With no `costs`, leaves their room blank. */
static void begin_remark(const struct writing *w, size_t index, const struct cost *costs)
{
	if (costs)
		document_put_figures(w->document, w->workspace, NULL,
				     annotation_shares(w->annotation, w->workspace, costs));
	else
		document_put_blank(w->document, w->workspace, NULL);
	buffer_printf(&w->document->pending, NO_MARK);
	jump_arrows_put_above(w->arrows, index, &w->document->pending);
}

static void set_subject(const struct writing *w, struct document_line *line, size_t index,
			const struct cost *costs)
{
	struct shares shares = annotation_shares(w->annotation, w->workspace, costs);

	line->heat = figures->value(&shares, w->workspace->display.sort_event);
	line->subject = &w->annotation->instructions.at[index];
}

static void add_instruction(const struct writing *w, size_t index)
{
	const struct annotation *annotation = w->annotation;
	const struct annotated_instruction *at = &annotation->instructions.at[index];
	struct document *document = w->document;
	bool is_hottest = annotation->by_heat.count && annotation->by_heat.at[0] == index;
	const char *usual_mark = at->candidate_for ? "  ?" : NO_MARK;

	if (at->file &&
	    (!index || at[-1].is_cold || at[-1].file != at->file || at[-1].line != at->line)) {
		begin_remark(w, index, NULL);
		document_line(document, " %s:%u%s%s", text_base_name(at->file), at->line,
			      at->source ? "  " : "", at->source ?: "");
	}
	document_put_figures(document, w->workspace, NULL,
			     annotation_shares(annotation, w->workspace, at->costs));
	buffer_printf(&document->pending, "%s", is_hottest ? " =>" : usual_mark);
	jump_arrows_put(w->arrows, index, &document->pending);
	struct document_line *line =
		document_line(document, "%*" PRIx64 ":  %-*s%s%s", w->address_width, at->address,
			      at->member ? w->text_width : 0, at->text, at->member ? "  # " : "",
			      at->member ?: "");

	set_subject(w, line, index, at->costs);
	if (at->candidate_for) {
		begin_remark(w, index + 1, NULL);
		document_line(document, "%*s     ? ambiguous samples that may be its own: %" PRIu64,
			      w->address_width, "",
			      profile_samples(&w->workspace->profile, at->candidate_for));
	}
	vector_each(reason, &at->explanation) {
		begin_remark(w, index + 1, NULL);
		document_line(document, "%*s     | %s", w->address_width, "", *reason);
	}
}

/* With their cost, so that the columns still add up. */
static void add_fold(const struct writing *w, size_t first, size_t end)
{
	const struct annotated_instruction *all = w->annotation->instructions.at;
	struct cost sums[MAX_EVENTS] = { 0 };

	for (size_t i = first; i < end; i++)
		for (size_t event = 0; event < workspace_event_count(w->workspace); event++)
			cost_add(&sums[event], all[i].costs[event]);
	begin_remark(w, first, profile_samples(&w->workspace->profile, sums) ? sums : NULL);
	struct document_line *line = document_line(
		w->document, "%*s   %zu cold instructions, %" PRIx64 " to %" PRIx64,
		w->address_width, "...", end - first, all[first].address, all[end - 1].address);

	set_subject(w, line, first, sums);
}

static int text_width_for(const struct annotation *annotation)
{
	size_t widest = 0;

	vector_each(at, &annotation->instructions)
		if (at->member)
			widest = MAX(widest, strlen(at->text));
	return MIN(widest, MOST_TEXT_WIDTH);
}

/* Returns the column of the gutter. */
static size_t add_listing(const struct jump_arrows *arrows, const struct workspace *workspace,
			  struct document *document)
{
	const struct annotation *annotation = arrows->annotation;
	int digits = snprintf(NULL, 0, "%" PRIx64, vector_last(&annotation->instructions).address);
	struct writing w = { document,
			     workspace,
			     annotation,
			     arrows,
			     MAX(LEAST_ADDRESS_WIDTH, digits + 3),
			     text_width_for(annotation) };

	document_put_titles(document, workspace, NULL);
	size_t gutter = document->pending.count + strlen(NO_MARK);

	document_line(document, NO_MARK "%*s   instruction", (int)arrows->width + w.address_width,
		      "address");
	for (size_t i = 0, end; i < annotation->instructions.count; i = MAX(end, i + 1)) {
		size_t line = document->lines.count;

		end = cold_stretches_end(annotation, i);
		if (end > i)
			add_fold(&w, i, end);
		else
			add_instruction(&w, i);
		for (; line < document->lines.count; line++)
			document->lines.at[line].section = &annotation->instructions.at[i];
	}
	return gutter;
}

/* The listing has only the files' own names, and a remapping needs their folders. */
static void add_missing_source(struct document *document, const struct annotation *annotation)
{
	const char *file = NULL;

	vector_each(at, &annotation->instructions) {
		if (at->source)
			return;
		file = file ?: at->file;
	}
	if (file)
		document_line(document,
			      "No source text from %s. If it has moved, use --source-map.", file);
}

static void add_undecoded(struct document *document, const struct annotation *annotation)
{
	vector_each(at, &annotation->instructions) {
		if (!at->is_undecoded)
			continue;
		document_line(document,
			      "Some bytes could not be decoded, the first at %" PRIx64
			      ". They, and what they may change, have no types.",
			      at->address);
		return;
	}
}

size_t annotation_to_text(const struct jump_arrows *arrows, struct workspace *workspace,
			  struct document *document)
{
	const struct annotation *annotation = arrows->annotation;
	struct catalog *catalog = &workspace->profile.catalog;
	uint32_t binary = catalog->functions.at[annotation->function].key.binary;
	const char *path = workspace_binary_path(workspace, binary);
	AUTO_FREE char *amount = counts_describe(workspace, NULL, annotation->costs);
	size_t gutter = 0;

	document_line(document, "Annotate symbol: '%s' in %s (%s, percent: %s):",
		      catalog_function_name(catalog, annotation->function), path, amount,
		      percent_type_names[workspace->display.percent_type])
		->is_heading = true;
	document_add_event_list(document, workspace, NULL);
	if (!annotation->instructions.count &&
	    binary_is_kernel(catalog->binaries.at[binary].kind)) {
		AUTO_FREE char *advice = kernel_advice_on_code(&workspace->profile, binary);

		document_line(document, "No listing, as %s", advice);
	} else if (!annotation->instructions.count) {
		document_line(
			document,
			"The code can't be read: %s is gone, is not the file that was recorded, or is neither x86-64 nor arm64.",
			path);
	} else {
		gutter = add_listing(arrows, workspace, document);
	}
	if (annotation->instructions.count &&
	    profile_samples(&workspace->profile, annotation->unattributed)) {
		document_put_figures(
			document, workspace, NULL,
			annotation_shares(annotation, workspace, annotation->unattributed));
		document_line(document, "  (could be any of several instructions)");
	}
	add_undecoded(document, annotation);
	add_missing_source(document, annotation);
	document_line(document, "%s", "");
	return gutter;
}
