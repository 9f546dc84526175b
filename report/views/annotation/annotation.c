#include "report/views/annotation/annotation.h"

#include "common/base/nearest_name.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "report/profile/names.h"
#include "report/views/annotation/cold_stretches.h"
#include "report/workspace/function_search.h"

const char *const percent_type_names[] = { "local-period", "global-period", "local-hits",
					   "global-hits", NULL };

static struct cost *new_costs(struct arena *arena, const struct workspace *workspace)
{
	return arena_alloc(arena, workspace_event_count(workspace) * sizeof(struct cost));
}

static int compare_functions(const void *left, const void *right, void *context)
{
	struct annotator *annotator = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct cost *first = key_table_get(&annotator->functions, a)->costs;

	return metric_compare(annotator->workspace, metric_for_order(annotator->workspace, false),
			      first, key_table_get(&annotator->functions, b)->costs)
		       ?: catalog_compare_functions(&annotator->workspace->profile.catalog, a, b);
}

static bool may_have_code(struct annotator *annotator, const struct catalog_function *function)
{
	struct workspace *workspace = annotator->workspace;
	uint32_t binary = function->key.binary;
	enum binary_kind kind = workspace->profile.catalog.binaries.at[binary].kind;

	if (!binary_is_kernel(kind) && kind != BINARY_ANONYMOUS)
		return function->key.start && (kind == BINARY_FILE || kind == BINARY_VDSO);
	if (kind == BINARY_KERNEL && !code_has_file(workspace->code, binary))
		annotator->unread_kernel = binary;
	return *function->key.name && code_has_file(workspace->code, binary);
}

/* An inlined function is shown as part of the functions that it was sampled in. */
static bool is_called(struct annotator *annotator, const struct function_search *search,
		      struct paths *paths, const struct sampled_function *sampled)
{
	if (search->is_sampled)
		return function_search_matches(search, sampled->key);
	vector_each(id, &sampled->cells)
		if (function_search_covers(search, paths,
					   &annotator->workspace->profile.cells.at[*id].key))
			return true;
	return false;
}

static void choose_by_name(struct annotator *annotator, const char *name)
{
	struct workspace *workspace = annotator->workspace;
	struct catalog *catalog = &workspace->profile.catalog;
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);
	AUTO(function_search_free) struct function_search search = { 0 };
	struct nearest_name nearest = { .typed = name };
	bool is_found = false;

	function_search_init(&search, catalog, name);
	if (!search.is_sampled)
		function_search_ask_binaries(&search, workspace->code);
	vector_each(sampled, &annotator->functions) {
		if (is_called(annotator, &search, &paths, sampled)) {
			number_set_add(&annotator->chosen, sampled->key);
			is_found = true;
		} else {
			nearest_name_offer(&nearest, catalog_function_name(catalog, sampled->key));
		}
	}
	if (!is_found)
		note_no_match(workspace, "function", name, nearest.name);
	free(nearest.name);
}

void annotator_choose(struct annotator *annotator, const char *wanted)
{
	struct workspace *workspace = annotator->workspace;
	AUTO(string_vector_free) string_vector names = { 0 };

	names_parse(wanted ?: "", &names);
	vector_each(name, &names)
		choose_by_name(annotator, *name);
	vector_each(sampled, &annotator->functions)
		if (!wanted &&
		    workspace_reaches_limit(workspace, sampled->costs, workspace->profile.totals) &&
		    may_have_code(annotator,
				  &workspace->profile.catalog.functions.at[sampled->key]))
			vector_push(&annotator->chosen, sampled->key);
	if (annotator->chosen.count)
		qsort_r(annotator->chosen.at, annotator->chosen.count, sizeof(uint32_t),
			compare_functions, annotator);
}

void annotator_init(struct annotator *annotator, struct workspace *workspace)
{
	annotator->workspace = workspace;
	annotator->unread_kernel = NO_ID;

	vector_each(cell, &workspace->profile.cells) {
		if (!workspace_shows(workspace, cell))
			continue;
		struct sampled_function *function =
			key_table_get(&annotator->functions, cell->key.function);

		function->costs = function->costs ?: new_costs(&annotator->arena, workspace);
		cost_add(&function->costs[cell->key.event], cell->cost);
		vector_push(&function->cells, cell - workspace->profile.cells.at);
	}
}

void annotator_free(struct annotator *annotator)
{
	vector_each(function, &annotator->functions)
		vector_free(&function->cells);
	key_table_free(&annotator->functions);
	vector_free(&annotator->chosen);
	arena_free(&annotator->arena);
}

