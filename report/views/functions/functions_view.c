/* What the page knows of each function: its cost, what is inlined in it, and its code. */
#include "common/base/radix_sort.h"
#include "report/output/cutoff.h"
#include "report/output/sums.h"
#include "report/profile/names.h"
#include "report/views/functions/page_code.h"
#include "report/views/view.h"

EMBED(functions_style, EMBEDDED_FILE("report/views/functions/listing.css"));
EMBED(functions_script, EMBEDDED_FILE("report/views/functions/listing.js")
				EMBEDDED_FILE("report/views/functions/functions.js"));

#define LEAST_WITH_CODE 0.05 /* percent */

enum {
	MOST_WITH_CODE = 150
};

/*
 * A sampled function; or the part of it that is the code of an inlined one; or the part of either
 * that accessed one member.
 */
struct part {
	struct part_key {
		uint32_t function;
		uint32_t inlined;   /* or NO_ID */
		const char *member; /* or NULL */
	} key;
	struct cost *costs;
	uint32_t counted_for; /* the last cell that it counted, plus one */
	double percent;	      /* the greatest, of any metric */
};

struct functions {
	struct annotator annotator;
	KEY_TABLE(struct part) parts; /* in the end, the greatest first */
};

static void add_to_part(struct functions *all, struct part_key key, uint32_t id)
{
	struct workspace *workspace = all->annotator.workspace;
	struct part *part = key_table_get(&all->parts, key);
	const struct cell *cell = &workspace->profile.cells.at[id];

	part->costs =
		part->costs
			?: arena_alloc(&all->annotator.arena,
				       workspace_event_count(workspace) * sizeof(struct cost));
	if (part->counted_for != id + 1)
		cost_add(&part->costs[cell->key.event], cell->cost);
	part->counted_for = id + 1;
}

static void add_cell(struct functions *all, struct paths *paths, uint32_t id)
{
	struct workspace *workspace = all->annotator.workspace;
	const struct cell_key *cell = &workspace->profile.cells.at[id].key;
	struct code_span span = paths_expand(paths, cell_blamed_location(cell));
	const char *member = sampled_member(workspace, cell);

	for (uint32_t i = 0; i < span.count; i++) {
		uint32_t inlined = i ? paths_frame_in(paths, span, i).function : NO_ID;

		add_to_part(all, (struct part_key){ cell->function, inlined, NULL }, id);
		if (member)
			add_to_part(all, (struct part_key){ cell->function, inlined, member }, id);
	}
}

/* A part comes after the one that it is in. */
static int compare_parts(const void *left, const void *right, void *catalog)
{
	const struct part *a = left, *b = right;
	int order = COMPARE(b->percent, a->percent)
			    ?: catalog_compare_functions(catalog, a->key.function, b->key.function);

	if (!order && (a->key.inlined == NO_ID || b->key.inlined == NO_ID))
		order = COMPARE(b->key.inlined, a->key.inlined);
	else if (!order)
		order = catalog_compare_functions(catalog, a->key.inlined, b->key.inlined);
	return order ?: strcmp(a->key.member ?: "", b->key.member ?: "");
}

static struct error *build(void *model, struct view_set *set)
{
	struct workspace *workspace = set->workspace;
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);
	struct functions *all = model;

	annotator_init(&all->annotator, workspace);
	all->annotator.skips_types = true;
	all->annotator.shows_cold = set->request->shows_cold;
	vector_each(sampled, &all->annotator.functions)
		vector_each(id, &sampled->cells)
			add_cell(all, &paths, *id);
	vector_each(part, &all->parts)
		part->percent = metric_greatest_percent(workspace, part->costs);
	if (all->parts.count)
		qsort_r(all->parts.at, all->parts.count, sizeof(*all->parts.at), compare_parts,
			&workspace->profile.catalog);
	return NULL;
}

static void destroy(void *model)
{
	struct functions *all = model;

	annotator_free(&all->annotator);
	key_table_free(&all->parts);
}

static const char *name_of(struct catalog *catalog, const struct part *part)
{
	return part->key.member
		       ?: catalog_function_name(catalog, part->key.inlined == NO_ID
								 ? part->key.function
								 : part->key.inlined);
}

static double least_percent(const struct functions *all)
{
	struct workspace *workspace = all->annotator.workspace;
	struct cutoff cutoff = { 0 };

	vector_each(part, &all->parts)
		cutoff_add(&cutoff, part->percent,
			   40 + strlen(name_of(&workspace->profile.catalog, part)) +
				   sums_size(workspace));
	return cutoff_least(&cutoff, ROOM_FOR_FUNCTIONS);
}

/* To the entries of `list`, which are those of the first parts. */
static void put_code(json_object *list, struct functions *all)
{
	size_t count = json_object_array_length(list), room = ROOM_FOR_CODE, claims = 0;
	AUTO_FREE struct keyed_index *order = must_calloc(2 * count, sizeof(*order));

	for (size_t i = 0; i < count; i++) {
		const struct part *part = &all->parts.at[i];
		double percent = page_code_claim(all->annotator.workspace, part->costs);

		if (percent >= LEAST_WITH_CODE && !part->key.member && part->key.inlined == NO_ID)
			order[claims++] =
				(struct keyed_index){ ~(uint64_t)(percent / LEAST_WITH_CODE), i };
	}
	radix_sort(order, order + count, claims);
	for (size_t i = 0; i < MIN(claims, MOST_WITH_CODE); i++) {
		json_object *code =
			page_code(&all->annotator, all->parts.at[order[i].index].key.function);
		size_t size = 0;

		if (code)
			json_object_to_json_string_length(code, JSON_C_TO_STRING_PLAIN, &size);
		if (size > room) {
			json_object_put(code);
			continue;
		}
		json_put(json_object_array_get_idx(list, order[i].index), "code", code);
		room -= size;
	}
}

static void describe_function(json_object *entry, struct catalog *catalog, uint32_t function)
{
	const char *name = catalog_function_name(catalog, function);
	size_t stem = function_stem_length(name);

	json_put_text(entry, "dso",
		      catalog_binary_name(catalog, catalog->functions.at[function].key.binary));
	/* A comparison knows it by that much of its name. */
	if (name[stem])
		json_put(entry, "stem", json_object_new_string_len(name, (int)stem));
}

static void to_page(void *model, json_object *object)
{
	struct functions *all = model;
	struct workspace *workspace = all->annotator.workspace;
	json_object *list = json_put(object, "parts", json_object_new_array());
	KEY_SET(struct part_key) listed = { 0 };
	double least = least_percent(all);

	json_put_cutoff(object, least);
	vector_each(part, &all->parts) {
		struct part_key key = part->key;

		if (part->percent < least)
			break;
		json_object *entry = json_append_object(list);

		key_table_get(&listed, key);
		json_put_text(entry, "name", name_of(&workspace->profile.catalog, part));
		json_put_sums(entry, "sums", workspace, part->costs);
		if (key.member) {
			json_put_number(
				entry, "touched_by",
				key_table_intern(&listed, { key.function, key.inlined, NULL }));
		} else if (key.inlined != NO_ID) {
			json_put_number(entry, "inlined_in",
					key_table_intern(&listed, { key.function, NO_ID, NULL }));
		} else {
			describe_function(entry, &workspace->profile.catalog, key.function);
		}
	}
	key_table_free(&listed);
	put_code(list, all);
}

const struct view functions_view = {
	.name = "functions",
	.details = TYPING_DETAILS,
	.model_size = sizeof(struct functions),
	.build = build,
	.destroy = destroy,
	.to_page = to_page,
	.page_style = functions_style,
	.page_script = functions_script,
};
