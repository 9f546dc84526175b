#include "report/views/advice/reordering.h"
#include "report/views/advice/search.h"

enum {
	MOST_LEADS = 4,
	/* Members placed, over all the moves that are tried. */
	MOST_WORK = 1 << 19,
};

#define LEAST_STEP 0.01 /* of the type's waiting, that a move must save */

static void rank_visit(struct arrangement *members, const struct visit *visit, size_t rank)
{
	vector_each(use, &visit->uses) {
		vector_each(placed, &members->members) {
			if (placed->member != &members->type->members[use->member])
				continue;
			placed->is_used = true;
			/* What it shares with the visit before it goes between the two. */
			if (use->chance >= LIKELY && (!placed->rank || placed->rank + 2 == rank))
				placed->rank = placed->rank ? rank - 1 : rank;
		}
	}
}

void search_arrange(const struct layout_search *search, struct arrangement *members, size_t lead,
		    struct arrangement *to)
{
	const struct type_usage *usage = search->usage;
	size_t rank = 1;

	vector_each(placed, &members->members)
		placed->rank = 0;
	if (lead < usage->visits.count)
		rank_visit(members, &usage->visits.at[lead], rank);
	for (size_t i = 0; i < usage->visits.count; i++)
		if (i != lead)
			rank_visit(members, &usage->visits.at[i], rank += 2);
	reorder(members, !members->is_compilers, search->separation, to);
}

bool search_is_safe(const struct layout_search *search, struct arrangement *arrangement)
{
	return !search->separation ||
	       separation_enforce(search->separation, search->declared, arrangement);
}

/* Takes `order`. */
static bool offer(const struct layout_search *search, struct arrangement *order,
		  struct new_layout *best)
{
	double saving = cost_model_saving(search->model, order, 1);
	double margin = LEAST_STEP * search->usage->wait;
	bool is_better = (!best->count || saving > best->saving + margin) &&
			 (order->size <= search->declared->size ||
			  arrangement_parts_threads(search->declared)) &&
			 search_is_safe(search, order);

	if (!is_better) {
		arrangement_free(order);
		return false;
	}
	new_layout_free(best);
	*best = (struct new_layout){ { *order }, 1, saving };
	return true;
}

/* With the block that begins at `first` put before the member at `to`. */
static struct arrangement with_block_moved(const struct arrangement *from, size_t first, size_t to)
{
	struct arrangement moved = *from;
	size_t end = reordering_block_end(from, first, BOND_ORDER);

	memset(&moved.members, 0, sizeof(moved.members));
	for (size_t i = 0; i <= from->members.count; i++) {
		for (size_t j = first; i == to && j < end; j++)
			vector_push(&moved.members, from->members.at[j]);
		if (i < first || (i >= end && i < from->members.count))
			vector_push(&moved.members, from->members.at[i]);
	}
	arrangement_place(&moved);
	return moved;
}

static bool can_go_before(const struct arrangement *order, size_t index)
{
	if (index == order->members.count)
		return order->members.at[index - 1].pin == PIN_NONE;
	return order->members.at[index].bond == BOND_NONE &&
	       order->members.at[index].pin != PIN_FRONT;
}

/* Hill climbing, which among other things keeps a group from straddling two lines. */
static void improve(const struct layout_search *search, struct new_layout *best)
{
	const struct arrangement *order = best->parts;
	size_t count = order->members.count, tries = MOST_WORK / (count + CACHE_LINE);

	for (size_t first = 0, unchanged = 0; unchanged < count && tries;
	     first = (first + 1) % count, unchanged++) {
		for (size_t to = 0; to <= count && tries; to++) {
			if (order->members.at[first].pin != PIN_NONE ||
			    order->members.at[first].bond != BOND_NONE || to == first ||
			    !can_go_before(order, to))
				continue;
			struct arrangement moved = with_block_moved(order, first, to);

			tries--;
			if (offer(search, &moved, best))
				unchanged = 0;
		}
	}
}

void search_order(const struct layout_search *search, struct new_layout *best)
{
	AUTO(arrangement_free) struct arrangement members = arrangement_copy(search->declared);
	bool parts_threads = arrangement_parts_threads(search->declared);
	size_t leads = MIN(MAX(search->usage->visits.count, 1), MOST_LEADS);

	new_layout_free(best);
	/* The last start aims at size alone. */
	for (size_t lead = 0; lead <= leads && !(parts_threads && best->count); lead++) {
		struct new_layout found = { 0 };
		struct arrangement order;

		if (lead < leads)
			search_arrange(search, &members, lead, &order);
		else
			reorder(&members, false, search->separation, &order);
		if (!offer(search, &order, &found))
			continue;
		if (!parts_threads)
			improve(search, &found);
		offer(search, found.parts, best);
	}
}
