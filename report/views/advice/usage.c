#include "report/views/advice/usage.h"

#include "common/base/numbers.h"
#include "report/views/advice/sites.h"

enum {
	MOST_VISITS = 32,
	/* A line that has one in this many of a visit's waits is taken to be fetched by each. */
	SURE_LINE = 30,
	/* Code with one sample for this many of the type's waits may run at each visit. */
	HITS_A_MISS = 100,
	/* Lines stay in the cache for a while, so visits that are this close in time compete. */
	COMPANY_SLICES = 16,
};

#define LEAST_SHARE 0.005 /* of all waiting, for a type; of the type's, for a visit */
#define LEAST_CHANCE 0.02

/* The sites of one visit. */
struct group {
	const struct access_site *first;
	const struct access_site *end;
	double wait;
	uint64_t waits;
	struct moments moments;
	enum motion motion;
};

typedef VECTOR(struct group) group_vector;

#define each_site(site, group)                                                                     \
	for (const struct access_site *site = (group)->first; site < (group)->end; site++)

static void add_use(use_vector *uses, struct use use)
{
	vector_each(known, uses) {
		if (known->member == use.member && known->start == use.start &&
		    known->end == use.end) {
			known->chance = MAX(known->chance, use.chance);
			known->wait += use.wait;
			return;
		}
	}
	vector_push(uses, use);
}

static void add_site(use_vector *uses, const struct access_site *site, double chance, double wait)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };
	struct spot spot = site->access.spot;

	if (chance < LEAST_CHANCE)
		return;
	layout_members_hit(spot, site->access.shape, &hits);
	spot.offset += site->access.alternative;
	if (site->access.alternative)
		layout_members_hit(spot, site->access.shape, &hits);
	vector_each(hit, &hits) {
		int64_t size = (int64_t)MAX(hit->member->size, 1),
			start = site->access.spot.offset - (int64_t)hit->member->offset,
			end = start + site->access.shape.size;
		bool is_whole = site->is_indexed || site->access.alternative || start >= size;

		add_use(uses, (struct use){ hit->member - spot.type->members,
					    is_whole ? 0 : MAX(start, 0),
					    is_whole ? size : MIN(MAX(end, 1), size),
					    MIN(chance, 1), wait / (double)hits.count });
	}
}

static bool go_together(const struct access_site *a, const struct access_site *b, uint64_t skew)
{
	return (skew + a->access.spot.offset) / CACHE_LINE ==
		       (skew + b->access.spot.offset) / CACHE_LINE ||
	       (a->block && a->block == b->block && a->key.function == b->key.function);
}

/*
 * How often the group fetches the line of `site`. The first access to a line waits for all the
 * others, so a member with no samples of its own is no sign of a cold one.
 */
static double chance_of_line(const struct type_usage *usage, const struct group *group,
			     const struct access_site *site)
{
	double chances = 0;

	for (uint64_t skew = usage->skew; group->wait && skew < CACHE_LINE;
	     skew += usage->skew_step) {
		double wait = 0;

		each_site(other, group)
			wait += go_together(site, other, skew) ? other->wait : 0;
		chances += MIN(SURE_LINE * wait / group->wait, 1);
	}
	return chances * (double)usage->skew_step / CACHE_LINE;
}

/* Other code, such as a callee, may use the lines that a visit fetched, and so wait for nothing. */
static void add_riders(const struct type_usage *usage, const struct group *host,
		       const struct group *riders, use_vector *uses)
{
	each_site(site, riders) {
		if (!site->nearby)
			continue;
		double runs = HITS_A_MISS * (double)site->nearby *
			      moments_overlap(&site->moments, &host->moments, 1) /
			      (double)usage->samples;
		bool waits_itself = SURE_LINE * riders->wait >= host->wait &&
				    chance_of_line(usage, riders, site) >= LIKELY;

		if (!waits_itself)
			add_site(uses, site, MIN(runs, 1) * chance_of_line(usage, host, site), 0);
	}
}

static void add_sightings(sighting_vector *sightings, const struct group *group)
{
	each_site(site, group)
		vector_each(sighting, &site->sightings)
			vector_push(sightings, *sighting);
}

static struct visit visit_of(struct workspace *workspace, const struct type_usage *usage,
			     const group_vector *groups, const struct group *group)
{
	AUTO_VECTOR sighting_vector sightings = { 0 };

	add_sightings(&sightings, group);
	struct visit visit = {
		.function = catalog_function_name(&workspace->profile.catalog,
						  group->first->key.function),
		.pattern = addresses_pattern(usage, &sightings, group->motion),
		.wait = group->wait,
	};

	each_site(site, group)
		add_site(&visit.uses, site, chance_of_line(usage, group, site), site->wait);
	/* A loop that steps through the objects gets to them by itself. */
	vector_each(other, groups)
		if (other != group && other->motion != MOTION_STEPS)
			add_riders(usage, group, other, &visit.uses);
	return visit;
}

