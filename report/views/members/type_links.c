/* Leads from an access to the member that it touches, and back. */
#include "report/views/members/type_report.h"

static uint32_t subject_of(const struct type_report *types, const struct typed_access *access)
{
	struct typing *typing = types->workspace->typing;

	return typing_subject_id(typing, access, typing_type_label(typing, access));
}

/* `wanted` if the access touches that; with no `wanted`, the first innermost member that it does.
 */
static const struct member_node *find_touched(const struct member_node *node, struct spot spot,
					      struct access_shape shape,
					      const struct member_node *wanted)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	if (node == wanted)
		return node;
	spot.type = node->type;
	if (node->members)
		layout_members_hit(spot, shape, &hits);
	vector_each(hit, &hits) {
		const struct member_node *found =
			find_touched(&node->members[hit->member - node->type->members], hit->spot,
				     shape, wanted);

		if (found)
			return found;
	}
	return wanted ? NULL : node;
}

const struct member_node *type_report_find_member(const struct type_report *types,
						  const struct typed_access *access)
{
	uint32_t subject = subject_of(types, access);

	vector_each(entry, &types->types)
		if (entry->subject == subject)
			return find_touched(&entry->root, access->spot, access->shape, NULL);
	return NULL;
}

static bool touches(const struct type_report *types, const struct type_entry *entry,
		    const struct member_node *member, const struct cell_key *cell)
{
	struct typed_access access = typing_with_caller(types->workspace->typing, cell);
	struct spot other = { access.spot.type, access.spot.offset + access.alternative, true };

	return access.spot.type && type_same(access.spot.type, entry->root.type) &&
	       subject_of(types, &access) == entry->subject &&
	       (find_touched(&entry->root, access.spot, access.shape, member) ||
		find_touched(&entry->root, other, access.shape, member));
}

const struct cell_key *type_report_hottest_access(const struct type_report *types,
						  const struct type_entry *entry,
						  const struct member_node *member)
{
	struct workspace *workspace = types->workspace;
	KEY_TABLE(struct {
		struct location_key key;
		uint64_t period;
	}) sums = { 0 };
	bool by_metric = metric_value(workspace, types->metric, member->costs);
	const struct cell_key *hottest = NULL;
	uint64_t most = 0;

	vector_each(cell, &workspace->profile.cells) {
		uint64_t cost = by_metric ? metric_of_cell(workspace, types->metric, cell)
					  : cell->cost.period;

		if (!cost || !workspace_shows(workspace, cell) ||
		    !touches(types, entry, member, &cell->key))
			continue;
		uint64_t sum = key_table_get(&sums, { cell_blamed_address(&cell->key),
						      cell->key.function })
				       ->period += cost;

		if (sum >= most) {
			most = sum;
			hottest = &cell->key;
		}
	}
	key_table_free(&sums);
	return hottest;
}
