#include "report/views/advice/false_sharing.h"

#include "report/views/advice/reordering.h"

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
static bool mark_line(struct arrangement *arrangement, const struct contended_line *line)
{
	bool is_ended = false;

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
			if (one->offset - one->spot.offset != other->offset - other->spot.offset) {
				is_ended = arrangement->fills_lines = true;
			} else if (can_be_parted(arrangement, used, written)) {
				written->users = written->users ?: hash_users(one);
				is_ended = true;
			}
		}
	}
	return is_ended;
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

struct cost false_sharing_mark(struct arrangement *arrangement, const struct contention *contention)
{
	struct cost ended = { 0 };

	arrangement->fills_lines = false;
	vector_each(placed, &arrangement->members)
		placed->users = placed->group = 0;
	vector_each(line, &contention->lines) {
		if (line->is_true_sharing || !mark_line(arrangement, line))
			continue;
		vector_each(member, &line->members)
			if (member_at(arrangement, member->spot))
				cost_add(&ended, member->cost);
	}
	number_groups(arrangement);
	return ended;
}
