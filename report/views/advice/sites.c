#include "report/views/advice/sites.h"

enum {
	NEARBY_BYTES = 128,
	/* So that code which takes a tenth of the time is seen in most slices while it runs. */
	SAMPLES_A_SLICE = 16,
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
};

/* Callgrind's misses of the last level, and such events as cache-misses and page-faults. */
static bool counts_misses(const struct event *event)
{
	return event_is_about_memory(event) &&
	       (strcasestr(event->name, "miss") || strstr(event->name, "faults") ||
		!strncmp(event->name, "DLm", 3));
}

enum measure sites_measure(const struct workspace *workspace)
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

double sites_wait(const struct workspace *workspace, enum measure measure, size_t event,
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

static void add_cell(struct collector *c, const struct cell *cell)
{
	struct workspace *workspace = c->workspace;
	const struct cell_key *key = &cell->key;
	struct activity *activity =
		key_table_get(&c->activities, { key->function, cell_blamed_address(key) });
	double wait = sites_wait(workspace, c->usages->measure, key->event, cell->cost);

	activity->hits += wait ? 0 : cell->cost.samples;
	if (key->data_address)
		moments_add(&activity->moments, (key->time - c->first_time) / c->slice);
	if (!wait || !workspace_shows(workspace, cell))
		return;
	struct typed_access access = typing_of_cell(workspace->typing, key);
	struct access_site *site = site_for(c, key->function, cell_blamed_address(key), &access);

	if (!site)
		return;
	site->wait += wait;
	site->waits += cell->cost.samples;
	if (key->data_address && !site->is_indexed)
		vector_push(&site->sightings,
			    { key->time, cell_data_address(key) - access.spot.offset, key->task });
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

/* Only cells that have a data address have a time. */
static void choose_slices(struct collector *c)
{
	const struct profile *profile = &c->workspace->profile;
	uint64_t last_time = 0,
		 slices = profile_samples(profile, profile->totals) / SAMPLES_A_SLICE;

	c->first_time = UINT64_MAX;
	vector_each(cell, &profile->cells) {
		if (cell->key.data_address) {
			c->first_time = MIN(c->first_time, cell->key.time);
			last_time = MAX(last_time, cell->key.time);
		}
	}
	c->slice = (last_time - c->first_time) / MIN(slices + 1, MOST_MOMENTS) + 1;
}

void sites_collect(access_site_table *sites, struct workspace *workspace,
		   const struct usages *usages)
{
	struct collector c = { .workspace = workspace, .usages = usages, .sites = sites };

	choose_slices(&c);
	vector_each(cell, &workspace->profile.cells)
		add_cell(&c, cell);
	vector_sort(&c.activities, compare_activities);
	add_functions(&c);
	vector_each(site, sites)
		look_around(&c, site);
	key_table_free(&c.activities);
	if (sites->count)
		qsort_r(sites->at, sites->count, sizeof(*sites->at), compare_sites,
			&workspace->profile.catalog);
}

void sites_free(access_site_table *sites)
{
	vector_each(site, sites)
		vector_free(&site->sightings);
	key_table_free(sites);
}
