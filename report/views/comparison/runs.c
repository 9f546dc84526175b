#include "report/views/comparison/runs.h"

#include "common/base/text.h"

struct turn {
	const char *series;
	uint64_t round;
	uint64_t start; /* in seconds */
	uint64_t first_time;
	enum side side;
	uint32_t recording;
};

typedef VECTOR(struct turn) turn_vector;

static bool differ_in(const struct recording *a, const struct recording *b, const char *name)
{
	return strcmp(recording_property(a, name), recording_property(b, name));
}

/* callgrind writes a file for each thread and each dump of a process. Gives the first of them. */
static uint32_t first_of_run(const struct profile *profile, uint32_t id, const u32_vector *firsts)
{
	const struct recording *all = profile->recordings.at;
	uint32_t first = id;

	for (uint32_t other = 0; other < id && *recording_property(&all[id], "pid"); other++) {
		if (differ_in(&all[id], &all[other], "pid"))
			continue;
		/* In containers, each run may well have the same pid. */
		if (!differ_in(&all[id], &all[other], "part") &&
		    !differ_in(&all[id], &all[other], "thread")) {
			if (first == firsts->at[other])
				first = id;
		} else if (firsts->at[other] == other) {
			first = other;
		}
	}
	return first;
}

static struct turn turn_of(const struct profile *profile, enum side side, uint32_t id)
{
	const struct recording *recording = &profile->recordings.at[id];

	return (struct turn){ recording_property(recording, PROPERTY_SERIES),
			      strtoull(recording_property(recording, PROPERTY_RUN), NULL, 10),
			      recording_start(recording),
			      recording->first_time,
			      side,
			      id };
}

static int compare_rounds(const struct turn *a, const struct turn *b)
{
	return strcmp(a->series, b->series) ?: COMPARE(a->round, b->round);
}

static int compare_turns(const void *left, const void *right)
{
	const struct turn *a = left, *b = right;
	int order = compare_rounds(a, b) ?: COMPARE(a->start, b->start);

	order = order ?: COMPARE(a->first_time, b->first_time);
	return order ?: COMPARE(a->side, b->side) ?: COMPARE(a->recording, b->recording);
}

static bool sides_take_turns(const turn_vector *turns)
{
	for (size_t i = 0; i < turns->count; i += 2)
		if (i + 1 == turns->count || turns->at[i].side == turns->at[i + 1].side ||
		    compare_rounds(&turns->at[i], &turns->at[i + 1]))
			return false;
	return turns->count > SIDES;
}

void runs_find(struct runs *runs, const struct profile *const sides[SIDES])
{
	AUTO_VECTOR turn_vector turns = { 0 };
	u32_vector firsts[SIDES] = { 0 };

	for (enum side side = 0; side < SIDES; side++) {
		for (uint32_t id = 0; id < sides[side]->recordings.count; id++)
			if (*vector_push(&firsts[side],
					 first_of_run(sides[side], id, &firsts[side])) == id)
				vector_push(&turns, turn_of(sides[side], side, id));
		vector_resize(&runs->of_recording[side], firsts[side].count);
	}
	vector_sort(&turns, compare_turns);
	runs->are_paired = sides_take_turns(&turns);
	vector_each(turn, &turns)
		runs->of_recording[turn->side].at[turn->recording] = runs->count[turn->side]++;
	for (enum side side = 0; side < SIDES; side++) {
		uint32_t *run_of = runs->of_recording[side].at;

		for (size_t id = 0; id < firsts[side].count; id++)
			run_of[id] = run_of[firsts[side].at[id]];
		vector_free(&firsts[side]);
	}
}

void runs_free(struct runs *runs)
{
	for (enum side side = 0; side < SIDES; side++)
		vector_free(&runs->of_recording[side]);
}

void runs_zero_values(const struct runs *runs, double_vector values[SIDES])
{
	for (enum side side = 0; side < SIDES; side++)
		values[side] = (double_vector){ must_calloc(runs->count[side], sizeof(double)),
						runs->count[side], runs->count[side] };
}

void runs_free_values(double_vector values[SIDES])
{
	for (enum side side = 0; side < SIDES; side++)
		vector_free(&values[side]);
}

char *runs_describe(const struct runs *runs)
{
	size_t before = runs->count[SIDE_BASE], after = runs->count[SIDE_NEW];

	if (before != after)
		return must_format("%zu run%s against %zu", after, plural(after), before);
	return must_format("%zu run%s a side%s", after, plural(after),
			   runs->are_paired ? ", in pairs" : "");
}
