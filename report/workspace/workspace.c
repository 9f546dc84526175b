#include "report/workspace/workspace.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/binary/kernel/vmlinux.h"
#include "report/binaries/late_names.h"
#include "report/profile/callgrind/load_callgrind.h"
#include "report/workspace/counts.h"
#include "report/workspace/filter_terms.h"
#include "report/workspace/metrics.h"

/* A share of the run means nothing until its first and last samples are known. */
static struct error *anchor_times(const char *path, struct time_ranges *times)
{
	AUTO(profile_free) struct profile survey = { 0 };
	struct stat status;

	if (!strcmp(path, "-") || (!stat(path, &status) && S_ISFIFO(status.st_mode)))
		return error_new(
			"--time with percentages reads the recording twice, which a pipe doesn't allow\n"
			"save it to a file first");
	TRY(profile_load(&survey, path, &(struct tally_request){ .reads_times = true },
			 (struct load_observer){ 0 }));
	time_ranges_anchor(times, survey.recordings.at->first_time,
			   survey.recordings.at->last_time);
	return NULL;
}

static struct error *load_input(struct workspace *workspace, const char *path,
				struct load_observer observer)
{
	struct tally_request request = workspace->load->tally;
	struct loaded_input *input = vector_push(&workspace->inputs, { path, request.times, -1 });

	input->times.ranges.at = must_copy(request.times.ranges.at,
					   request.times.ranges.count * sizeof(struct time_range));
	if (request.times.relative)
		TRY(anchor_times(path, &input->times));
	request.times = input->times;
	observer.copy = workspace->load->reads_again ? &input->copy : NULL;
	return profile_load(&workspace->profile, path, &request, observer);
}

struct error *workspace_init(struct workspace *workspace, const struct load_settings *load,
			     const struct display_settings *display)
{
	workspace->load = load;
	workspace->display = *display;
	workspace->display.filter = (struct filter){ 0 };
	filter_copy(&workspace->display.filter, &display->filter);
	workspace->filter = &workspace->display.filter;
	if (load->debuginfod)
		TRY(debuginfod_create(&workspace->servers));
	workspace->code =
		code_index_create(&workspace->profile,
				  (struct binary_search){ load->tally.symfs, workspace->servers,
							  load->tally.vmlinux },
				  &load->sources, load->lender);
	workspace->typing = typing_create(&workspace->profile, workspace->code);
	return NULL;
}

struct error *workspace_check_events(const struct workspace *workspace)
{
	TRY(counts_check_options(workspace));
	if (workspace->display.order && metric_count(workspace) == workspace_event_count(workspace))
		return error_new("--order: the recording has no memory events\n"
				 "record with -e '{mem-loads,mem-stores}'");
	if (!workspace->display.sort_event ||
	    workspace->display.sort_event < workspace_event_count(workspace))
		return NULL;
	return error_new(
		"--group-sort-idx: there is no event %zu; the recording has %zu, counted from 0",
		workspace->display.sort_event, workspace_event_count(workspace));
}

struct error *workspace_check_vmlinux(const struct workspace *workspace)
{
	AUTO(elf_file_destroy_at) struct elf_file *file = NULL;
	const char *other = NULL;

	if (!workspace->load->tally.vmlinux || workspace->load->is_compared)
		return NULL;
	TRY(vmlinux_open(workspace->load->tally.vmlinux, &file));
	vector_each(binary, &workspace->profile.catalog.binaries) {
		if (binary->kind != BINARY_KERNEL)
			continue;
		if (elf_file_has_identity(file, binary->key.build_id))
			return NULL;
		other = !other || strcmp(binary->key.build_id, other) > 0 ? binary->key.build_id
									  : other;
	}
	return other ? vmlinux_mismatch(file, other, "the recorded") : NULL;
}

static void drop_hidden_cells(struct workspace *workspace)
{
	struct profile *profile = &workspace->profile;
	cell_table all = profile->cells;

	profile->cells = (cell_table){ 0 };
	profile->cut_stacks = 0;
	memset(profile->totals, 0, sizeof(profile->totals));
	vector_each(cell, &all) {
		if (!workspace_shows(workspace, cell))
			continue;
		profile_add_to_totals(profile, cell);
		cells_merge(&profile->cells, cell);
	}
	cells_free(&all);
}

struct error *workspace_load(struct workspace *workspace, struct load_observer observer)
{
	const struct load_settings *load = workspace->load;

