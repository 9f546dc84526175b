/* Decides in which blocks each seed holds. */
#include "report/recovery/analysis.h"

enum direction {
	BACKWARD,
	FORWARD
};

/* What is known of a seed in one block. HOLDS and ESCAPES are shifted left by the direction. */
enum {
	ATTESTED = 1,
	JUDGED = 2,
	HOLDS = 4,   /* every path from here meets the seed */
	ESCAPES = 16 /* some path doesn't */
};

static uint64_t pair(uint32_t seed, uint32_t block)
{
	return (uint64_t)seed << 32 | block;
}

void seeds_attest_in(struct analysis *analysis, uint32_t id, struct statement statement)
{
	struct seed *seed = &analysis->seeds.all.at[id];
	bool added;
	struct attestation *attestation =
		key_table_add(&analysis->seeds.attested, &added, pair(id, statement.block));

	if (!added)
		return;
	attestation->rule = statement.rule;
	attestation->index = statement.index;
	attestation->previous = seed->last_attestation;
	seed->last_attestation = analysis->seeds.attested.count;
	seed->marks_are_current = false;
}

static uint8_t *marks_of(struct analysis *analysis, struct seed *seed)
{
	if (seed->marks_are_current)
		return seed->marks;
	seed->marks = seed->marks ?: arena_alloc(&analysis->seeds.marks, analysis->blocks.count);
	memset(seed->marks, 0, analysis->blocks.count);
	for (uint32_t next = seed->last_attestation; next;
	     next = analysis->seeds.attested.at[next - 1].previous)
		seed->marks[(uint32_t)analysis->seeds.attested.at[next - 1].key] = ATTESTED;
	seed->marks_are_current = true;
	return seed->marks;
}

/* Marks the path that avoids the seed, so that later searches can stop when they reach it. */
static bool escape_from(const struct analysis *analysis, uint32_t step, uint8_t *marks,
			enum direction direction)
{
	for (; step != NO_ID; step = analysis->seeds.search[step].came_from)
		marks[analysis->seeds.search[step].block] |= ESCAPES << direction;
	return false;
}

/* Whether every path from `start`, to the root's definition or to an exit, meets the seed. */
static bool on_every_path(struct analysis *analysis, uint8_t *marks, uint32_t made_in,
			  uint32_t start, enum direction direction)
{
	struct search_step *search = analysis->seeds.search;
	uint32_t count = 0;
	bool met = false;

	analysis->seeds.visit_marks[start] = ++analysis->seeds.visit;
	search[count++] = (struct search_step){ start, NO_ID };
	/* Breadth first, since a path that fails is usually a short one. */
	for (uint32_t step = 0; step < count; step++) {
		uint32_t id = search[step].block;
		const struct block *block = &analysis->blocks.at[id];

		if (marks[id] & ESCAPES << direction ||
		    (direction == BACKWARD ? id == made_in || block->is_entrance : block->leaves))
			return escape_from(analysis, step, marks, direction);
		vector_each(next,
			    direction == BACKWARD ? &block->predecessors : &block->successors) {
			/* Once the definition runs again, the root stands for another object. */
			if ((direction == FORWARD && *next == made_in) ||
			    marks[*next] & ESCAPES << direction)
				return escape_from(analysis, step, marks, direction);
			if (analysis->seeds.visit_marks[*next] == analysis->seeds.visit)
				continue;
			analysis->seeds.visit_marks[*next] = analysis->seeds.visit;
			if (marks[*next] & (ATTESTED | HOLDS << direction))
				met = true;
			else
				search[count++] = (struct search_step){ *next, step };
		}
	}
	marks[start] |= met ? HOLDS << direction : 0;
	return met;
}

enum rule seeds_reach(struct analysis *analysis, uint32_t id, uint32_t block)
{
	struct seed *seed = &analysis->seeds.all.at[id];

	if (!seed->marks_are_current && key_table_find(&analysis->seeds.attested, pair(id, block)))
		return RULE_NONE;
	uint32_t made_in = analysis->values.roots.at[seed->key.root].block;
	uint8_t *marks = marks_of(analysis, seed);

	if (marks[block] & ATTESTED)
		return RULE_NONE;
	if (!(marks[block] & JUDGED) && !on_every_path(analysis, marks, made_in, block, BACKWARD))
		on_every_path(analysis, marks, made_in, block, FORWARD);
	marks[block] |= JUDGED;
	if (marks[block] & HOLDS << BACKWARD)
		return RULE_EARLIER_USE;
	return marks[block] & HOLDS << FORWARD ? RULE_LATER_USE : RULE_OTHER_PATH;
}

/* What a phi node tells of its operand was stated in the next block. */
static bool is_stated_after(const struct analysis *analysis, uint32_t id, uint32_t block)
{
	const struct attestation *own = key_table_find(&analysis->seeds.attested, pair(id, block));

	return own && own->rule == RULE_PHI_OPERAND;
}

static void add_holding(struct analysis *analysis, uint32_t root, uint32_t block, uint32_t guessed,
			struct fact_set *facts)
{
	for (uint32_t next = analysis->seeds.last_of_root[root]; next;
	     next = analysis->seeds.all.at[next - 1].previous) {
		struct fact fact = analysis->seeds.all.at[next - 1].fact;

		if ((fact.flags & FACT_GUESSED) != guessed ||
		    analysis->seeds.all.at[next - 1].is_refuted)
			continue;
		enum rule reach = seeds_reach(analysis, next - 1, block);

		if (reach == RULE_NONE && !is_stated_after(analysis, next - 1, block))
			fact.flags |= FACT_ATTESTED;
		if (reach != RULE_OTHER_PATH)
			fact_set_add(facts, fact);
	}
}

void seeds_holding(struct analysis *analysis, uint32_t root, uint32_t block, struct fact_set *facts)
{
	add_holding(analysis, root, block, 0, facts);
}

void seeds_guessed(struct analysis *analysis, uint32_t root, uint32_t block, struct fact_set *facts)
{
	add_holding(analysis, root, block, FACT_GUESSED, facts);
}
