/* The types that the page has room for. */
#include "report/output/cutoff.h"
#include "report/output/sums.h"
#include "report/views/members/type_printers.h"

#define LEAST_USE 0.05 /* percent, for any but a member's first few */

enum {
	FIRST_USES = 2,
	MOST_USES = 40,
	MOST_MEMBERS =
		400, /* at all depths; of a larger struct, only those with samples are listed */
};

static bool is_for_page(const struct type_report *types)
{
	return types->workspace->display.format == FORMAT_HTML;
}

size_t listed_uses(const struct type_report *types, const struct member_node *node)
{
	size_t count = is_for_page(types) ? MIN(node->uses.count, MOST_USES) : node->uses.count;

	while (is_for_page(types) && count > FIRST_USES &&
	       metric_greatest_percent(types->workspace, node->uses.at[count - 1].costs) <
		       LEAST_USE)
		count--;
	return count;
}

bool member_is_listed(const struct type_report *types, const struct member_node *parent,
		      const struct member_node *member)
{
	return !is_for_page(types) || parent->type->weight <= MOST_MEMBERS ||
	       type_report_samples(types, member->costs);
}

static size_t size_on_page(const struct type_report *types, const struct member_node *node)
{
	size_t sums = sums_size(types->workspace);
	size_t size = 90 + strlen(node->name) + strlen(node->type_name) +
		      (type_report_samples(types, node->costs) ? sums : 0);

	for (size_t i = listed_uses(types, node); i--;)
		size += 35 + strlen(node->uses.at[i].function) +
			strlen(node->uses.at[i].file ?: "") + sums;
	for (size_t i = 0; node->members && i < node->member_count; i++)
		if (member_is_listed(types, node, &node->members[i]))
			size += size_on_page(types, &node->members[i]);
	return size;
}

void types_to_page(void *model, json_object *object)
{
	struct type_report kept = *(const struct type_report *)model;
	AUTO_FREE struct type_entry *all =
		must_copy(kept.types.at, kept.types.count * sizeof(*all));
	size_t count = kept.types.count;
	struct cutoff cutoff = { 0 };

	for (size_t i = 0; i < count; i++)
		cutoff_add(&cutoff, metric_greatest_percent(kept.workspace, all[i].root.costs),
			   size_on_page(&kept, &all[i].root));
	double least = cutoff_least(&cutoff, ROOM_FOR_TYPES);

	kept.types.at = all;
	kept.types.count = 0;
	for (size_t i = 0; i < count; i++)
		if (metric_greatest_percent(kept.workspace, all[i].root.costs) >= least)
			all[kept.types.count++] = all[i];
	types_to_json(&kept, object);
	json_put_number(object, "metric", kept.metric);
	json_put_cutoff(object, least);
	json_object *meanings = json_put(object, "meanings", json_object_new_object());

	for (enum untyped_reason reason = 0; reason < UNTYPED_REASON_COUNT; reason++)
		json_put_text(meanings, untyped_reason_name(reason),
			      untyped_reason_meaning(reason));
}
