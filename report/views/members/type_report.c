#include "report/views/members/type_report.h"

#include "common/base/nearest_name.h"
#include "common/base/text.h"
#include "report/profile/names.h"
#include "report/views/members/type_search.h"
#include "report/workspace/counts.h"
#include "report/workspace/skid_notes.h"

/* A member that has no samples is shown with its own members only if it has no more than this. */
enum {
	LARGEST_COLD_MEMBER = 64
};

enum {
	MOST_MISSING_FILES = 5
};

struct building {
	struct type_report *types;
	struct catalog *catalog;
	u32_vector entry_of_subject;	     /* an index into types->types, or NO_ID */
	VECTOR(struct type_search) searches; /* one for each name that was asked for */
	struct nearest_name nearest;
	const struct cell *cell;
	const char *routine; /* in which the cell made an access that its caller explained */
	uint32_t cell_number;
};

static struct cost *new_costs(struct type_report *types)
{
	return arena_alloc(&types->arena,
			   workspace_event_count(types->workspace) * sizeof(struct cost));
}

static void expand(struct type_report *types, struct member_node *node)
{
	struct catalog *catalog = &types->workspace->profile.catalog;
	uint64_t used = 0;

	if (node->members || !node->type->member_count)
		return;
	node->member_count = node->type->member_count;
	node->members = arena_alloc(&types->arena, node->member_count * sizeof(*node->members));
	for (size_t i = 0; i < node->member_count; i++) {
		const struct member *member = &node->type->members[i];

		node->members[i] = (struct member_node){
			.name = catalog_printable(catalog, member->name),
			.type_name = catalog_printable(catalog, member->type_name),
			.type = type_element(member->type),
			.member = member,
			.offset = node->offset + member->offset,
			.size = member_own_size(member),
			.hole_before = member->offset > used && node->type->kind == TYPE_STRUCT
					       ? member->offset - used
					       : 0,
			.costs = new_costs(types),
		};
		used = MAX(used, member->offset + node->members[i].size);
	}
	uint64_t rest = node->type->size - MIN(used, node->type->size);

	if (!type_has_virtual_bases(node->type))
		node->padding = rest;
	else if (!node->member || !node->member->is_base)
		node->virtual_bases = rest;
}

static void note_use(struct building *b, struct member_node *node)
{
	const struct cell_key *cell = &b->cell->key;
	struct member_use use = member_use_of_cell(b->types->workspace, cell, b->routine);

	vector_each(known, &node->uses)
		if (known->function == use.function && known->file == use.file &&
		    known->line == use.line && known->routine == use.routine)
			use.costs = known->costs;
	if (!use.costs) {
		use.costs = new_costs(b->types);
		vector_push(&node->uses, use);
	}
	cost_add(&use.costs[cell->event], b->cell->cost);
}

static void note_lead(struct building *b, struct type_entry *entry)
{
	struct type_lead lead = { .via = typing_lead(b->types->workspace->typing, &b->cell->key,
						     entry->root.type) };

	if (!lead.via)
		return;
	vector_each(known, &entry->leads)
		if (known->via == lead.via)
			lead.costs = known->costs;
	if (!lead.costs) {
		lead.costs = new_costs(b->types);
		vector_push(&entry->leads, lead);
	}
	cost_add(&lead.costs[b->cell->key.event], b->cell->cost);
}

static void count(struct building *b, struct member_node *node, struct spot spot,
		  struct access_shape shape)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };
	bool first_visit = node->counted_for != b->cell_number;

	if (first_visit) {
		cost_add(&node->costs[b->cell->key.event], b->cell->cost);
		line_set_merge(&node->lines, b->cell->lines);
	}
	node->counted_for = b->cell_number;
	/* The access may have been resolved with another unit's copy of the type. */
	spot.type = node->type;
	layout_members_hit(spot, shape, &hits);
	expand(b->types, node);
	vector_each(hit, &hits)
		count(b, &node->members[hit->member - node->type->members], hit->spot, shape);
	if (first_visit && !hits.count &&
	    (b->types->wanted || b->types->workspace->display.format == FORMAT_HTML))
		note_use(b, node);
}

static bool is_wanted(struct building *b, const struct type *type, const char *label)
{
	bool matches = !b->types->wanted;

	vector_each(search, &b->searches)
		matches |= type_search_matches(search, type, label);
	return matches;
}

/* NULL for a type that was not asked for. */
static struct type_entry *entry_for(struct building *b, const struct typed_access *access)
{
	struct type_report *types = b->types;
	const char *label = typing_type_label(types->workspace->typing, access);
	uint32_t subject = typing_subject_id(types->workspace->typing, access, label);
	struct type *type = access->spot.type;

