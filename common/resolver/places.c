/* Traces a code address to its mapping and module. */
#include "common/resolver/resolver_state.h"

struct place resolver_locate(struct resolver *resolver, struct process *process, enum cpu_mode mode,
			     uint64_t address)
{
	struct place place = { .module = resolver->modules.unknown };

	if (mode == MODE_KERNEL) {
		place.mapping = kernel_space_find(&resolver->kernel, address, resolver->round);
		place.module = resolver->kernel.nameless;
	} else if (mode == MODE_USER) {
		place.mapping = address_space_find(&process->space, address);
	}
	if (place.mapping && place.mapping->module) {
		place.module = place.mapping->module;
		address -= place.mapping->bias;
		if (place.module == resolver->modules.anonymous) {
			place.point = resolver_jit_point(resolver, process, place.mapping, address);
			place.module = process->jit;
			return place;
		}
	} else {
		place.mapping = NULL;
	}
	place.point = module_point(place.module, address);
	return place;
}

uint32_t resolver_mapping_row(struct resolver *resolver, struct place place)
{
	return place.mapping && !place.module->jit
		       ? batch_builder_mapping(&resolver->builder, place.mapping)
		       : NO_ID;
}
