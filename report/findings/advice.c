#include "report/findings/advice.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "report/findings/arrangement.h"

enum {
	FEWEST_SAMPLES = 100,
	LEAST_PERCENT = 2,
	LARGEST_TYPE = 1 << 20,
	MOST_MEMBERS = 4096,
};

enum heat {
	HOT,
	WARM,
	HOT_BUT_LARGE,
	COLD,
};

static uint64_t period_of(const struct type_report *types, const struct cost *costs)
{
	uint64_t period = 0;

	vector_each(event, &types->events)
		if (event_is_about_memory(&types->report->profile.catalog.events.at[*event]))
			period += costs[*event].period;
	return period;
}

static bool is_system_path(const char *path)
{
	return text_starts_with(path, "/usr/include/") || text_starts_with(path, "/usr/lib") ||
	       text_starts_with(path, "/lib/") || text_starts_with(path, "/lib64/") ||
	       text_starts_with(path, "/usr/bin/") || text_starts_with(path, "/usr/sbin/") ||
	       strstr(path, "/include/c++/");
}

/* rustc orders members itself. */
static bool can_be_changed(const struct report *report, const struct type_entry *entry)
{
	const struct type *type = entry->root.type;

	return type->kind == TYPE_STRUCT && entry->root.members && type->size <= LARGEST_TYPE &&
	       type->member_count <= MOST_MEMBERS && type->declared_in && *type->declared_in &&
	       !text_ends_with(type->declared_in, ".rs") && !is_system_path(type->declared_in) &&
	       !is_system_path(report->profile.catalog.binaries.at[entry->binary].paths.at[0]);
}

/* Its writers, or if there are none its readers. Never 0. */
static uint64_t hash_users(const struct shared_member *shared)
{
	uint64_t users = shared->writers.count;

	vector_each(tid, shared->writers.count ? &shared->writers : &shared->readers)
		users = hash_mix(users + 1, (uint64_t)*tid << 32);
	return users | 1;
}

static struct placed_member *member_at(struct arrangement *arrangement, struct spot spot)
{
	vector_each(placed, &arrangement->members)
		if (spot.type && type_same(spot.type, arrangement->type) &&
		    spot.offset - placed->member->offset < placed->member->size)
			return placed;
	return NULL;
}

/* Marks the members to keep apart; or the type, if the threads are in different objects. */
static void note_false_sharing(struct arrangement *arrangement, const struct contended_line *line)
{
	vector_each(one, &line->members) {
		struct placed_member *written =
			one->writers.count ? member_at(arrangement, one->spot) : NULL;

		vector_each(other, &line->members) {
			const struct placed_member *used =
				written ? member_at(arrangement, other->spot) : NULL;

			/* A stray sample is more likely from setting up than from the fight. */
			if (!used || hash_users(one) == hash_users(other) ||
			    100 * MIN(one->cost.samples, other->cost.samples) < line->cost.samples)
				continue;
			if (one->offset - one->spot.offset != other->offset - other->spot.offset)
				arrangement->fills_lines = true;
			else if (used != written && !written->users)
				written->users = hash_users(one);
		}
	}
}

/* In the order of declaration, so that the advice doesn't depend on the tids. */
static void number_groups(struct arrangement *arrangement)
{
	size_t groups = 0;

	vector_each(placed, &arrangement->members) {
		for (const struct placed_member *earlier = arrangement->members.at;
		     placed->users && earlier < placed; earlier++)
			placed->group =
				earlier->users == placed->users ? earlier->group : placed->group;
		if (placed->users && !placed->group)
			placed->group = ++groups;
	}
}

static enum heat heat_of(const struct placed_member *placed, uint64_t total)
{
	if (!total || !placed->period)
		return COLD;
	if (placed->member->size > CACHE_LINE)
		return HOT_BUT_LARGE;
	/* A member with few samples may be cheap only because its line has just been fetched. */
	return 100 * placed->period >= total ? HOT : WARM;
}

static int compare_members(const void *left, const void *right, void *total)
{
	const struct placed_member *a = left, *b = right;

	return COMPARE(a->group, b->group) ?: COMPARE(heat_of(a, *(uint64_t *)total), heat_of(b, *(uint64_t *)total))
		?: COMPARE(!!a->member->bit_size, !!b->member->bit_size) ?: COMPARE(member_alignment(b->member), member_alignment(a->member)) ?: COMPARE(a->member, b->member);
}

/* C code casts between a struct and its first member, if that is a struct too. */
static size_t count_fixed_in_front(const struct arrangement *arrangement)
{
	const struct placed_member *members = arrangement->members.at;
	size_t count = 0;

	while (count < arrangement->members.count && member_is_implicit(members[count].member))
		count++;
	return count ?: members->member->type->kind == TYPE_STRUCT && !members->users;
}

/* Moves up the first later member that fits into the hole before member `at`, if any does. */
static void fill_hole(struct placed_member *members, size_t at, size_t end, uint64_t bit)
{
	uint64_t hole_end = member_first_bit(&members[at], bit);

	for (size_t i = at + 1; hole_end > bit && !members[at].starts_line && i < end; i++) {
		struct placed_member filler = members[i];

		filler.first_bit = member_first_bit(&filler, bit);
		if (filler.users != members[at].users || member_end_bit(&filler) > hole_end)
			continue;
		memmove(members + at + 1, members + at, (i - at) * sizeof(*members));
		members[at] = filler;
		return;
	}
}