	vector_each(path, &load->inputs)
		if (load->inputs.count == 1 || !callgrind_left_empty(*path))
			TRY(load_input(workspace, *path, observer));
	counts_find_deepest(workspace);
	TRY(workspace_check_events(workspace));
	TRY(workspace_check_vmlinux(workspace));
	progress_say(load->tally.progress, 0, 0, "Reading debug info");
	late_names_apply(&workspace->profile, workspace->code);
	/* Whoever saw each batch has filtered it by now. */
	if (!observer.see_batch)
		filter_terms_resolve(workspace);
	if (workspace->display.totals_are_filtered)
		drop_hidden_cells(workspace);
	if (!load->needs_all_types && !load->may_need_types && load->tally.details & DETAIL_DATA)
		code_expect_only_sampled_types(workspace->code);
	if (load->needs_lines)
		code_expect_lines(workspace->code);
	progress_say(load->tally.progress, 0, 0, "Working");
	return NULL;
}

bool workspace_has_stacks(const struct workspace *workspace)
{
	vector_each(event, &workspace->profile.catalog.events)
		if (event->flags & EVENT_HAS_STACKS)
			return true;
	return false;
}

static bool is_all_by_perf(const struct profile *profile)
{
	vector_each(recording, &profile->recordings)
		if (text_starts_with(recording_property(recording, "recorder"), "prec "))
			return false;
	return true;
}

/* prec explains its own cuts as it records. */
void workspace_note_missing_stacks(struct workspace *workspace)
{
	const struct profile *profile = &workspace->profile;

	if (!workspace_has_stacks(workspace))
		note_add(workspace, NOTE_HINT,
			 "the recording has no call stacks\nrecord with prec -g");
	else if (profile->cut_stacks > profile_overall(profile).samples / 20 &&
		 is_all_by_perf(profile))
		note_add(
			workspace, NOTE_HINT,
			"perf's stacks are cut where code keeps no frame pointer, or outgrows what is copied\n"
			"prec -g needs no frame pointers");
}

u32_vector workspace_typed_events(const struct workspace *workspace)
{
	u32_vector events = { 0 };

	for (uint32_t event = 0; event < workspace_event_count(workspace); event++)
		if (workspace->profile.catalog.events.at[event].role != ROLE_OTHER)
			vector_push(&events, event);
	return events;
}

const char *workspace_binary_path(struct workspace *workspace, uint32_t binary)
{
	struct catalog *catalog = &workspace->profile.catalog;

	return catalog_printable(catalog, catalog->binaries.at[binary].paths.at[0]);
}

struct paths workspace_paths(struct workspace *workspace, bool with_lines)
{
	return (struct paths){ .catalog = &workspace->profile.catalog,
			       .code = workspace->code,
			       .with_lines = with_lines,
			       .with_inlines = !workspace->display.no_inline };
}

void workspace_free(struct workspace *workspace)
{
	notes_forget(workspace);
	vector_each(input, &workspace->inputs) {
		vector_free(&input->times.ranges);
		close_fd(&input->copy);
	}
	vector_free(&workspace->inputs);
	vector_free(&workspace->deepest_counts);
	key_table_free(&workspace->told);
	key_table_free(&workspace->lines);
	filter_free(&workspace->display.filter);
	key_table_free(&workspace->placed_symbols);
	typing_destroy(workspace->typing);
	code_index_destroy(workspace->code);
	debuginfod_destroy(workspace->servers);
	profile_free(&workspace->profile);
}

bool workspace_reaches(const struct workspace *workspace, const struct cost *costs,
		       const struct cost *wholes, double percent)
{
	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		if (costs[event].samples &&
		    percent_of(costs[event].period, wholes[event].period) >= percent)
			return true;
	return false;
}

bool workspace_drops_threads(const struct workspace *workspace)
{
	return workspace->load->tally.cpus.count ||
	       (workspace->display.totals_are_filtered && filter_details(workspace->filter));
}

bool workspace_counts(struct workspace *workspace, struct paths *paths, const struct cell *cell)
{
	if (workspace_shows(workspace, cell))
		return true;
	if (!workspace->display.counts_callers)
		return false;
	const u32_vector *path = paths_of_cell(paths, &cell->key);

	vector_each(id, path) {
		uint32_t function = paths_frame(paths, *id).function;

		if (function != CUT_FUNCTION &&
		    filter_keeps(workspace->filter, &workspace->profile.catalog, &cell->key,
				 function))
			return true;
	}
	return false;
}
