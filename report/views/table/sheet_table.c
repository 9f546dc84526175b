/* A hist as CSV or Markdown. */
#include "report/views/table/table_printers.h"

/* Row 0 writes the titles. */
static void put_row_costs(struct sheet *sheet, const struct hist *hist, uint32_t row)
{
	const struct cost *wholes = row ? hist_wholes(hist, row) : NULL;

	if (hist->request.inclusive)
		sheet_figures(sheet, NULL, " children",
			      SHARES(row ? hist_costs(hist, row) : NULL, wholes));
	sheet_figures(sheet, NULL, "", SHARES(row ? hist_self_costs(hist, row) : NULL, wholes));
	if (hist->request.inclusive)
		sheet_overall_figures(sheet, " children", row ? hist_costs(hist, row) : NULL);
	sheet_overall_figures(sheet, "", row ? hist_self_costs(hist, row) : NULL);
	if (hist->type_level)
		sheet_reach(sheet, row ? &(uint64_t){ hist_reach(hist, row) } : NULL);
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
			AUTO_FREE char *text =
				must_format("%s%s", label->text, function_mark_text(label->mark));

			sheet_text(sheet, text);
		}
		put_row_costs(sheet, hist, *row);
		put_rows(sheet, hist, *row);
	}
}

void table_to_sheet(void *model, struct sheet *sheet)
{
	const struct hist *hist = model;

	vector_each(key, hist->request.keys)
		sheet_text(sheet, sheet_is_csv(sheet) ? (*key)->name : (*key)->title);
	put_row_costs(sheet, hist, 0);
	put_rows(sheet, hist, 0);
}