/* `total` is the type's period, or 0 to aim at size alone. */
static void rearrange(const struct arrangement *from, uint64_t total, struct arrangement *to)
{
	*to = (struct arrangement){ .type = from->type, .fills_lines = from->fills_lines };
	vector_each(placed, &from->members)
		vector_push(&to->members, *placed);
	struct placed_member *members = to->members.at;

	if (!members)
		return;
	size_t first = count_fixed_in_front(to);
	size_t end =
		MAX(first, to->members.count - (layout_flexible_start(from->type, false) >= 0));

	qsort_r(members + first, end - first, sizeof(*members), compare_members, &total);
	for (size_t i = 0, bit = 0; i < to->members.count; i++) {
		members[i].starts_line =
			i >= first && i && members[i].users != members[i - 1].users;
		if (i >= first)
			fill_hole(members, i, end, bit);
		members[i].first_bit = member_first_bit(&members[i], bit);
		bit = member_end_bit(&members[i]);
	}
	arrangement_place(to);
}

static struct footprint footprint_of(const struct arrangement *arrangement)
{
	return (struct footprint){ arrangement->size, arrangement_hot_lines(arrangement) };
}

static void explain_sharing(const struct arrangement *better, string_vector *reasons)
{
	AUTO_VECTOR byte_buffer names = { 0 };

	vector_each(placed, &better->members)
		if (placed->users)
			buffer_printf(&names, "%s%s", names.count ? ", " : "",
				      placed->member->name);
	AUTO_FREE char *printable = text_printable(buffer_string(&names));

	if (*printable)
		vector_push(
			reasons,
			must_format(
				"False sharing: members that different threads use get lines of their own (%s).",
				printable));
	if (better->fills_lines)
		vector_push(
			reasons,
			must_strdup(
				"False sharing: different threads use neighbouring objects, so each gets whole lines."));
	if (reasons->count)
		vector_push(
			reasons,
			must_format(
				"On the heap, it now needs aligned_alloc(%d, ...), or C++17's new.",
				CACHE_LINE));
}

/* Leaves the reasons empty if there is little to gain. */
static void explain(const struct arrangement *better, struct proposal *proposal)
{
	struct footprint before = proposal->before, after = proposal->after = footprint_of(better);

	explain_sharing(better, &proposal->reasons);
	if (!proposal->reasons.count &&
	    (after.size > before.size || after.hot_lines > before.hot_lines))
		return;
	if (4 * after.hot_lines <= 3 * before.hot_lines && before.hot_lines)
		vector_push(&proposal->reasons,
			    must_format("The hot members are spread over %" PRIu64
					" cache lines, and fit in %" PRIu64 ".",
					before.hot_lines, after.hot_lines));
	if (8 * after.size <= 7 * before.size)
		vector_push(&proposal->reasons,
			    must_format("Closing holes saves %" PRIu64 " of its %" PRIu64 " bytes.",
					before.size - after.size, before.size));
}

static bool propose(const struct arrangement *current, uint64_t total, struct proposal *proposal)
{
	AUTO(arrangement_free) struct arrangement better = { 0 };
	AUTO_VECTOR byte_buffer text = { 0 };

	rearrange(current, total, &better);
	explain(&better, proposal);
	if (!proposal->reasons.count || !arrangement_declare(&better, &text)) {
		string_vector_free(&proposal->reasons);
		return false;
	}
	buffer_string(&text);
	for (char *rest = text.at, *line; (line = strsep(&rest, "\n")) && rest;)
		vector_push(&proposal->declaration, text_printable(line));
	return true;
}

/* In C++, members may begin inside the base class before them. */
static void lend_padding(struct arrangement *arrangement)
{
	for (size_t i = 1; i < arrangement->members.count; i++) {
		struct placed_member *base = &arrangement->members.at[i - 1];
		uint64_t end = base->member->offset + base->member->size,
			 next = base[1].member->offset;

		base->lent_bytes = base->member->is_base && next < end ? end - next : 0;
	}
}

static void consider(struct advice *advice, const struct type_report *types,
		     const struct type_entry *entry, const struct contention *contention)
{
	const struct member_node *root = &entry->root;
	AUTO(arrangement_free) struct arrangement current = { .type = root->type };
	uint64_t total = period_of(types, root->costs);
	struct proposal proposal = {
		.type = root->name,
		.binary = entry->binary,
		.percent = percent_of(total, period_of(types, types->report->profile.totals))
	};

	if (!can_be_changed(types->report, entry) ||
	    type_report_samples(types, root->costs) < FEWEST_SAMPLES ||
	    (!types->wanted && proposal.percent < LEAST_PERCENT))
		return;
	for (size_t i = 0; i < root->member_count; i++)
		vector_push(&current.members,
			    { .member = root->members[i].member,
			      .period = period_of(types, root->members[i].costs) });
	lend_padding(&current);
	arrangement_place(&current);
	if (!current.members.count || !arrangement_matches_type(&current))
		return;
	proposal.before = footprint_of(&current);
	vector_each(line, &contention->lines)
		if (!line->is_true_sharing)
			note_false_sharing(&current, line);
	number_groups(&current);
	if (propose(&current, total, &proposal) || propose(&current, 0, &proposal))
		vector_push(&advice->proposals, proposal);
}

void advice_work_out(struct advice *advice, struct report *report)
{
	advice->report = report;
	advice->types = type_report_build(report, report->options->subject, NULL);
	contention_find(&advice->contention, report);
	vector_each(entry, &advice->types->types)
		consider(advice, advice->types, entry, &advice->contention);
}

void advice_free(struct advice *advice)
{
	vector_each(proposal, &advice->proposals) {
		string_vector_free(&proposal->reasons);
		string_vector_free(&proposal->declaration);
	}
	vector_free(&advice->proposals);
	contention_free(&advice->contention);
	type_report_destroy(advice->types);
}