static const char *keep_printable(struct annotation *annotation, const char *text)
{
	AUTO_FREE char *printable = text ? text_printable(text) : NULL;

	return printable ? arena_strdup(&annotation->arena, printable) : NULL;
}

static void add_instruction(const struct annotator *annotator, struct annotation *annotation,
			    uint32_t binary, const struct listing *listing,
			    const struct listed_instruction *listed)
{
	struct workspace *workspace = annotator->workspace;
	bool jumps = listed->target && !(listed->flags & LISTED_CALL);
	struct source_line where = code_line_at(workspace->code, binary, listed->address);
	struct typed_access access = { 0 };

	if (listed->flags & LISTED_ACCESS && !annotator->skips_types)
		access = typing_of_instruction(workspace->typing, binary, listed->address,
					       ACCESS_LOAD);
	vector_push(
		&annotation->instructions,
		{
			.address = listed->address,
			.target = listed->target,
			.jumps_to = jumps ? listing_find(listing, listed->target) : NO_ID,
			.is_jump_target = listed->flags & LISTED_LABEL,
			.accesses_memory = listed->flags & LISTED_ACCESS,
			.is_call = listed->flags & LISTED_CALL,
			.is_undecoded = listed->flags & LISTED_UNDECODED,
			.text = keep_printable(annotation, listed->intel_text ?: listed->text),
			.file = where.file
					? catalog_printable(&workspace->profile.catalog, where.file)
					: NULL,
			.line = where.line,
			.source = keep_printable(annotation, code_source_at(workspace->code, binary,
									    listed->address)),
			.type = access.spot.type ? typing_type_label(workspace->typing, &access)
						 : NULL,
			.member = access.spot.type ? typing_member_label(workspace->typing, &access)
						   : NULL,
			.access = access,
			.costs = new_costs(&annotation->arena, workspace),
		});
}

/* The instruction that a cell is charged to, or NO_ID. */
static uint32_t charged_to(const struct listing *listing, const struct cell_key *cell)
{
	uint32_t sampled = listing_find(listing, cell->address);

	if (blame_names_instruction(cell->blame))
		return listing_find(listing, cell_blamed_address(cell));
	/* The return is in another function, so its call stands in for it. */
	if (cell->blame == BLAME_RETURN)
		return sampled == NO_ID ? NO_ID : sampled - 1;
	if (cell->blame != BLAME_NO_CODE)
		return cell->blame == BLAME_IMPRECISE ? sampled : NO_ID;
	/* The undecoded bytes that it lies in, or just after. */
	size_t next =
		vector_partition_point(item, &listing->instructions, item->address < cell->address);

	return next && listing->instructions.at[next - 1].flags & LISTED_UNDECODED ? next - 1
										   : sampled;
}

static void mark_candidates(const struct workspace *workspace, struct annotation *annotation,
			    const struct listing *listing, const struct cell *cell)
{
	for (size_t i = vector_partition_point(item, &listing->candidates,
					       item->sampled < cell->key.address);
	     i < listing->candidates.count &&
	     listing->candidates.at[i].sampled == cell->key.address;
	     i++) {
		uint32_t index = listing_find(listing, listing->candidates.at[i].address);

		if (index == NO_ID)
			continue;
		struct annotated_instruction *at = &annotation->instructions.at[index];

		at->candidate_for = at->candidate_for ?: new_costs(&annotation->arena, workspace);
		cost_add(&at->candidate_for[cell->key.event], cell->cost);
	}
}

static void charge(struct annotator *annotator, struct annotation *annotation,
		   const struct listing *listing, const struct sampled_function *sampled)
{
	vector_each(id, &sampled->cells) {
		const struct cell *cell = &annotator->workspace->profile.cells.at[*id];
		uint32_t index = charged_to(listing, &cell->key);

		cost_add(&(index == NO_ID
				   ? annotation->unattributed
				   : annotation->instructions.at[index].costs)[cell->key.event],
			 cell->cost);
		if (cell->key.blame == BLAME_AMBIGUOUS)
			mark_candidates(annotator->workspace, annotation, listing, cell);
	}
	for (uint32_t i = 0; i < annotation->instructions.count; i++) {
		size_t event = 0;

		while (event < workspace_event_count(annotator->workspace) &&
		       !annotation->instructions.at[i].costs[event].samples)
			event++;
		if (event < workspace_event_count(annotator->workspace))
			vector_push(&annotation->by_heat, i);
	}
}

