/* The table of CPUs, processes, functions and the like, which is the default view. */
#include "report/views/table/table_printers.h"
#include "report/workspace/jit_advice.h"
#include "report/workspace/kernel_advice.h"
#include "report/workspace/miss_notes.h"

EMBED(table_script, EMBEDDED_FILE("report/views/table/table.js"));

static struct error *build(void *model, struct view_set *set)
{
	hist_build(model, set->workspace, set->request->table);
	return NULL;
}

static void destroy(void *model)
{
	hist_free(model);
}

static void note_unread_binaries(struct workspace *workspace)
{
	const struct catalog *catalog = &workspace->profile.catalog;
	AUTO_FREE uint64_t *samples = must_calloc(catalog->binaries.count, sizeof(*samples));
	uint32_t busiest = 0;
	size_t count = 0;

	vector_each(cell, &workspace->profile.cells) {
		const struct catalog_function *function =
			catalog->functions.count ? &catalog->functions.at[cell->key.function]
						 : NULL;

		if (function && function->key.unread &&
		    catalog->binaries.at[function->key.binary].kind == BINARY_FILE)
			samples[function->key.binary] += cell->cost.samples;
	}
	for (uint32_t id = 0; id < catalog->binaries.count; id++) {
		if (!samples[id] || code_is_available(workspace->code, id))
			continue;
		busiest = !count++ || samples[id] > samples[busiest] ? id : busiest;
	}
	if (count)
		note_add(
			workspace, NOTE_HINT,
			"some functions have no name, as %s%s gone or changed\nput the recorded files back, or use --symfs",
			workspace_binary_path(workspace, busiest),
			count > 1 ? " and others are" : " is");
}

static int compare_paths(const void *left, const void *right, void *workspace)
{
	return strcmp(workspace_binary_path(workspace, *(const uint32_t *)left),
		      workspace_binary_path(workspace, *(const uint32_t *)right));
}

/* For each binary with a twentieth of the samples. The kernel seldom has lines. */
static void note_missing_debug_info(struct workspace *workspace, bool needs_types)
{
	const struct catalog *catalog = &workspace->profile.catalog;
	AUTO_FREE uint64_t *samples = must_calloc(catalog->binaries.count, sizeof(*samples));
	AUTO_VECTOR u32_vector lacking = { 0 };
	uint64_t all = 0;

	vector_each(cell, &workspace->profile.cells) {
		all += cell->cost.samples;
		if (catalog->functions.count)
			samples[catalog->functions.at[cell->key.function].key.binary] +=
				cell->cost.samples;
	}
	for (uint32_t id = 0; id < catalog->binaries.count; id++)
		if (samples[id] > all / 20 && catalog->binaries.at[id].kind == BINARY_FILE &&
		    !(needs_types ? code_has_debug_info : code_has_lines)(workspace->code, id))
			vector_push(&lacking, id);
	/* Ids depend on the order in which batches were read. */
	if (lacking.count)
		qsort_r(lacking.at, lacking.count, sizeof(*lacking.at), compare_paths, workspace);
	vector_each(id, &lacking)
		note_add(workspace, NOTE_HINT, "%s %s", workspace_binary_path(workspace, *id),
			 code_is_available(workspace->code, *id)
				 ? "has no usable debug info, so no lines or types\n"
				   "build it with -g, or install its debug package"
				 : "is gone or changed, so it has no lines or types\n"
				   "put the recorded file back, or use --symfs");
}

static void add_notes(void *model, struct workspace *workspace)
{
	const struct hist *hist = model;

	miss_notes_add(workspace, hist->type_level);
	note_unread_binaries(workspace);
	jit_advice_note_nameless(workspace);
	if (hist->type_level || sort_keys_need_lines(hist->request.keys))
		note_missing_debug_info(workspace, hist->type_level);
	kernel_advice_note_other(workspace);
	if (hist->request.inclusive || hist->request.trees)
		workspace_note_missing_stacks(workspace);
	if (!hist->rows.at->child_count && hist->rows.count > 1)
		note_add(workspace, NOTE_HINT, "no row reaches --percent-limit");
}

const struct view table_view = {
	.name = "table",
	.traits = VIEW_HAS_KEYS | VIEW_COMPARES | VIEW_RUNS_LIVE | VIEW_HAS_TOTALS,
	.model_size = sizeof(struct hist),
	.build = build,
	.destroy = destroy,
	.add_notes = add_notes,
	.to_text = table_to_text,
	.to_json = table_to_json,
	.to_sheet = table_to_sheet,
	.to_page = table_to_page,
	.page_script = table_script,
};
