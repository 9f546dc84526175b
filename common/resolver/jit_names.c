/* Gives each process that runs anonymous code a module of its own, and keeps its names current. */
#include <time.h>

#include "common/base/files.h"
#include "common/resolver/jit/jit.h"
#include "common/resolver/resolver_state.h"
#include "common/resolver/runtimes/hotspot.h"

static struct jit_source map_of(const struct binary_source *source, uint32_t pid, uint64_t time)
{
	return source->find_jit_map ? source->find_jit_map(source->context, pid, time)
				    : (struct jit_source){ .folder = -1 };
}

/* `time` is that of a mapping of its code. */
static struct module *module_of(struct resolver *resolver, struct process *process, uint64_t time)
{
	const struct binary_source *source = &resolver->setup.binaries;

	if (process->jit)
		return process->jit;
	AUTO_FREE char *name = must_format(JIT_PREFIX "%u]", process->pid);
	/* The id tells apart the programs that had this pid. */
	AUTO_FREE char *id = must_format("%u.%u", process->generation, process->execs);
	struct jit *jit = jit_create(resolver->arch, map_of(source, process->pid, time),
				     source->open_memory ? source->open_memory(process->pid) : -1);

	jit->space.is_hindsight = !source->open_memory;
	jit->heritage = TAKE(process->heritage);
	process->jit = module_store_add(&resolver->modules,
					binary_create(BINARY_ANONYMOUS, name, id, NULL));
	process->jit->jit = jit;
	process->jit->is_hotspot = resolver->arch->pushed_by_call && hotspot_is_in(&process->space);
	return process->jit;
}

void resolver_pass_jit_on(struct resolver *resolver, struct process *parent, struct process *child)
{
	vector_each(mapping, &parent->space.mappings) {
		if (mapping->module != resolver->modules.anonymous ||
		    is_kernel_address(mapping->start))
			continue;
		if (!child->heritage) {
			struct jit *jit = module_of(resolver, parent, mapping->time)->jit;

			jit_update(jit, false);
			child->heritage = NEW(struct jit_heritage);
			*child->heritage = (struct jit_heritage){ jit_share(jit), resolver->time,
								  .count = jit->space.additions };
		}
		vector_push(&child->heritage->mappings, { mapping->start, mapping->end });
	}
}

void resolver_take_jit_dump(struct resolver *resolver, struct process *process,
			    const struct mapping_record *record)
{
	const struct binary_source *source = &resolver->setup.binaries;
	const struct perf_event_attr *attr = &resolver->parser.first->attr;

	if (!source->open_jit_dump || !jit_dump_is_name(record->path))
		return;
	struct jit_dump *dump = &module_of(resolver, process, record->time)->jit->dump;

	if (dump->file.fd < 0)
		jit_dump_init(dump, source->open_jit_dump(source->context, record),
			      attr->use_clockid && attr->clockid == CLOCK_MONOTONIC);
}

static struct code_point *current_point(struct module *module, uint64_t address)
{
	if (module->jit->is_stale)
		module_forget_points(module);
	module->jit->is_stale = false;
	return module_point(module, address);
}

struct code_point *resolver_jit_point(struct resolver *resolver, struct process *process,
				      const struct mapping *mapping, uint64_t address)
{
	struct module *module = module_of(resolver, process, mapping->time);
	struct jit *jit = module->jit;
	bool added;

	jit_move_time(jit, resolver->time);
	/* Code is named before it runs, and its records wait a round, so once a round is enough. */
	if (jit->round != resolver->round) {
		jit->round = resolver->round;
		jit_update(jit, false);
	}
	struct code_point *point = current_point(module, address);
	struct module_function *function = &module->functions.at[point->function];

	/* The record of its successor may still be in the compiler's buffer. */
	if (function->checked_in_round != resolver->round) {
		jit->is_stale = jit_finds_overwritten(jit, address);
		point = current_point(module, address);
		function = &module->functions.at[point->function];
		function->checked_in_round = resolver->round;
		function->compiled = jit_function_at(jit, address);
	}
	if (function->end && function->compiled) {
		function->compiled->last_named = resolver->time;
	} else if (!function->end) {
		struct nameless_address *nameless = key_table_add(&jit->nameless, &added, address);

		nameless->first_time = added ? resolver->time : nameless->first_time;
		nameless->last_time = resolver->time;
	}
	return point;
}

/* If the address changed hands between its samples, it gets both names, and prep believes neither.
 */
static bool name_late(struct resolver *resolver, struct module *module,
		      const struct nameless_address *address, bool is_last)
{
	struct symbol first = jit_name(module->jit, address->key, address->first_time, true);
	struct symbol last = jit_name(module->jit, address->key, address->last_time, is_last);

	if (!last.name || batch_builder_is_full(&resolver->builder))
		return false;
	struct jit_function *named =
		jit_space_find(&module->jit->space, address->key, address->last_time);

	named->last_named = MAX(named->last_named, address->last_time);
	if (!last.start || (first.name && !first.start)) {
		batch_builder_late_name(
			&resolver->builder, module,
			&(struct symbol){ address->key, address->key + 1, .name = JIT_REUSED_NAME },
			true);
		return true;
	}
	batch_builder_late_name(&resolver->builder, module, &last, false);
	if (first.name && first.name != last.name)
		batch_builder_late_name(&resolver->builder, module, &first, false);
	return true;
}

static void note_fault(struct resolver *resolver, const struct module *module)
{
	const char *fault = jit_dump_fault(&module->jit->dump);

	if (fault && !resolver->jit_dump_fault)
		resolver->jit_dump_fault =
			must_format("the jitdump of %s %s", module->binary->path, fault);
}

/* Most compilers write through a buffer, and some only when asked to, or as they exit. */
void resolver_add_late_names(struct resolver *resolver, bool is_last, bool sweeping)
{
	vector_each(each, &resolver->modules.files) {
		struct module *module = *each;
		struct jit *jit = module->jit;

		if (!jit || !jit->round)
			continue;
		bool has_ended = is_last || (sweeping && !module->in_use);

		jit_update(jit, has_ended);
		vector_each(address, &jit->nameless)
			address->named = name_late(resolver, module, address, has_ended);
		key_table_retain(address, &jit->nameless, !address->named);
		vector_each(function, &jit->space.withdrawn)
			batch_builder_late_name(&resolver->builder, module, &(*function)->symbol,
						true);
		jit->space.withdrawn.count = 0;
		if (has_ended)
			note_fault(resolver, module);
	}
}

bool resolver_next_jit_excerpt(struct resolver *resolver, struct excerpt *ret)
{
	vector_each(module, &resolver->modules.files) {
		struct jit *jit = (*module)->jit;

		if (!jit || !jit->pending.tables.pieces.count)
			continue;
		*ret = jit->pending.tables;
		jit->pending = (struct jit_excerpt){ 0 };
		vector_push(&ret->subjects, { (*module)->binary->path, (*module)->binary->build_id,
					      0, file_birth_time(jit->dump.file.fd) });
		vector_sort(&ret->symbols, compare_u64);
		return true;
	}
	return false;
}
