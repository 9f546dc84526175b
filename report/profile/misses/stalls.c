/*
 * Accesses whose line is not known miss as their instruction's other samples do. Failing those,
 * the code around it tells: that runs about as often as it does, so an access with dozens of times
 * the ticks of all of that has waited for RAM. A hit in a chain of dependent work can have ten
 * times as many. So can a chase of hits have all of them, which only a stand-in rules out.
 */
#include "report/profile/misses/evidence.h"

enum {
	NEARBY_BYTES = 48,
	/* Added to the ticks nearby, so that a few samples are no stall. */
	SPARE_TICKS = 4,
	LEAST_RATIO = 15,
	SURE_RATIO = 30,
};

static int compare_places(const void *left, const void *right)
{
	const struct sampled_instruction *a = *(struct sampled_instruction *const *)left,
					 *b = *(struct sampled_instruction *const *)right;

	return COMPARE(a->key.function, b->key.function) ?: COMPARE(a->key.address, b->key.address);
}

static bool is_near(const struct sampled_instruction *a, const struct sampled_instruction *b)
{
	return a->key.function == b->key.function &&
	       a->key.address - b->key.address + NEARBY_BYTES <= 2 * (uint64_t)NEARBY_BYTES;
}

/* Leaves out its misses, and what may well be another stall like `own`. */
static float quick_ticks(const struct sampled_instruction *other,
			 const struct sampled_instruction *own)
{
	return other->ticks - other->misses -
	       (4 * other->unplaced >= own->unplaced ? other->unplaced : 0);
}

static float miss_by_stall(struct sampled_instruction **sorted, size_t count, size_t place)
{
	const struct sampled_instruction *own = sorted[place];
	float nearby = SPARE_TICKS;

	for (size_t i = place; i-- && is_near(own, sorted[i]);)
		nearby += quick_ticks(sorted[i], own);
	for (size_t i = place + 1; i < count && is_near(own, sorted[i]); i++)
		nearby += quick_ticks(sorted[i], own);
	return ramp(own->unplaced / nearby, LEAST_RATIO, SURE_RATIO);
}

void misses_from_stalls(struct evidence_window *window)
{
	AUTO_VECTOR VECTOR(struct sampled_instruction *) sorted = { 0 };

	vector_each(instruction, &window->instructions)
		vector_push(&sorted, instruction);
	vector_sort(&sorted, compare_places);
	for (size_t i = 0; i < sorted.count; i++) {
		struct sampled_instruction *own = sorted.at[i];

		if (!own->unplaced)
			continue;
		float by_stall = window->has_hints ? miss_by_stall(sorted.at, sorted.count, i) : 0;

		own->unplaced_miss = (own->misses + by_stall) / (own->placed + 1);
	}
	vector_each(access, &window->accesses)
		if (!access->line)
			access->miss = window->instructions.at[access->instruction].unplaced_miss;
}