	while (b->entry_of_subject.count <= subject)
		vector_push(&b->entry_of_subject, NO_ID);
	if (b->entry_of_subject.at[subject] != NO_ID)
		return &types->types.at[b->entry_of_subject.at[subject]];
	if (!is_wanted(b, type, label)) {
		type_search_offer(&b->nearest, type);
		return NULL;
	}
	b->entry_of_subject.at[subject] = types->types.count;
	return vector_push(&types->types,
			   {
				   .root = { .name = label,
					     .type_name = label,
					     .type = type,
					     .size = type->size,
					     .costs = new_costs(types) },
				   .binary = code_binary_of_type(types->workspace->code, type),
				   .subject = subject,
			   });
}

static void note_missing_file(struct building *b, enum untyped_reason reason)
{
	uint32_t binary = b->catalog->functions.at[b->cell->key.function].key.binary;
	struct missing_file *found = NULL;

	if (reason != UNTYPED_NO_DEBUG_INFO && reason != UNTYPED_NO_CODE)
		return;
	vector_each(missing, &b->types->missing)
		if (missing->binary == binary && missing->reason == reason)
			found = missing;
	found = found ?: vector_push(&b->types->missing, { binary, reason, 0 });
	found->samples += b->cell->cost.samples;
}

static struct typed_access access_of(struct workspace *workspace, const struct cell *cell)
{
	return workspace_shows(workspace, cell)
		       ? typing_with_caller(workspace->typing, &cell->key)
		       : (struct typed_access){ .reason = UNTYPED_FILTERED };
}

/* A typedef may be known to only some of the units that use its type. */
static void find_wanted_types(struct building *b)
{
	AUTO(string_vector_free) string_vector names = { 0 };

	names_parse(b->types->wanted, &names);
	vector_each(name, &names)
		vector_push(&b->searches, type_search_for(*name));
	vector_each(cell, &b->types->workspace->profile.cells) {
		if (b->catalog->events.at[cell->key.event].role == ROLE_OTHER)
			continue;
		struct typed_access access = access_of(b->types->workspace, cell);

		if (access.spot.type)
			entry_for(b, &access);
	}
	vector_each(search, &b->searches) {
		if (search->types.count || search->matches_label)
			continue;
		type_search_ask_binaries(search, b->catalog, b->types->workspace->code);
		b->types->has_unknown_name |= !search->types.count;
	}
}

static void add_cell(struct building *b)
{
	struct typed_access access = access_of(b->types->workspace, b->cell);
	struct type_entry *entry = access.spot.type ? entry_for(b, &access) : NULL;

	if (entry) {
		if (b->types->wanted && type_is_aggregate(access.spot.type))
			note_lead(b, entry);
		b->routine = typing_routine_name(b->types->workspace->typing, &access);
		count(b, &entry->root, access.spot, access.shape);
		access.spot.offset += access.alternative;
		if (access.alternative)
			count(b, &entry->root, access.spot, access.shape);
		return;
	}
	enum untyped_reason reason = access.spot.type ? UNTYPED_FILTERED : access.reason;

	cost_add(&b->types->untyped[reason][b->cell->key.event], b->cell->cost);
	note_missing_file(b, reason);
}

/* The recorder couldn't tell whether these ticks followed an access. */
static void add_doubtful_cell(struct building *b)
{
	enum blame blame = b->cell->key.blame;

	if (blame == BLAME_AMBIGUOUS || blame == BLAME_NO_CODE || blame == BLAME_IMPRECISE)
		cost_add(&b->types->untyped[access_of(b->types->workspace, b->cell).reason]
					   [b->cell->key.event],
			 b->cell->cost);
}

static int compare_uses(const void *left, const void *right, void *context)
{
	const struct type_report *types = context;
	const struct member_use *a = left, *b = right;

	return metric_compare(types->workspace, types->metric, a->costs, b->costs) ?: strcmp(a->function, b->function) ?: strcmp(a->file ?: "", b->file ?: "") ?: COMPARE(a->line, b->line) ?: strcmp(a->routine ?: "", b->routine ?: "");
}

static int compare_leads(const void *left, const void *right, void *context)
{
	const struct type_report *types = context;
	const struct type_lead *a = left, *b = right;

	return metric_compare(types->workspace, types->metric, a->costs, b->costs)
		       ?: strcmp(a->via, b->via);
}

static void finish_leads(struct type_report *types, struct type_entry *entry)
{
	struct type_lead *leads = entry->leads.at;

	if (!leads)
		return;
	qsort_r(leads, entry->leads.count, sizeof(*leads), compare_leads, types);
	entry->leads.at = arena_copy(&types->arena, leads, entry->leads.count * sizeof(*leads));
	free(leads);
}