static void explain_accesses(struct workspace *workspace, struct annotation *annotation,
			     uint32_t binary)
{
	vector_each(at, &annotation->instructions)
		if (at->accesses_memory)
			code_explain_access(workspace->code, binary, at->address, &at->explanation);
}

const char *annotation_why_no_intel_syntax(const struct workspace *workspace)
{
	vector_each(recording, &workspace->profile.recordings)
		if (workspace->profile.packs.count &&
		    arch_named(property_find(&recording->properties, "arch"))
			    ->disassembly.syntaxes[SYNTAX_INTEL])
			return "this pack has no Intel syntax\npack the recording again, with its binaries";
	return "only x86-64 has Intel syntax, so this code is in its usual one";
}

struct annotation *annotation_build(struct annotator *annotator, uint32_t id)
{
	struct workspace *workspace = annotator->workspace;
	const struct catalog_function *function = &workspace->profile.catalog.functions.at[id];
	const struct sampled_function *sampled = key_table_get(&annotator->functions, id);
	uint32_t binary = function->key.binary;
	AUTO(listing_free)
	struct listing listing = { .needs_intel_text = workspace->display.intel_syntax };
	struct annotation *annotation = NEW(struct annotation);

	annotation->function = id;
	annotation->costs = new_costs(&annotation->arena, workspace);
	annotation->unattributed = new_costs(&annotation->arena, workspace);
	if (sampled->costs)
		memcpy(annotation->costs, sampled->costs,
		       workspace_event_count(workspace) * sizeof(struct cost));
	if (function->key.start || *function->key.name)
		code_list_function(workspace->code, binary, function->key.start, &listing);
	vector_each(listed, &listing.instructions)
		add_instruction(annotator, annotation, binary, &listing, listed);
	annotation->lacks_intel_syntax = listing.needs_intel_text && listing.instructions.count &&
					 !listing.instructions.at->intel_text;
	if (annotation->lacks_intel_syntax)
		note_add(workspace, NOTE_HINT, "%s", annotation_why_no_intel_syntax(workspace));
	charge(annotator, annotation, &listing, sampled);
	annotation_rank(annotation, workspace);
	cold_stretches_mark(annotation, workspace);
	if (annotator->explains)
		explain_accesses(workspace, annotation, binary);
	return annotation;
}

void annotation_destroy(struct annotation *annotation)
{
	if (!annotation)
		return;
	vector_each(at, &annotation->instructions)
		string_vector_free(&at->explanation);
	vector_free(&annotation->instructions);
	vector_free(&annotation->by_heat);
	arena_free(&annotation->arena);
	free(annotation);
}

struct shares annotation_shares(const struct annotation *annotation,
				const struct workspace *workspace, const struct cost *costs)
{
	enum percent_type type = workspace->display.percent_type;

	return (struct shares){ costs,
				type & PERCENT_IS_GLOBAL ? workspace->profile.totals
							 : annotation->costs,
				type & PERCENT_IS_BY_HITS };
}

struct ranking {
	const struct annotation *annotation;
	const struct workspace *workspace;
};

static long double heat_of(const struct ranking *ranking, uint32_t index, size_t event)
{
	struct shares shares = annotation_shares(ranking->annotation, ranking->workspace,
						 ranking->annotation->instructions.at[index].costs);

	return figures->value(&shares, event);
}

static int compare_heat(const void *left, const void *right, void *context)
{
	const struct ranking *ranking = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	size_t first = ranking->workspace->display.sort_event;
	int order = COMPARE(heat_of(ranking, b, first), heat_of(ranking, a, first));

	if (ranking->workspace->display.order)
		order = metric_compare(ranking->workspace,
				       metric_for_order(ranking->workspace, false),
				       ranking->annotation->instructions.at[a].costs,
				       ranking->annotation->instructions.at[b].costs);
	for (size_t event = 0; !order && event < workspace_event_count(ranking->workspace); event++)
		order = COMPARE(heat_of(ranking, b, event), heat_of(ranking, a, event));
	return order ?: COMPARE(a, b);
}

void annotation_rank(struct annotation *annotation, const struct workspace *workspace)
{
	if (annotation->by_heat.count)
		qsort_r(annotation->by_heat.at, annotation->by_heat.count, sizeof(uint32_t),
			compare_heat, &(struct ranking){ annotation, workspace });
}
