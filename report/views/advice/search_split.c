#include "report/views/advice/reordering.h"
#include "report/views/advice/search.h"

enum {
	MOST_VISITS_TRIED = 8,
	MOST_THRESHOLDS = 64,
};

/* A split is much more work than an order, so it must save this share of the waiting left. */
#define LEAST_SHARE 0.25

struct splitting {
	const struct layout_search *search;
	size_t count;	/* of the members */
	bool *is_fixed; /* it must stay in the first part */
	double *heat;	/* the waiting of the visits that use it */
	uint8_t *parts; /* where it is so far */
	uint8_t *trial;
	uint8_t *chosen; /* the trial that gave `best` */
	bool *is_selected;
	size_t part_count;
	struct new_layout best;
};

/* Any member of a last union may be the array that runs past the end. */
static bool ends_open(const struct type *type)
{
	if (type->kind == TYPE_STRUCT && type->member_count)
		return ends_open(type->members[type->member_count - 1].type);
	for (size_t i = 0; type->kind == TYPE_UNION && i < type->member_count; i++)
		if (ends_open(type->members[i].type))
			return true;
	return layout_flexible_start(type, false) >= 0;
}

/* The spacing of the objects shows whether they are longer than their type. */
static bool tail_can_move(const struct splitting *s)
{
	const struct arrangement *declared = s->search->declared;

	return s->search->usage->spacing != SPACING_LOOSE && !declared->keeps_end &&
	       !ends_open(declared->type);
}

static void find_fixed(struct splitting *s)
{
	AUTO(arrangement_free) struct arrangement order = { 0 };

	reorder(s->search->declared, false, NULL, &order);
	vector_each(placed, &order.members)
		s->is_fixed[placed->member - order.type->members] =
			placed->pin == PIN_FRONT || (placed->pin == PIN_END && !tail_can_move(s));
}

static void build_part(const struct splitting *s, size_t part, struct arrangement *to)
{
	const struct arrangement *declared = s->search->declared;
	AUTO(arrangement_free) struct arrangement members = arrangement_copy(declared);

	members.members.count = 0;
	members.is_split_off = part;
	for (size_t i = 0; i < s->count; i++)
		if (s->trial[i] == part)
			vector_push(&members.members, declared->members.at[i]);
	if (!part && s->search->usage->spacing != SPACING_ARRAY)
		reordering_add_link(&members);
	search_arrange(s->search, &members, 0, to);
}

/* Moves the blocks of `part` that have a selected member, or else the others, to a new part. */
static void try_moving(struct splitting *s, size_t part, bool selected)
{
	AUTO(new_layout_free) struct new_layout layout = { .count = s->part_count + 1 };
	size_t moved = 0, left = 0;

	for (size_t first = 0, end; first < s->count; first = end) {
		bool is_selected = false;

		end = reordering_block_end(s->search->declared, first, BOND_ORDER);
		for (size_t i = first; i < end; i++)
			is_selected |= s->is_selected[i];
		bool moves =
			s->parts[first] == part && !s->is_fixed[first] && is_selected == selected;

		memset(s->trial + first, moves ? (int)s->part_count : s->parts[first], end - first);
		moved += moves;
		left += !moves && s->parts[first] == part;
	}
	if (!moved || !left)
		return;
	for (size_t i = 0; i < layout.count; i++)
		build_part(s, i, &layout.parts[i]);
	layout.saving = cost_model_saving(s->search->model, layout.parts, layout.count);
	/* Between near equals the earlier wins, which leaves the hot members where they are. */
	if (layout.saving <= s->best.saving * (s->best.count ? 1.02 : 1))
		return;
	for (size_t i = 0; i < layout.count; i++)
		if (!search_is_safe(s->search, &layout.parts[i]))
			return;
	new_layout_free(&s->best);
	s->best = layout;
	layout.count = 0;
	memcpy(s->chosen, s->trial, s->count);
}

static void try_selection(struct splitting *s)
{
	for (size_t part = 0; part < s->part_count; part++) {
		try_moving(s, part, false);
		/* Behind a pointer, hot members would cost a further miss. */
		if (s->search->usage->spacing == SPACING_ARRAY)
			try_moving(s, part, true);
	}
}

/* Selects the members of at least some heat, and then those of each visit. */
static void try_all(struct splitting *s)
{
	const struct type_usage *usage = s->search->usage;
	double least = 0;

	for (size_t round = 0; round < MOST_THRESHOLDS; round++) {
		double next = 0;

		for (size_t i = 0; i < s->count; i++) {
			s->is_selected[i] = s->heat[i] > least;
			if (s->is_selected[i] && (!next || s->heat[i] < next))
				next = s->heat[i];
		}
		if (!next)
			break;
		try_selection(s);
		least = next;
	}
	vector_each(visit, &usage->visits) {
		if (visit - usage->visits.at == MOST_VISITS_TRIED)
			break;
		memset(s->is_selected, 0, s->count);
		vector_each(use, &visit->uses)
			s->is_selected[use->member] = true;
		try_selection(s);
	}
}

static void add_parts(struct splitting *s, double saved, double least, struct new_layout *best)
{
	const struct type_usage *usage = s->search->usage;

	while (s->part_count < (usage->spacing == SPACING_ARRAY ? MOST_PARTS : 2)) {
		double left = usage->wait - saved / cost_model_gain(usage, 1);

		s->best = (struct new_layout){ .saving = saved + MAX(least, LEAST_SHARE * left) };
		try_all(s);
		if (!s->best.count)
			return;
		new_layout_free(best);
		*best = s->best;
		saved = best->saving;
		memcpy(s->parts, s->chosen, s->count);
		s->part_count++;
	}
}

void search_split(const struct layout_search *search, const struct new_layout *order, double least,
		  struct new_layout *best)
{
	size_t count = search->declared->members.count;
	AUTO_FREE bool *flags = must_calloc(2 * count, sizeof(*flags));
	AUTO_FREE uint8_t *parts = must_calloc(3 * count, sizeof(*parts));
	AUTO_FREE double *heat = must_calloc(count, sizeof(*heat));
	struct splitting s = { .search = search,
			       .count = count,
			       .is_fixed = flags,
			       .is_selected = flags + count,
			       .heat = heat,
			       .parts = parts,
			       .trial = parts + count,
			       .chosen = parts + 2 * count,
			       .part_count = 1 };

	new_layout_free(best);
	find_fixed(&s);
	vector_each(visit, &search->usage->visits)
		vector_each(use, &visit->uses)
			heat[use->member] += use->chance * visit->wait;
	add_parts(&s, order->count ? order->saving : 0, least, best);
}
