/* An annotated function as lines. */
#include <inttypes.h>

#include "common/base/text.h"
#include "report/views/annotation/annotation_printers.h"
#include "report/workspace/kernel_advice.h"

enum {
	ADDRESS_WIDTH = 9,
	TEXT_WIDTH = 40,
};

static void add_instruction(struct document *document, const struct workspace *workspace,
			    const struct annotation *annotation, size_t index)
{
	const struct annotated_instruction *at = &annotation->instructions.at[index];
	bool is_hottest = annotation->by_heat.count && annotation->by_heat.at[0] == index;
	const char *usual_mark = at->candidate_for ? " ?" : "  ";
	struct shares shares = annotation_shares(annotation, workspace, at->costs);

	if (at->file && (!index || at[-1].file != at->file || at[-1].line != at->line)) {
		document_put_blank(document, workspace, NULL);
		document_line(document, "  %s:%u%s%s", text_base_name(at->file), at->line,
			      at->source ? "  " : "", at->source ?: "");
	}
	document_put_figures(document, workspace, NULL, shares);
	struct document_line *line = document_line(
		document, " %s%*" PRIx64 ":  %-*s%s%s", is_hottest ? "=>" : usual_mark,
		ADDRESS_WIDTH, at->address, at->member ? TEXT_WIDTH : 0, at->text,
		at->member ? "  # " : "", at->member ?: "");

	line->heat = figures->value(&shares, workspace->display.sort_event);
	line->identity = at->address + 1;
	line->subject = at;
	if (at->candidate_for) {
		document_put_blank(document, workspace, NULL);
		document_line(
			document, "   %*s     ? ambiguous samples that may be its own: %" PRIu64,
			ADDRESS_WIDTH, "", profile_samples(&workspace->profile, at->candidate_for));
	}
	vector_each(reason, &at->explanation) {
		document_put_blank(document, workspace, NULL);
		document_line(document, "   %*s     | %s", ADDRESS_WIDTH, "", *reason);
	}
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

void annotation_to_text(const struct annotation *annotation, struct workspace *workspace,
			struct document *document)
{
	struct catalog *catalog = &workspace->profile.catalog;
	uint32_t binary = catalog->functions.at[annotation->function].key.binary;
	const char *path = workspace_binary_path(workspace, binary);
	AUTO_FREE char *amount = counts_describe(workspace, NULL, annotation->costs);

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
		document_put_titles(document, workspace, NULL);
		document_line(document, "   %*s   instruction", ADDRESS_WIDTH, "address");
		for (size_t i = 0; i < annotation->instructions.count; i++)
			add_instruction(document, workspace, annotation, i);
	}
	if (annotation->instructions.count &&
	    profile_samples(&workspace->profile, annotation->unattributed)) {
		document_put_figures(
			document, workspace, NULL,
			annotation_shares(annotation, workspace, annotation->unattributed));
		document_line(document, "  (could be any of several instructions)");
	}
	add_undecoded(document, annotation);
	document_line(document, "%s", "");
}
