#include "common/resolver/walk.h"

bool walk_is_in_sampled_function(const struct walk *walk, struct place place)
{
	return place.module == walk->sampled.module &&
	       place.module->functions.at[place.point->function].key == walk->sampled.start;
}

struct place walk_locate(struct walk *walk, enum cpu_mode mode, uint64_t ip, bool interrupted)
{
	if (!walk->depth)
		walk->innermost_mode = mode;
	return resolver_locate(walk->resolver, walk->process, mode, ip - !interrupted);
}

/* False if it can't be the caller. */
static bool check_caller(struct walk *walk, struct place place)
{
	enum call_match match = call_site_match(place.module, place.point, &walk->sampled);

	walk->is_unproven |= match != CALL_MATCHES;
	return match != CALL_DIFFERS;
}

bool walk_add(struct walk *walk, struct place place)
{
	if (!walk->depth && walk->sampled.module && !walk_is_in_sampled_function(walk, place))
		return ++walk->passed < MAX_STACK_DEPTH;
	if (walk->depth == 1 && walk->doubts_caller && !check_caller(walk, place))
		return false;
	if (walk->depth == MAX_STACK_DEPTH)
		walk->cause = CUT_BY_DEPTH;
	if (walk->depth == MAX_STACK_DEPTH ||
	    (walk->depth && !place.mapping && place.module != walk->resolver->kernel.nameless))
		return false;
	if (walk->addresses)
		vector_push(walk->addresses,
			    place.point->key + (place.mapping ? place.mapping->bias : 0));
	else
		walk->locations[walk->depth] =
			batch_builder_location(&walk->resolver->builder, place.module, place.point);
	walk->depth++;
	return true;
}

/* The width of addresses is the kernel's choice. It puts the vDSO near the top. */
uint64_t walk_signature_bits(const struct arch *arch, const struct process *process)
{
	if (!arch->signs_return_addresses || !process->space.mappings.count)
		return 0;
	return ~(UINT64_MAX >>
		 __builtin_clzll((vector_last(&process->space.mappings).end - 1) | 1));
}

void walk_shorten(struct walk *walk, size_t depth)
{
	if (walk->addresses)
		walk->addresses->count -= walk->depth - depth;
	walk->depth = depth;
}