static void add_company(struct type_usage *usage, const group_vector *groups, size_t index)
{
	struct visit *visit = &usage->visits.at[index];

	for (size_t i = 0; i < usage->visits.count; i++) {
		const struct visit *other = &usage->visits.at[i];
		double weight = MIN(other->wait / visit->wait, 1) *
				moments_overlap(&groups->at[i].moments, &groups->at[index].moments,
						COMPANY_SLICES);

		vector_each(use, &other->uses)
			if (weight * use->chance >= LEAST_CHANCE)
				add_use(&visit->company,
					(struct use){ use->member, use->start, use->end,
						      weight * use->chance, 0 });
	}
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return COMPARE(b->wait, a->wait) ?: COMPARE(a->first, b->first);
}

static void group_sites(const access_site_table *sites, uint32_t subject, group_vector *groups)
{
	vector_each(site, sites) {
		if (site->key.subject != subject)
			continue;
		if (!groups->count || site[-1].key.function != site->key.function ||
		    site[-1].route.visit != site->route.visit)
			vector_push(groups, { .first = site });
		struct group *group = &vector_last(groups);

		group->end = site + 1;
		group->wait += site->wait;
		group->waits += site->waits;
		if (site->waits)
			moments_join(&group->moments, &site->moments);
		group->motion = MAX(group->motion, site->route.motion);
	}
	vector_sort(groups, compare_groups);
}

static const char *file_of(struct workspace *workspace, const struct access_site *site)
{
	uint32_t binary = workspace->profile.catalog.functions.at[site->key.function].key.binary;

	return code_line_at(workspace->code, binary, site->key.address).file;
}

static void find_visits(struct workspace *workspace, const access_site_table *sites,
			struct type_usage *usage)
{
	AUTO_VECTOR group_vector groups = { 0 };
	AUTO_VECTOR sighting_vector sightings = { 0 };
	bool steps = false;

	group_sites(sites, usage->entry->subject, &groups);
	vector_each(group, &groups) {
		add_sightings(&sightings, group);
		steps |= group->motion == MOTION_STEPS;
		usage->samples += group->waits;
	}
	if (groups.count)
		usage->file = file_of(workspace, groups.at->first);
	addresses_place_objects(usage, &sightings, steps);
	vector_each(group, &groups)
		if (group->wait >= LEAST_SHARE * usage->wait && usage->visits.count < MOST_VISITS)
			vector_push(&usage->visits, visit_of(workspace, usage, &groups, group));
	for (size_t i = 0; groups.at && i < usage->visits.count; i++)
		add_company(usage, &groups, i);
}

static double wait_of(const struct workspace *workspace, enum wait_measure measure,
		      const struct cost *costs)
{
	double wait = 0;

	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		wait += sites_wait(workspace, measure, event, costs[event]);
	return wait;
}

/* Only the data of the recordings that have the type competed with it for the cache. */
static double share_of(const struct workspace *workspace, const access_site_table *sites,
		       const struct type_usage *usage)
{
	AUTO_VECTOR u32_vector recordings = { 0 };
	double all = 0;

	vector_each(site, sites)
		for (size_t i = 0;
		     site->key.subject == usage->entry->subject && i < site->recordings.count; i++)
			number_set_add(&recordings, site->recordings.at[i]);
	vector_each(cell, &workspace->profile.cells)
		if (number_set_has(&recordings, sites_recording_of(workspace, &cell->key)))
			all += sites_wait(workspace, usage->measure, cell->key.event, cell->cost);
	return usage->wait / MAX(all, usage->wait);
}

struct error *usages_find(struct usages *usages, const struct type_report *types,
			  const struct contention *contention)
{
	struct workspace *workspace = types->workspace;
	const struct profile *profile = &workspace->profile;
	enum wait_measure measure = usages->measure = sites_measure(workspace);
	double all = wait_of(workspace, measure, profile->totals);
	AUTO(sites_free) access_site_table sites = { 0 };

	usages->whole =
		measure == MEASURE_TIME ? (double)profile_busy(profile, profile->totals).time : all;
	vector_each(entry, &types->types) {
		double wait = wait_of(workspace, measure, entry->root.costs);

		if (wait && (types->wanted || wait >= LEAST_SHARE * usages->whole))
			vector_push(&usages->types,
				    { entry, measure, wait, .reach = entry->root.reach });
	}
	if (usages->types.count)
		TRY(sites_collect(&sites, contention, usages));
	vector_each(usage, &usages->types) {
		usage->share = share_of(workspace, &sites, usage);
		find_visits(workspace, &sites, usage);
	}
	return NULL;
}

void usages_free(struct usages *usages)
{
	vector_each(usage, &usages->types) {
		vector_each(visit, &usage->visits) {
			vector_free(&visit->uses);
			vector_free(&visit->company);
		}
		vector_free(&usage->visits);
	}
	vector_free(&usages->types);
}
