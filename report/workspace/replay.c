#include "report/workspace/replay.h"

#include "report/binaries/late_names.h"
#include "report/workspace/counts.h"

struct known_site {
	struct cell_key key;
	struct location_key named; /* as late names have it */
	bool is_shown;
};

struct replaying {
	struct workspace *workspace;
	struct replay replay;
	KEY_TABLE(struct known_site) sites;
	/* What the catalog had. A batch adds its late names again, and a changed file new events.
	 */
	size_t late_names;
	size_t events;
};

static uint32_t site_of(struct replaying *r, struct cell_key key)
{
	struct workspace *workspace = r->workspace;
	struct catalog *catalog = &workspace->profile.catalog;
	bool added;
	struct known_site *site = key_table_add(&r->sites, &added, key);

	if (added) {
		catalog->late_names.count = r->late_names;
		key.function =
			late_names_find(catalog, workspace->code, key.function, &key.address);
		site->named = (struct location_key){ key.address, key.function };
		site->is_shown = filter_keeps(workspace->filter, catalog, &key, key.function);
	}
	return site - r->sites.at;
}

static void take_sample(void *context, struct site_group *group, struct cell *cell)
{
	struct replaying *r = context;

	if (cell->key.event >= r->events)
		return;
	if (!group->note)
		group->note = 1 + site_of(r, group->key);
	const struct known_site *site = &r->sites.at[group->note - 1];

	cell->key.function = site->named.function;
	cell->key.address = site->named.address;
	if (site->is_shown || !r->workspace->display.totals_are_filtered)
		r->replay.see_sample(
			r->replay.context,
			(struct replayed_sample){ cell, group->note - 1, site->is_shown });
}

static void end_batch(void *context, const struct batch *batch __attribute__((unused)),
		      const struct batch_ids *ids __attribute__((unused)),
		      const struct tally_request *request __attribute__((unused)))
{
	struct replaying *r = context;

	r->replay.end_batch(r->replay.context);
}

static bool may_have_addresses(const struct workspace *workspace)
{
	if (!(workspace->load->tally.details & DETAIL_DATA))
		return !counts_are_all(workspace);
	vector_each(cell, &workspace->profile.cells)
		if (cell->key.data_address)
			return true;
	return false;
}

static struct error *replay_input(struct replaying *r, uint32_t index)
{
	struct workspace *workspace = r->workspace;
	struct catalog *catalog = &workspace->profile.catalog;
	struct loaded_input *input = &workspace->inputs.at[index];
	const struct recording *first = &workspace->profile.recordings.at[index];
	struct sample_sink sink = { catalog, index, r, take_sample };
	struct tally_request request = workspace->load->tally;
	AUTO(profile_free) struct profile again = { 0 };

	request.details = TYPING_DETAILS | DETAIL_ADDRESS | DETAIL_MOMENT | DETAIL_TASK |
			  DETAIL_CPU | DETAIL_DATA_SOURCE;
	request.times = input->times;
	request.reads_times = false;
	request.sink = &sink;
	struct error *error = profile_load(
		&again, input->path, &request,
		(struct load_observer){ r, .see_batch = r->replay.end_batch ? end_batch : NULL,
					.copy = &input->copy });

	catalog->late_names.count = r->late_names;
	catalog->events.count = r->events;
	/* A file that is still being written may have grown. */
	if (!error && (again.recordings.at->samples < first->samples ||
		       recording_start(again.recordings.at) != recording_start(first)))
		return error_new("%s changed while it was read", first->name);
	return error;
}

struct error *workspace_replay(struct workspace *workspace, struct replay replay)
{
	const struct catalog *catalog = &workspace->profile.catalog;
	struct replaying r = { workspace, replay, .late_names = catalog->late_names.count,
			       .events = catalog->events.count };
	size_t count = may_have_addresses(workspace) ? workspace->inputs.count : 0;
	struct error *error = NULL;

	for (size_t i = 0; !error && i < count; i++)
		error = replay_input(&r, i);
	key_table_free(&r.sites);
	progress_say(workspace->load->tally.progress, 0, 0, "Working");
	return error;
}

struct error *workspace_replay_for_times(struct workspace *workspace)
{
	for (size_t i = 0; !workspace->load->tally.reads_times && i < workspace->inputs.count;
	     i++) {
		struct loaded_input *input = &workspace->inputs.at[i];
		struct recording *recording = &workspace->profile.recordings.at[i];
		AUTO(profile_free) struct profile survey = { 0 };

		TRY(profile_load(&survey, input->path,
				 &(struct tally_request){ .reads_times = true },
				 (struct load_observer){ .copy = &input->copy }));
		recording->first_time = survey.recordings.at->first_time;
		recording->last_time = survey.recordings.at->last_time;
	}
	return NULL;
}