static void finish_node(struct type_report *types, struct member_node *node)
{
	struct member_use *uses = node->uses.at;

	node->reach = line_set_reach(node->lines);
	free(TAKE(node->lines));
	if (types->wanted || node->type->weight <= LARGEST_COLD_MEMBER)
		expand(types, node);
	for (size_t i = 0; i < node->member_count; i++)
		finish_node(types, &node->members[i]);
	if (!uses)
		return;
	qsort_r(uses, node->uses.count, sizeof(*uses), compare_uses, types);
	node->uses.at = arena_copy(&types->arena, uses, node->uses.count * sizeof(*uses));
	free(uses);
}

static int compare_types(const void *left, const void *right, void *context)
{
	const struct type_report *types = context;
	const struct workspace *workspace = types->workspace;
	const struct type_entry *a = left, *b = right;
	const struct catalog_binary *binaries = workspace->profile.catalog.binaries.at;

	return metric_compare(workspace, types->metric, a->root.costs, b->root.costs) ?: strcmp(a->root.name, b->root.name)
		?: strcmp(binaries[a->binary].key.build_id, binaries[b->binary].key.build_id) ?: COMPARE(a->root.type->identity, b->root.type->identity);
}

static int compare_missing(const void *left, const void *right, void *context)
{
	const struct catalog_binary *binaries = context;
	const struct missing_file *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: strcmp(binaries[a->binary].paths.at[0], binaries[b->binary].paths.at[0]) ?: COMPARE(a->reason, b->reason);
}

static void finish(struct type_report *types)
{
	struct workspace *workspace = types->workspace;
	size_t kept = 0;

	vector_each(entry, &types->types) {
		finish_node(types, &entry->root);
		finish_leads(types, entry);
		if (entry->is_extra || workspace_reaches_limit(workspace, entry->root.costs,
							       workspace->profile.totals)) {
			types->types.at[kept++] = *entry;
			continue;
		}
		vector_each(event, &types->events)
			cost_add(&types->untyped[UNTYPED_FILTERED][*event],
				 entry->root.costs[*event]);
	}
	types->types.count = kept;
	if (kept)
		qsort_r(types->types.at, kept, sizeof(*types->types.at), compare_types, types);
	if (types->missing.count)
		qsort_r(types->missing.at, types->missing.count, sizeof(*types->missing.at),
			compare_missing, workspace->profile.catalog.binaries.at);
	for (size_t i = 0; i < MIN(types->missing.count, MOST_MISSING_FILES); i++)
		/* Counts take in every instruction, even of valgrind's own library. */
		if (!counts_are_all(workspace) ||
		    percent_of(types->missing.at[i].samples,
			       type_report_samples(types, workspace->profile.totals)) >= 0.1)
			vector_push(&types->remarks,
				    type_report_explain_missing(workspace, &types->missing.at[i]));
	types->is_imprecise = type_report_samples(types, types->untyped[UNTYPED_IMPRECISE]) &&
			      !skid_is_inconclusive(&workspace->profile);
}

static bool is_shown(const struct type_report *types, struct type_search *search)
{
	vector_each(entry, &types->types)
		if (type_search_matches(search, entry->root.type, entry->root.name))
			return true;
	return false;
}

void type_report_build(struct type_report *types, struct workspace *workspace, const char *wanted,
		       const struct typed_access *extra)
{
	struct building b = { .types = types,
			      .catalog = &workspace->profile.catalog,
			      .nearest.typed = wanted };

	types->workspace = workspace;
	types->wanted = wanted;
	types->metric = metric_for_order(workspace, true);
	types->events = workspace_typed_events(workspace);
	if (wanted)
		find_wanted_types(&b);
	vector_each(cell, &workspace->profile.cells) {
		b.cell = cell;
		b.cell_number++;
		if (b.catalog->events.at[cell->key.event].role != ROLE_OTHER)
			add_cell(&b);
		else
			add_doubtful_cell(&b);
	}
	struct type_entry *entry = extra ? entry_for(&b, extra) : NULL;

	if (entry) {
		entry->is_extra = true;
		b.cell = &(struct cell){ 0 };
		b.routine = NULL;
		count(&b, &entry->root, extra->spot, extra->shape);
	}
	finish(types);
	types->suggestion = b.nearest.name;
	vector_each(search, &b.searches) {
		if (!is_shown(types, search))
			vector_push(&types->unsampled, must_strdup(search->typed));
		type_search_free(search);
	}
	vector_free(&b.searches);
	vector_free(&b.entry_of_subject);
}

void type_report_free(struct type_report *types)
{
	string_vector_free(&types->remarks);
	string_vector_free(&types->unsampled);
	vector_free(&types->events);
	vector_free(&types->types);
	vector_free(&types->missing);
	arena_free(&types->arena);
	free(types->suggestion);
	*types = (struct type_report){ 0 };
}

uint64_t type_report_samples(const struct type_report *types, const struct cost *costs)
{
	return profile_samples(&types->workspace->profile, costs);
}
