#include "report/views/advice/advice.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "report/views/advice/declaration.h"
#include "report/views/advice/reordering.h"

enum {
	FEWEST_SAMPLES = 100,
	LEAST_PERCENT = 2,
	LARGEST_TYPE = 1 << 20,
	MOST_MEMBERS = 4096,
};

/* What is gathered only once some type has something to gain, since that is slow. */
struct adviser {
	struct advice *advice;
	bool may_share;
	tie_vector ties;
	struct thread_uses *threads;
};

static uint64_t period_of(const struct type_report *types, const struct cost *costs)
{
	uint64_t period = 0;

	vector_each(event, &types->events)
		if (event_is_about_memory(&types->workspace->profile.catalog.events.at[*event]))
			period += costs[*event].period;
	return period;
}

static bool can_be_changed(const struct workspace *workspace, const struct type_entry *entry)
{
	const struct type *type = entry->root.type;

	return type_can_be_reordered(type) && entry->root.members && type->size <= LARGEST_TYPE &&
	       type->member_count <= MOST_MEMBERS &&
	       !path_is_of_system(
		       workspace->profile.catalog.binaries.at[entry->binary].paths.at[0]);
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

static bool can_be_parted(const struct arrangement *arrangement, const struct placed_member *a,
			  const struct placed_member *b)
{
	const struct placed_member *members = arrangement->members.at;

	return reordering_block_end(arrangement, a - members, BOND_DISTANCE) !=
	       reordering_block_end(arrangement, b - members, BOND_DISTANCE);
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
			else if (can_be_parted(arrangement, used, written) && !written->users)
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
	/* Members that can't be parted go with the first of them that has a group. */
	for (size_t first = 0, end; first < arrangement->members.count; first = end) {
		size_t group = 0;

		end = reordering_block_end(arrangement, first, BOND_DISTANCE);
		for (size_t i = first; i < end; i++)
			group = group ?: arrangement->members.at[i].group;
		for (size_t i = first; i < end; i++)
			arrangement->members.at[i].group = group;
	}
}

static struct footprint footprint_of(const struct arrangement *arrangement)
{
	return (struct footprint){ arrangement->size, arrangement_hot_lines(arrangement) };
}

static void mark_false_sharing(struct arrangement *arrangement, const struct contention *contention)
{
	arrangement->fills_lines = false;
	vector_each(placed, &arrangement->members)
		placed->users = placed->group = 0;
	vector_each(line, &contention->lines)
		if (!line->is_true_sharing)
			note_false_sharing(arrangement, line);
	number_groups(arrangement);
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

/* `separation` is NULL to leave threads out of account. */
static bool try_order(const struct arrangement *current, uint64_t total,
		      const struct separation *separation, struct arrangement *better,
		      struct proposal *proposal)
{
	arrangement_free(better);
	string_vector_free(&proposal->reasons);
	reorder(current, total, separation, better);
	if (separation && !separation_enforce(separation, current, better))
		return false;
	explain(better, proposal);
	return proposal->reasons.count;
}

static bool find_order(const struct arrangement *current, uint64_t total,
		       const struct separation *separation, struct arrangement *better,
		       struct proposal *proposal)
{
	return try_order(current, total, separation, better, proposal) ||
	       try_order(current, 0, separation, better, proposal);
}

/* A struct can be declared in one binary, and cleared in another. */
static void gather_evidence(struct adviser *adviser)
{
	struct workspace *workspace = adviser->advice->workspace;
	const struct catalog *catalog = &workspace->profile.catalog;
	AUTO_FREE bool *is_sampled = must_calloc(catalog->binaries.count, sizeof(*is_sampled));

	vector_each(cell, &workspace->profile.cells) {
		is_sampled[catalog->functions.at[cell->key.function].key.binary] = true;
		if (cell->key.data_binary != NO_ID)
			is_sampled[cell->key.data_binary] = true;
	}
	for (uint32_t id = 0; id < catalog->binaries.count; id++) {
		/* The kernel knows no struct of a program's, and always has threads. */
		if (!is_sampled[id] || binary_is_kernel(catalog->binaries.at[id].kind))
			continue;
		const struct order_evidence *evidence = code_order_evidence(workspace->code, id);

		adviser->may_share |= evidence->may_share;
		vector_each(tie, &evidence->ties)
			vector_push(&adviser->ties, *tie);
	}
	adviser->threads = thread_uses_create(workspace);
}

/* Returns why the better order would be unsafe, or NULL if `better` is now a safe one. */
static const char *make_safe(struct adviser *adviser, struct arrangement *current, uint64_t total,
			     struct arrangement *better, struct proposal *proposal)
{
	const struct order_evidence *own =
		code_order_evidence(adviser->advice->workspace->code, proposal->binary);
	AUTO(separation_free) struct separation separation = { 0 };

	if (!own->is_known)
		return "its code can't be checked for a dependence on the order\n"
		       "if this is an older pack, pack the recording again";
	if (!adviser->threads)
		gather_evidence(adviser);
	reordering_tie(current, &own->ties);
	reordering_tie(current, &adviser->ties);
	mark_false_sharing(current, adviser->advice->contention);
	if (!find_order(current, total, NULL, better, proposal))
		return "the code may depend on the order of its members, as by a memset(), a cast or an initialiser";
	separation_init(&separation, adviser->threads, current->type,
			own->may_share || adviser->may_share);
	if (!find_order(current, total, &separation, better, proposal))
		return "what different threads use could come to share a cache line";
	return NULL;
}

static void add_check(struct proposal *proposal, const char *sentence)
{
	vector_push(&proposal->checks, must_strdup(sentence));
}

static void list_checks(const struct arrangement *better, struct proposal *proposal)
{
	AUTO_VECTOR byte_buffer tied = { 0 };

	add_check(
		proposal,
		"Check that no memset, memcpy, memcmp, cast or offsetof depends on the order of members.");
	add_check(
		proposal,
		"Check initialisers without names, file and network formats, and code that is built apart.");
	add_check(
		proposal,
		"Check that threads which did not run here don't write what now shares a cache line.");
	if (better->type->source == SOURCE_IS_CXX)
		add_check(
			proposal,
			"Check constructors and destructors: members are built in the new order (see -Wreorder).");
	for (size_t first = 0, end; first < better->members.count; first = end) {
		end = reordering_block_end(better, first, BOND_ORDER);
		if (end - first > 1)
			buffer_printf(&tied, "%s%s to %s", tied.count ? ", " : "",
				      declaration_name_of(better->members.at[first].member),
				      declaration_name_of(better->members.at[end - 1].member));
	}
	AUTO_FREE char *printable = text_printable(buffer_string(&tied));

	if (*printable)
		vector_push(
			&proposal->checks,
			must_format(
				"Keep these in order, since the code may treat them as one block: %s.",
				printable));
}

static void write_up(const struct catalog *catalog, const struct arrangement *better,
		     struct proposal *proposal)
{
	AUTO_VECTOR byte_buffer text = { 0 };

	proposal->is_by_hand = !declaration_write(
		better, !binary_is_kernel(catalog->binaries.at[proposal->binary].kind), &text);
	buffer_string(&text);
	for (char *rest = text.at, *line; (line = strsep(&rest, "\n")) && rest;)
		vector_push(&proposal->declaration, text_printable(line));
	vector_each(placed, &better->members)
		if (!member_is_implicit(placed->member))
			vector_push(&proposal->order,
				    text_printable(declaration_name_of(placed->member)));
	list_checks(better, proposal);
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

static void consider(struct adviser *adviser, const struct type_entry *entry)
{
	struct advice *advice = adviser->advice;
	const struct type_report *types = advice->types;
	const struct member_node *root = &entry->root;
	AUTO(arrangement_free) struct arrangement current = { .type = root->type };
	AUTO(arrangement_free) struct arrangement better = { 0 };
	uint64_t total = period_of(types, root->costs);
	struct proposal proposal = {
		.type = root->name,
		.binary = entry->binary,
		.percent = percent_of(total, period_of(types, types->workspace->profile.totals))
	};

	if (!can_be_changed(types->workspace, entry) ||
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
	mark_false_sharing(&current, advice->contention);
	bool would_gain = find_order(&current, total, NULL, &better, &proposal);
	const char *danger =
		would_gain ? make_safe(adviser, &current, total, &better, &proposal) : NULL;

	if (danger)
		vector_push(&advice->withheld,
			    must_format("no advice for %s: %s", root->name, danger));
	if (would_gain && !danger) {
		write_up(&advice->workspace->profile.catalog, &better, &proposal);
		vector_push(&advice->proposals, proposal);
	} else {
		string_vector_free(&proposal.reasons);
	}
}

void advice_work_out(struct advice *advice, const struct type_report *types,
		     const struct contention *contention)
{
	struct adviser adviser = { .advice = advice };

	advice->workspace = types->workspace;
	advice->types = types;
	advice->contention = contention;
	vector_each(entry, &advice->types->types)
		consider(&adviser, entry);
	vector_free(&adviser.ties);
	thread_uses_destroy(adviser.threads);
}

void advice_free(struct advice *advice)
{
	vector_each(proposal, &advice->proposals) {
		string_vector_free(&proposal->reasons);
		string_vector_free(&proposal->checks);
		string_vector_free(&proposal->order);
		string_vector_free(&proposal->declaration);
	}
	vector_free(&advice->proposals);
	string_vector_free(&advice->withheld);
}
