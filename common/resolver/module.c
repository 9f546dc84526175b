#include "common/resolver/module.h"

#include "common/resolver/jit/jit.h"
#include "common/resolver/module_excerpt.h"
#include "common/resolver/runtimes/go.h"

enum {
	SWEEPS_TO_SETTLE = 6
};

struct module *module_create(struct binary *binary)
{
	struct module *module = NEW(struct module);

	module->binary = binary;
	module->unread =
		!binary->file && (binary->kind == BINARY_FILE || binary->kind == BINARY_VDSO);
	module->in_use = true;
	module->is_go = binary->kind == BINARY_FILE && binary->file && go_is_in(binary);
	if (binary->file && binary->file->segments.count && !binary_is_kernel(binary->kind)) {
		const GElf_Phdr *last = &vector_last(&binary->file->segments);

		module->image.start = binary->file->segments.at[0].p_vaddr;
		module->image.end = last->p_vaddr + last->p_memsz;
	}
	return module;
}

void module_forget_points(struct module *module)
{
	vector_each(function, &module->functions)
		flow_graph_destroy(function->graph);
	key_table_free(&module->points);
	key_table_free(&module->functions);
	arena_free(&module->plans);
	module->age = 0;
}

void module_grow_older(struct module *module)
{
	if (++module->age == SWEEPS_TO_SETTLE)
		module->usual_points = module->points.count;
	if (module->age > SWEEPS_TO_SETTLE && module->points.count > 2 * module->usual_points)
		module_forget_points(module);
}

void module_destroy(struct module *module)
{
	if (!module)
		return;
	module_forget_points(module);
	jit_destroy(module->jit);
	excerpt_builder_destroy(module->excerpt);
	binary_destroy(module->binary);
	free(module);
}

/* Its name is NULL if there is none. */
static struct symbol symbol_at(struct module *module, uint64_t address)
{
	if (module->jit)
		return jit_name(module->jit, address, module->jit->time, false);
	bool has_symbols = !module->unread && module->binary->kind != BINARY_UNKNOWN;
	const struct symbol *symbol =
		has_symbols ? binary_function_at(module->binary, address) : NULL;

	return symbol ? *symbol : (struct symbol){ 0 };
}

static uint32_t function_at(struct module *module, uint64_t address)
{
	struct symbol symbol = symbol_at(module, address);
	uint32_t id = key_table_intern(&module->functions, symbol.name ? symbol.start : UINT64_MAX);

	module->functions.at[id].name = symbol.name ?: "";
	module->functions.at[id].end = symbol.end;
	return id;
}

struct code_point *module_point(struct module *module, uint64_t address)
{
	bool added;
	struct code_point *point = key_table_add(&module->points, &added, address);

	if (added)
		point->function = function_at(module, address);
	return point;
}

struct code_point *module_stand_in(struct module *module, struct code_point *point)
{
	struct module_function *function = &module->functions.at[point->function];

	if (!function->end || module->jit)
		return point;
	function->stand_in = function->stand_in ?: point - module->points.at + 1;
	return &module->points.at[function->stand_in - 1];
}

const struct step_back_plan *module_plan(struct module *module, struct code_point *point,
					 enum skid timer_skid)
{
	struct module_function *function = &module->functions.at[point->function];

	if (point->planned || !function->end || !module->binary->file)
		return point->plan;
	if (!function->graph)
		function->graph = flow_graph_of_function(
			module->binary, (struct address_range){ function->key, function->end });
	struct step_back_plan *plan = step_back_plan(function->graph, point->key, &module->plans);

	if (plan && timer_skid == SKID_AT_STALL)
		step_back_plan_for_stall(plan, function->graph);
	point->plan = plan;
	flow_graph_compact(function->graph);
	point->planned = true;
	return point->plan;
}
