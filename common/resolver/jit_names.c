/* Gives each process that runs anonymous code a module of its own, and keeps its names current. */
#include "common/resolver/jit/jit_map.h"
#include "common/resolver/resolver_state.h"

static void inherit_names(const struct binary_source *source, const struct process *process,
			  const struct mapping *mapping)
{
	struct jit_map *map = process->jit->jit;

	jit_map_inherit(map,
			source->find_jit_map(source->context, process->founder, mapping->time));
	if (process->parent_pid != process->founder)
		jit_map_inherit(map, source->find_jit_map(source->context, process->parent_pid,
							  mapping->time));
}

struct module *resolver_jit_module(struct resolver *resolver, struct process *process,
				   const struct mapping *mapping)
{
	const struct binary_source *source = &resolver->setup.binaries;

	if (!process->jit) {
		AUTO_FREE char *name = must_format("[jit:%u]", process->pid);
		/* The id tells apart the programs that had this pid. */
		AUTO_FREE char *id = must_format("%u.%u", process->generation, process->execs);

		process->jit = module_store_add(&resolver->modules,
						binary_create(BINARY_ANONYMOUS, name, id, NULL));
		process->jit->jit = jit_map_create(
			source->find_jit_map
				? source->find_jit_map(source->context, process->pid, mapping->time)
				: (struct jit_source){ .folder = -1 });
		if (source->find_jit_map && process->founder)
			inherit_names(source, process, mapping);
	}
	/* Code is named before it runs, and its records wait a round, so once a round is enough. */
	if (process->jit->checked_in_round != resolver->round) {
		process->jit->checked_in_round = resolver->round;
		if (jit_map_update(process->jit->jit, false))
			module_forget_points(process->jit);
	}
	return process->jit;
}

/* Some compilers write their map only when asked to, or as they exit. */
void resolver_add_late_names(struct resolver *resolver, bool is_last, bool sweeping)
{
	vector_each(each, &resolver->modules.files) {
		struct module *module = *each;

		if (!module->jit || !module->nameless.count)
			continue;
		if (jit_map_update(module->jit, is_last || (sweeping && !module->in_use)))
			module_forget_points(module);
		vector_each(address, &module->nameless) {
			struct symbol symbol = jit_map_find(module->jit, address->key);

			if (symbol.name && !batch_builder_is_full(&resolver->builder)) {
				batch_builder_late_name(&resolver->builder, module, &symbol);
				address->named = true;
			}
		}
		key_table_retain(address, &module->nameless, !address->named);
	}
}
