/* The data-type view as CSV or Markdown, with a row for each member. */
#include <inttypes.h>

#include "report/views/members/type_printers.h"

static const char *const text_titles[] = { "type", "dso", "member", "member type" };
static const char *const number_titles[] = { "offset", "size" };

/* With no `costs`, writes the titles. */
static void end_with_figures(struct sheet *sheet, const struct type_report *types,
			     const struct cost *costs, const struct cost *wholes, uint64_t reach)
{
	sheet_figures(sheet, &types->events, "", SHARES(costs, wholes));
	sheet_overall_figures(sheet, "", costs);
	sheet_reach(sheet, costs ? &reach : NULL);
	sheet_end_row(sheet);
}

static void put_member(struct sheet *sheet, const struct type_report *types,
		       const struct type_entry *entry, const struct member_node *node,
		       const char *outer)
{
	struct profile *profile = &types->workspace->profile;
	const char *name = node->member && !*node->name ? "(anonymous)" : node->name;
	AUTO_FREE char *path =
		must_format("%s%s%s", outer, *outer ? "." : "", node->member ? name : "");
	/* For a reader, the type needs naming only once. */
	bool repeats_type = sheet_is_csv(sheet) || !node->member;

	sheet_text(sheet, repeats_type ? entry->root.name : "");
	sheet_text(sheet,
		   repeats_type ? catalog_binary_name(&profile->catalog, entry->binary) : "");
	sheet_text(sheet, path);
	sheet_text(sheet, node->member ? node->type_name : "");
	sheet_number(sheet, "%" PRIu64, node->offset);
	sheet_number(sheet, "%" PRIu64, node->size);
	end_with_figures(sheet, types, node->costs,
			 node->member ? entry->root.costs : profile->totals, node->reach);
	for (size_t i = 0; i < node->member_count; i++)
		if (sheet_is_csv(sheet) || type_report_samples(types, node->members[i].costs))
			put_member(sheet, types, entry, &node->members[i], path);
}

void types_to_sheet(void *model, struct sheet *sheet)
{
	const struct type_report *types = model;

	for (size_t i = 0; i < ARRAY_SIZE(text_titles); i++)
		sheet_text(sheet, text_titles[i]);
	for (size_t i = 0; i < ARRAY_SIZE(number_titles); i++)
		sheet_number_title(sheet, "%s", number_titles[i]);
	end_with_figures(sheet, types, NULL, NULL, 0);
	vector_each(entry, &types->types)
		put_member(sheet, types, entry, &entry->root, "");
	for (int reason = 0; reason < UNTYPED_REASON_COUNT; reason++) {
		AUTO_FREE char *name = must_format("(%s)", untyped_reason_name(reason));

		if (!type_report_samples(types, types->untyped[reason]))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(text_titles) + ARRAY_SIZE(number_titles); i++)
			sheet_text(sheet, i ? "" : name);
		end_with_figures(sheet, types, types->untyped[reason],
				 types->workspace->profile.totals, 0);
	}
}
