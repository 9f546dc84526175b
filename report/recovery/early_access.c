#include "report/recovery/early_access.h"

#include "report/recovery/access_shape.h"
#include "report/recovery/analysis.h"

/* Structs of one family may begin alike with no base struct, as with a link and a tag. */
enum {
	SHARED_HEAD = 16
};

static bool goes_through(const struct analysis *analysis, uint32_t index, uint32_t root)
{
	return analysis->effects[index].access_count &&
	       analysis->values.at[index].addresses->root == root &&
	       access_is_explicit(analysis->effects[index].accesses);
}

static bool is_used_past_head(const struct analysis *analysis, uint32_t root,
			      const struct type *type)
{
	const struct block *made_in = &analysis->blocks.at[analysis->values.roots.at[root].block];
	int64_t head = MAX(type->members->size, SHARED_HEAD);

	for (uint32_t i = made_in->first; i < made_in->end; i++)
		if (goes_through(analysis, i, root) &&
		    analysis->values.at[i].addresses->offset >= head)
			return true;
	return false;
}

static bool fits_everywhere(struct analysis *analysis, uint32_t root, struct fact guess)
{
	struct reading unused;

	for (uint32_t i = 0; i < analysis->graph->instructions.count; i++) {
		if (!goes_through(analysis, i, root))
			continue;
		guess.position = analysis->values.at[i].addresses->offset;
		if (!fact_read(&guess, access_shape_of(analysis, i, 0), &unused))
			return false;
	}
	return true;
}

void early_access_add_fact(struct analysis *analysis, uint32_t root, struct fact_set *facts)
{
	uint32_t last = analysis->seeds.last_of_root[root];
	struct seed *seed = last ? &analysis->seeds.all.at[last - 1] : NULL;

	if (!seed || seed->previous || seed->fact.position ||
	    seed->fact.flags & (FACT_GUESSED | FACT_MAY_BE_MEMBER) ||
	    seed->fact.type->kind != TYPE_STRUCT || !seed->fact.type->member_count)
		return;
	struct fact guess = fact_make(seed->fact.type, 0, FACT_GUESSED);

	/* A void * may well be of another type on each path. */
	if (!seed->early_access_is_judged)
		seed->has_early_access = !key_table_find(&analysis->seeds.void_pointers,
							 (struct value){ root, 0 }) &&
					 is_used_past_head(analysis, root, guess.type) &&
					 fits_everywhere(analysis, root, guess);
	seed->early_access_is_judged = true;
	if (seed->has_early_access)
		fact_set_add_by(facts, guess, RULE_EARLY_ACCESS);
}
