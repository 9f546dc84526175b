#include "report/views/comparison/causes.h"

#include <math.h>

#include "report/views/comparison/blind_spots.h"
#include "report/workspace/counts.h"

/* Of the total's growth. Of many rows, some would stand out from the spread by chance. */
#define LEAST_PART 0.05

/* With one run a side, how many standard errors of sampling a growth must exceed. */
#define LEAST_ERRORS 3

enum {
	MOST_CAUSES = 10
};

struct cause {
	const char *key; /* its name */
	double_vector values[SIDES];
	double variance; /* of the growth, from sampling alone */
	double growth;
};

struct search {
	struct comparison *comparison;
	const struct total *total;
	const sort_key_vector *keys;
	bool is_for_members;
	struct arena strings;
	KEY_TABLE(struct cause) causes;
	/* Of the side that is being read. */
	KEY_TABLE(struct {
		struct {
			uint64_t parent; /* an index here, or NO_ID */
			uint64_t id;
		} key;
		const char *name;
	}) names;
	/* These are for each run. */
	double whole[SIDES];
	double unseen[SIDES];
};

static const char *name_of(struct search *s, enum side side, const struct cell_key *cell,
			   struct code_frame frame)
{
	struct pairing *pairing = &s->comparison->pairings[side];
	uint64_t parent = NO_ID;
	const char *name = NULL;

	vector_each(key, s->keys) {
		uint64_t id = (*key)->id_of(pairing->own, cell, &frame);
		__auto_type known = key_table_get(&s->names, { parent, id });

		if (!known->name) {
			AUTO_FREE char *text =
				must_format("%s%s%s", name ?: "", name ? " / " : "",
					    pairing_name(pairing, *key, id, &s->strings));

			known->name = string_table_intern(
				&s->comparison->workspace->profile.catalog.strings, text);
		}
		name = known->name;
		parent = known - s->names.at;
	}
	return name;
}

static bool is_unseen(const struct search *s, struct workspace *workspace,
		      const struct cell_key *cell)
{
	vector_each(key, s->keys)
		if (blind_spot_test(workspace, *key, cell) == OUT_OF_SIGHT)
			return true;
	return false;
}

static bool has_member(struct workspace *workspace, const struct cell_key *cell)
{
	return workspace->profile.catalog.events.at[cell->event].role != ROLE_OTHER &&
	       typing_with_caller(workspace->typing, cell).spot.type;
}

static void read_side(struct search *s, enum side side)
{
	const struct runs *runs = &s->comparison->runs;
	struct workspace *workspace = comparison_side(s->comparison, side);
	AUTO(paths_forget)
	struct paths paths = workspace_paths(workspace, sort_keys_need_lines(s->keys));

	if (s->is_for_members && workspace->load->may_need_types)
		code_expect_only_sampled_types(workspace->code);
	vector_each(cell, &workspace->profile.cells) {
		double value =
			yardstick_measure(&s->total->yardstick, side, &workspace->profile, cell);

		if (!value || !workspace_counts(workspace, &paths, cell))
			continue;
		s->whole[side] += value / (double)runs->count[side];
		if (is_unseen(s, workspace, &cell->key))
			s->unseen[side] += value / (double)runs->count[side];
		if (s->is_for_members && !has_member(workspace, &cell->key))
			continue;
		struct cause *cause =
			key_table_get(&s->causes, name_of(s, side, &cell->key,
							  paths_own_frame(&paths, &cell->key)));

		if (!cause->values->at)
			runs_zero_values(runs, cause->values);
		cause->values[side].at[runs->of_recording[side].at[cell->key.recording]] += value;
		if (!event_is_exact(&workspace->profile.catalog.events.at[cell->key.event]))
			cause->variance += pow(value / (double)runs->count[side], 2) /
					   (double)cell->cost.samples;
	}
	key_table_free(&s->names);
}

static void weigh_causes(struct search *s)
{
	double least = LEAST_PART * s->whole[SIDE_BASE] * fabs(expm1(s->total->shift.estimate));

	/* If the base's binary is gone, each of the new one's members would seem to have grown. */
	least += MAX(s->unseen[SIDE_BASE] - s->unseen[SIDE_NEW], 0);
	vector_each(cause, &s->causes) {
		struct shift shift = shift_between(cause->values, s->comparison->runs.are_paired);
		double margin = shift.freedom ? shift_margin(shift, CHANCE_BELOW_INTERVAL)
					      : LEAST_ERRORS * sqrt(cause->variance);

		if (shift.estimate > least && shift.estimate > margin)
			cause->growth = shift.estimate;
	}
}

static int compare_causes(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;

	return COMPARE(b->growth, a->growth) ?: strcmp(a->key, b->key);
}

static growth_vector search(struct search s)
{
	growth_vector grown = { 0 };

	for (enum side side = 0; side < SIDES; side++)
		read_side(&s, side);
	weigh_causes(&s);
	vector_sort(&s.causes, compare_causes);
	vector_each(cause, &s.causes) {
		struct growth growth = { .name = cause->key };

		for (enum side side = 0; side < SIDES; side++) {
			growth.typical[side] = trimmed_mean(&cause->values[side]);
			growth.percent_of[side] = 100 * cause->growth / s.whole[side];
		}
		if (cause->growth && s.whole[SIDE_BASE] && grown.count < MOST_CAUSES)
			vector_push(&grown, growth);
		runs_free_values(cause->values);
	}
	key_table_free(&s.causes);
	arena_free(&s.strings);
	return grown;
}

growth_vector causes_among_functions(struct comparison *comparison, const struct total *total)
{
	const struct sort_key *function = sort_key_named("sym");

	return search((struct search){ comparison, total,
				       .keys = &(sort_key_vector){ &function, 1, 1 } });
}

/* Takes `grown`. */
static void add_rows(struct gate_outcome *outcome, const char *kind, const struct total *total,
		     growth_vector grown)
{
	vector_each(growth, &grown) {
		AUTO_FREE char *before = total_format(growth->typical[SIDE_BASE],
						      total->yardstick.unit),
			       *after = total_format(growth->typical[SIDE_NEW],
						     total->yardstick.unit);

		vector_push(&outcome->rows,
			    { must_format("%s%s (%s, was %s)", kind, growth->name, after, before),
			      growth->percent_of[SIDE_BASE] });
	}
	vector_free(&grown);
}

void causes_find(struct comparison *comparison, const struct total *total,
		 struct gate_outcome *outcome)
{
	const struct sort_key *member = sort_key_named("member");

	add_rows(outcome, "", total,
		 comparison->is_about_types
			 ? causes_among_functions(comparison, total)
			 : search((struct search){ comparison, total,
						   .keys = comparison->request->table.keys }));
	/* Instructions are no member's, but the misses in the estimated cycles are. */
	if (counts_are_all(comparison->workspace))
		total = &vector_last(&comparison->totals);
	add_rows(outcome, "member ", total,
		 search((struct search){ comparison, total, &(sort_key_vector){ &member, 1, 1 },
					 .is_for_members = true }));
}
