/* The data-type view as JSON. */
#include "report/views/members/type_printers.h"

static void put_uses(json_object *object, const struct type_report *types,
		     const struct member_node *node, const struct cost *wholes)
{
	json_object *uses = json_put(object, "uses", json_object_new_array());
	size_t count = listed_uses(types, node);

	if (count < node->uses.count)
		json_put_number(object, "more_uses", node->uses.count - count);
	for (const struct member_use *use = node->uses.at; use < node->uses.at + count; use++) {
		json_object *entry = json_append_object(uses);

		json_put_text(entry, "sym", use->function);
		if (use->routine)
			json_put_text(entry, "in", use->routine);
		json_put_text(entry, "file", use->file);
		json_put_number(entry, "line", use->line);
		json_put_shares(entry, types->workspace, &types->events,
				SHARES(use->costs, wholes));
	}
}

static void put_leads(json_object *object, const struct type_report *types,
		      const struct type_entry *type)
{
	json_object *leads = json_put(object, "reached_via", json_object_new_array());

	vector_each(lead, &type->leads) {
		json_object *entry = json_append_object(leads);

		json_put_text(entry, "member", lead->via);
		json_put_shares(entry, types->workspace, &types->events,
				SHARES(lead->costs, type->root.costs));
	}
}

static void put_gaps(json_object *object, const struct type_report *types,
		     const struct member_node *node)
{
	json_object *holes = json_put(object, "holes", json_object_new_array());

	for (const struct member_node *member = node->members;
	     member < node->members + node->member_count; member++) {
		if (!member->hole_before || !member_is_listed(types, node, member))
			continue;
		json_object *hole = json_append_object(holes);

		json_put_number(hole, "offset", member->offset - member->hole_before);
		json_put_number(hole, "size", member->hole_before);
	}
	json_put_number(object, "padding", node->padding);
	if (node->virtual_bases)
		json_put_number(object, "virtual_bases", node->virtual_bases);
}

static void put_members(json_object *object, const struct type_report *types,
			const struct member_node *node, const struct cost *wholes)
{
	json_put_reach(object, node->reach);
	if (node->uses.count)
		put_uses(object, types, node, wholes);
	if (node->members)
		put_gaps(object, types, node);
	json_object *members = json_put(object, "members", json_object_new_array());

	for (size_t i = 0; node->members && i < node->member_count; i++) {
		const struct member_node *member = &node->members[i];

		if (!member_is_listed(types, node, member)) {
			json_put(object, "is_partial", json_object_new_boolean(true));
			continue;
		}
		json_object *entry = json_append_object(members);

		json_put_text(entry, "name", member->name);
		json_put_text(entry, "type", member->type_name);
		json_put_number(entry, "offset", member->offset);
		json_put_number(entry, "size", member->size);
		if (member->member->is_base)
			json_put(entry, "base", json_object_new_boolean(true));
		if (member->member->bit_size) {
			json_put_number(entry, "bit_offset", member->member->bit_offset);
			json_put_number(entry, "bit_size", member->member->bit_size);
		}
		json_put_shares(entry, types->workspace, &types->events,
				SHARES(member->costs, wholes));
		put_members(entry, types, member, wholes);
	}
}

static void put_untyped(json_object *object, const struct type_report *types)
{
	struct workspace *workspace = types->workspace;
	json_object *list = json_put(object, "untyped", json_object_new_array());

	for (enum untyped_reason reason = 0; reason < UNTYPED_REASON_COUNT; reason++) {
		if (!type_report_samples(types, types->untyped[reason]))
			continue;
		json_object *entry = json_append_object(list);

		json_put_text(entry, "reason", untyped_reason_name(reason));
		json_put_shares(entry, workspace, &types->events,
				SHARES(types->untyped[reason], workspace->profile.totals));
		vector_each(missing, &types->missing)
			if (missing->reason == reason)
				json_append(entry, "dsos",
					    json_object_new_string(catalog_binary_name(
						    &workspace->profile.catalog, missing->binary)));
	}
}

void types_to_json(void *model, json_object *object)
{
	const struct type_report *types = model;
	struct workspace *workspace = types->workspace;
	json_object *list = json_put(object, "types", json_object_new_array());

	vector_each(type, &types->types) {
		json_object *entry = json_append_object(list);

		json_put_text(entry, "name", type->root.name);
		json_put_text(entry, "dso",
			      catalog_binary_name(&workspace->profile.catalog, type->binary));
		json_put_number(entry, "size", type->root.size);
		json_put_shares(entry, workspace, &types->events,
				SHARES(type->root.costs, workspace->profile.totals));
		if (type->leads.count)
			put_leads(entry, types, type);
		put_members(entry, types, &type->root, type->root.costs);
	}
	put_untyped(object, types);
}
