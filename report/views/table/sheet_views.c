#include "report/views/table/sheet_views.h"

#include <inttypes.h>

#include "report/output/sheet.h"

/* Row 0 writes the titles. */
static void put_row_costs(struct sheet *sheet, const struct hist *hist, uint32_t row)
{
	const struct cost *wholes = row ? hist_wholes(hist, row) : NULL;

	if (hist->request.inclusive)
		sheet_costs(sheet, hist->workspace, NULL, " children",
			    row ? hist_costs(hist, row) : NULL, wholes);
	sheet_costs(sheet, hist->workspace, NULL, "", row ? hist_self_costs(hist, row) : NULL,
		    wholes);
	sheet_end_row(sheet);
}

static void put_rows(struct sheet *sheet, const struct hist *hist, uint32_t parent)
{
	hist_each_child(row, hist, parent) {
		size_t own = hist->rows.at[*row].level - 1;

		for (size_t i = 0; i < hist->request.keys->count; i++) {
			const struct label *label = i == own || hist->request.flat
							    ? hist_label(hist, *row, i)
							    : &(struct label){ .text = "" };
			AUTO_FREE char *text = must_format("%s%s", label->text,
							   label->inlined ? " (inlined)" : "");

			sheet_text(sheet, text);
		}
		put_row_costs(sheet, hist, *row);
		put_rows(sheet, hist, *row);
	}
}

void sheet_print_hist(const struct hist *hist, FILE *out)
{
	AUTO(sheet_free)
	struct sheet sheet = { .format = hist->workspace->options->format, .out = out };

	vector_each(key, hist->request.keys)
		sheet_text(&sheet, sheet.format == FORMAT_CSV ? (*key)->name : (*key)->title);
	put_row_costs(&sheet, hist, 0);
	put_rows(&sheet, hist, 0);
}

struct type_sheet {
	struct sheet sheet;
	const struct type_report *types;
};

static void put_type_titles(struct type_sheet *t)
{
	static const char *const titles[] = { "type", "dso", "member", "member type" };

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		sheet_text(&t->sheet, titles[i]);
	sheet_number_title(&t->sheet, "offset");
	sheet_number_title(&t->sheet, "size");
	sheet_costs(&t->sheet, t->types->workspace, &t->types->events, "", NULL, NULL);
	sheet_end_row(&t->sheet);
}

static void put_member(struct type_sheet *t, const struct type_entry *entry,
		       const struct member_node *node, const char *outer)
{
	struct workspace *workspace = t->types->workspace;
	const char *name = !node->member ? "" : *node->name ? node->name : "(anonymous)";
	AUTO_FREE char *path = must_format("%s%s%s", outer, *outer ? "." : "", name);
	/* For a reader, the type needs naming only once. */
	bool repeats_type = t->sheet.format == FORMAT_CSV || !node->member;

	sheet_text(&t->sheet, repeats_type ? entry->root.name : "");
	sheet_text(&t->sheet,
		   repeats_type ? catalog_binary_name(&workspace->profile.catalog, entry->binary)
				: "");
	sheet_text(&t->sheet, path);
	sheet_text(&t->sheet, node->member ? node->type_name : "");
	sheet_number(&t->sheet, "%" PRIu64, node->offset);
	sheet_number(&t->sheet, "%" PRIu64, node->size);
	sheet_costs(&t->sheet, workspace, &t->types->events, "", node->costs,
		    node->member ? entry->root.costs : workspace->profile.totals);
	sheet_end_row(&t->sheet);
	for (size_t i = 0; i < node->member_count; i++)
		if (t->sheet.format == FORMAT_CSV ||
		    type_report_samples(t->types, node->members[i].costs))
			put_member(t, entry, &node->members[i], path);
}

void sheet_print_types(const struct type_report *types, FILE *out)
{
	struct type_sheet t = {
		.sheet = { .format = types->workspace->options->format, .out = out }, .types = types
	};

	put_type_titles(&t);
	vector_each(entry, &types->types)
		put_member(&t, entry, &entry->root, "");
	for (int reason = 0; reason < UNTYPED_REASON_COUNT; reason++) {
		AUTO_FREE char *name = must_format("(%s)", untyped_reason_name(reason));

		if (!type_report_samples(types, types->untyped[reason]))
			continue;
		for (int column = 0; column < 6; column++)
			sheet_text(&t.sheet, column ? "" : name);
		sheet_costs(&t.sheet, types->workspace, &types->events, "", types->untyped[reason],
			    types->workspace->profile.totals);
		sheet_end_row(&t.sheet);
	}
	sheet_free(&t.sheet);
}
