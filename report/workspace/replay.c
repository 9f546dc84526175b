#include "report/workspace/replay.h"

#include "common/base/numbers.h"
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
	struct sliced_replay sliced;
	KEY_TABLE(struct known_site) sites;
	/* What the catalog had. A batch adds its late names again, and a changed file new events.
	 */
	size_t late_names;
	size_t events;
	size_t stacks;
	u32_vector named_stacks; /* for each stack after those, the same with late names */
};

static struct location_key with_late_name(struct replaying *r, struct location_key location)
{
	struct catalog *catalog = &r->workspace->profile.catalog;

	catalog->late_names.count = r->late_names;
	location.function =
		late_names_find(catalog, r->workspace->code, location.function, &location.address);
	return location;
}

static uint32_t site_of(struct replaying *r, struct cell_key key)
{
	struct workspace *workspace = r->workspace;
	bool added;
	struct known_site *site = key_table_add(&r->sites, &added, key);

	if (added) {
		site->named = with_late_name(r, (struct location_key){ key.address, key.function });
		key.address = site->named.address;
		key.function = site->named.function;
		site->is_shown = filter_keeps(workspace->filter, &workspace->profile.catalog, &key,
					      key.function);
	}
	return site - r->sites.at;
}

/* The catalog's stacks got their late names in place, so those that had none are imported anew. */
static uint32_t named_stack(struct replaying *r, uint32_t stack)
{
	struct catalog *catalog = &r->workspace->profile.catalog;

	if (stack == NO_ID || stack < r->stacks)
		return stack;
	while (r->named_stacks.count <= stack - r->stacks) {
		struct prefix_node node =
			catalog->frames.nodes.at[r->stacks + r->named_stacks.count];
		struct location_key location =
			with_late_name(r, catalog->locations.at[node.label].key);

		if (node.parent != NO_ID && node.parent >= r->stacks)
			node.parent = r->named_stacks.at[node.parent - r->stacks];
		node.label = key_table_intern(&catalog->locations, location);
		vector_push(&r->named_stacks,
			    prefix_tree_extend(&catalog->frames, node.parent, node.label));
	}
	return r->named_stacks.at[stack - r->stacks];
}

static void take_cell(void *context, struct cell *cell)
{
	struct replaying *r = context;
	struct location_key named =
		with_late_name(r, (struct location_key){ cell->key.address, cell->key.function });

	cell->key.address = named.address;
	cell->key.function = named.function;
	cell->key.stack = named_stack(r, cell->key.stack);
	if (cell->key.event < r->events &&
	    (!r->workspace->display.totals_are_filtered || workspace_shows(r->workspace, cell)))
		r->sliced.see_cell(r->sliced.context, cell);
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
	const u32_vector *cpus = &r->workspace->load->tally.cpus;
	bool is_shown = site->is_shown && (!cpus->count || number_set_has(cpus, cell->key.cpu));

	if (is_shown || r->replay.sees_all || !r->workspace->display.totals_are_filtered)
		r->replay.see_sample(r->replay.context,
				     (struct replayed_sample){ cell, group->note - 1, is_shown });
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

static struct error *replay_input(struct replaying *r, uint32_t index, struct tally_request request)
{
	struct workspace *workspace = r->workspace;
	struct catalog *catalog = &workspace->profile.catalog;
	struct loaded_input *input = &workspace->inputs.at[index];
	const struct recording *first = &workspace->profile.recordings.at[index];
	struct sample_sink sink = { catalog, index, r, r->replay.see_sample ? take_sample : NULL,
				    r->sliced.see_cell ? take_cell : NULL };
	AUTO(profile_free) struct profile again = { 0 };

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

static struct error *replay_all(struct replaying r, struct tally_request request)
{
	const struct catalog *catalog = &r.workspace->profile.catalog;
	struct error *error = NULL;

	r.late_names = catalog->late_names.count;
	r.events = catalog->events.count;
	r.stacks = catalog->frames.nodes.count;
	for (size_t i = 0; !error && i < r.workspace->inputs.count; i++)
		error = replay_input(&r, i, request);
	key_table_free(&r.sites);
	vector_free(&r.named_stacks);
	progress_say(request.progress, 0, 0, "Working");
	return error;
}

struct error *workspace_replay(struct workspace *workspace, struct replay replay)
{
	struct tally_request request = workspace->load->tally;

	request.details = TYPING_DETAILS | DETAIL_ADDRESS | DETAIL_MOMENT | DETAIL_TASK |
			  DETAIL_CPU | DETAIL_DATA_SOURCE;
	if (replay.sees_all)
		request.cpus.count = 0;
	return may_have_addresses(workspace)
		       ? replay_all((struct replaying){ workspace, .replay = replay }, request)
		       : NULL;
}

struct error *workspace_replay_slices(struct workspace *workspace, struct sliced_replay replay)
{
	struct tally_request request = workspace->load->tally;

	request.details = replay.details | DETAIL_TIME | DETAIL_RECORDING;
	request.time_slice = replay.time_slice;
	return replay_all((struct replaying){ workspace, .sliced = replay }, request);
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
