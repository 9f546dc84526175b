#include "report/views/advice/sites.h"

#include "common/base/numbers.h"

enum {
	NEARBY_BYTES = 128,
	/* So that code which takes a tenth of the time is seen in most slices while it runs. */
	SAMPLES_A_SLICE = 16,
	/* Past this, only those in some stretches of time are kept, so that neighbours stay
	 * together. */
	MOST_SIGHTINGS = 1 << 18,
	STRETCH_NS = 1 << 22,
};

/* The samples at one instruction. */
struct activity {
	struct {
		uint64_t function;
		uint64_t address;
	} key;
	uint64_t hits;
	struct moments moments;
};

struct collector {
	struct workspace *workspace;
	const struct usages *usages;
	access_site_table *sites;
	KEY_TABLE(struct activity) activities;
	uint64_t first_time;
	uint64_t slice;
	u32_vector activity_ids; /* by the replay's site, or NO_ID */
	uint64_t addressed_waits;
};

/* Callgrind's misses of the last level, and such events as cache-misses and page-faults. */
static bool counts_misses(const struct event *event)
{
	return event_is_about_memory(event) &&
	       (strcasestr(event->name, "miss") || strstr(event->name, "faults") ||
		!strncmp(event->name, "DLm", 3));
}

enum wait_measure sites_measure(const struct workspace *workspace)
{
	if (profile_estimates_misses(&workspace->profile))
		return MEASURE_TIME;
	if (profile_busy(&workspace->profile, workspace->profile.totals).time)
		return MEASURE_LATENCY;
	vector_each(event, &workspace->profile.catalog.events)
		if (counts_misses(event))
			return MEASURE_COUNT;
	return MEASURE_NONE;
}

double sites_wait(const struct workspace *workspace, enum wait_measure measure, size_t event,
		  struct cost cost)
{
	if (measure != MEASURE_COUNT)
		return profile_counts_as_time(&workspace->profile, event) ? (double)cost.miss : 0;
	return counts_misses(&workspace->profile.catalog.events.at[event]) ? (double)cost.period
									   : 0;
}

/* NULL unless the access is to one of the types. */
static struct access_site *site_for(struct collector *c, uint32_t function, uint64_t address,
				    const struct typed_access *access)
{
	struct workspace *workspace = c->workspace;
	uint32_t binary = workspace->profile.catalog.functions.at[function].key.binary;
	bool added;

	vector_each(usage, &c->usages->types) {
		if (!access->spot.type || !type_same(access->spot.type, usage->entry->root.type) ||
		    usage->entry->subject !=
			    typing_subject_id(workspace->typing, access,
					      typing_type_label(workspace->typing, access)))
			continue;
		struct access_site *site = key_table_add(
			c->sites, &added, { address, function, usage->entry->subject });

		if (added) {
			struct recovered_access found =
				code_access_at(workspace->code, binary, address, ACCESS_LOAD);

			site->access = *access;
			/* It may have been resolved with another unit's copy of the type. */
			site->access.spot.type = usage->entry->root.type;
			site->route = found.route;
			site->is_indexed = found.outcome == RECOVERY_TYPED && found.reading.stride;
		}
		return site;
	}
	return NULL;
}

uint32_t sites_recording_of(const struct workspace *workspace, const struct cell_key *key)
{
	return catalog_process_of(&workspace->profile.catalog, key->task)->key.recording;
}

static void add_cell(struct collector *c, const struct cell *cell)
{
	struct workspace *workspace = c->workspace;
	const struct cell_key *key = &cell->key;
	struct activity *activity =
		key_table_get(&c->activities, { key->function, cell_blamed_address(key) });
	double wait = sites_wait(workspace, c->usages->measure, key->event, cell->cost);

	activity->hits += wait ? 0 : cell->cost.samples;
	if (!wait || !workspace_shows(workspace, cell))
		return;
	struct typed_access access = typing_of_cell(workspace->typing, key);
	struct access_site *site = site_for(c, key->function, cell_blamed_address(key), &access);

	if (!site)
		return;
	number_set_add(&site->recordings, sites_recording_of(workspace, key));
	site->wait += wait;
	site->waits += cell->cost.samples;
	c->addressed_waits += key->data_address ? cell->cost.samples : 0;
}

static void add_moment(struct collector *c, struct replayed_sample sample)
{
	const struct cell_key *key = &sample.cell->key;

	while (c->activity_ids.count <= sample.site)
		vector_push(&c->activity_ids, NO_ID);
	uint32_t *id = &c->activity_ids.at[sample.site];

	if (*id == NO_ID)
		*id = key_table_intern(&c->activities, { key->function, cell_blamed_address(key) });
	moments_add(&c->activities.at[*id].moments,
		    MIN((key->time - c->first_time) / c->slice, MOST_MOMENTS - 1));
}

static void see_sample(void *context, struct replayed_sample sample)
{
	struct collector *c = context;
	const struct cell_key *key = &sample.cell->key;

	if (!key->data_address)
		return;
	add_moment(c, sample);
	if (hash_mix(0, key->time / STRETCH_NS) % (c->addressed_waits / MOST_SIGHTINGS + 1) ||
	    !sample.is_shown ||
	    !sites_wait(c->workspace, c->usages->measure, key->event, sample.cell->cost))
		return;
	struct typed_access access = typing_of_cell(c->workspace->typing, key);
	struct access_site *site = site_for(c, key->function, cell_blamed_address(key), &access);

	if (site && !site->is_indexed)
		vector_push(&site->sightings,
			    { key->time, cell_data_address(key) - access.spot.offset, key->task,
			      sites_recording_of(c->workspace, key) });
}

/* An access that is never waited for has no samples, so only the code shows it. */
static void add_function(struct collector *c, uint32_t id)
{
	struct workspace *workspace = c->workspace;
	const struct catalog_function *function = &workspace->profile.catalog.functions.at[id];
	uint32_t binary = function->key.binary, block = 1;
	AUTO(listing_free) struct listing listing = { 0 };

	if (function->key.unread)
		return;
	code_list_function(workspace->code, binary, function->key.start, &listing);
	vector_each(at, &listing.instructions) {
		block += !!(at->flags & LISTED_LABEL);
		if (at->flags & LISTED_ACCESS) {
			struct typed_access access = typing_of_instruction(
				workspace->typing, binary, at->address, ACCESS_LOAD);
			struct access_site *site = site_for(c, id, at->address, &access);

			if (site)
				site->block = block;
		}
		block += at->target && !(at->flags & LISTED_CALL);
	}
}

/* Those of the binaries that wait for a struct. */
static void add_functions(struct collector *c)
{
	const struct catalog *catalog = &c->workspace->profile.catalog;
	AUTO_FREE bool *waits = must_calloc(catalog->binaries.count, sizeof(*waits));

	vector_each(site, c->sites)
		waits[catalog->functions.at[site->key.function].key.binary] |=
			site->access.spot.type->kind == TYPE_STRUCT;
	code_expect_any_types(c->workspace->code);
	vector_each(at, &c->activities)
		if ((at == c->activities.at || at[-1].key.function != at->key.function) &&
		    waits[catalog->functions.at[at->key.function].key.binary])
			add_function(c, at->key.function);
}

static int compare_activities(const void *left, const void *right)
{
	const struct activity *a = left, *b = right;

	return COMPARE(a->key.function, b->key.function) ?: COMPARE(a->key.address, b->key.address);
}

static void look_around(const struct collector *c, struct access_site *site)
{
	uint64_t address = site->key.address;
	struct activity from = { .key = { site->key.function,
					  address - MIN(address, NEARBY_BYTES) } },
			to = { .key = { site->key.function, address + NEARBY_BYTES } };

	for (size_t i =
		     vector_partition_point(at, &c->activities, compare_activities(at, &from) < 0);
	     i < c->activities.count && compare_activities(&c->activities.at[i], &to) < 0; i++) {
		const struct activity *near = &c->activities.at[i];

		site->nearby += near->hits;
		if (!site->waits || near->key.address == address)
			moments_join(&site->moments, &near->moments);
	}
}

static int compare_sites(const void *left, const void *right, void *catalog)
{
	const struct access_site *a = left, *b = right;

	return COMPARE(a->key.subject, b->key.subject) ?: catalog_compare_functions(catalog, a->key.function, b->key.function) ?: COMPARE(a->route.visit, b->route.visit) ?: COMPARE(a->key.address, b->key.address);
}

static void collector_free(struct collector *c)
{
	key_table_free(&c->activities);
	vector_free(&c->activity_ids);
}

struct error *sites_collect(access_site_table *sites, const struct contention *contention,
			    const struct usages *usages)
{
	struct workspace *workspace = contention->workspace;
	const struct profile *profile = &workspace->profile;
	uint64_t slices =
		MIN(profile_samples(profile, profile->totals) / SAMPLES_A_SLICE + 1, MOST_MOMENTS);
	AUTO(collector_free)
	struct collector c = {
		.workspace = workspace,
		.usages = usages,
		.sites = sites,
		.first_time = contention->first_time,
		.slice = (contention->last_time - contention->first_time) / slices + 1,
	};

	vector_each(cell, &profile->cells)
		add_cell(&c, cell);
	TRY(workspace_replay(workspace, (struct replay){ &c, .see_sample = see_sample }));
	vector_sort(&c.activities, compare_activities);
	add_functions(&c);
	vector_each(site, sites)
		look_around(&c, site);
	if (sites->count)
		qsort_r(sites->at, sites->count, sizeof(*sites->at), compare_sites,
			&workspace->profile.catalog);
	return NULL;
}

void sites_free(access_site_table *sites)
{
	vector_each(site, sites) {
		vector_free(&site->sightings);
		vector_free(&site->recordings);
	}
	key_table_free(sites);
}
