#include "common/resolver/module.h"

struct module *module_create(struct binary *binary)
{
	struct module *module = NEW(struct module);

	module->binary = binary;
	module->unread =
		!binary->file && (binary->kind == BINARY_FILE || binary->kind == BINARY_VDSO);
	module->in_use = true;
	if (binary->file && binary->file->segments.count) {
		const GElf_Phdr *last = &vector_last(&binary->file->segments);

		module->image.start = binary->file->segments.at[0].p_vaddr;
		module->image.end = last->p_vaddr + last->p_memsz;
	}
	return module;
}

void module_trim(struct module *module)
{
	vector_each(function, &module->functions)
		flow_graph_destroy(TAKE(function->graph));
}

void module_destroy(struct module *module)
{
	if (!module)
		return;
	module_trim(module);
	key_table_free(&module->points);
	key_table_free(&module->functions);
	arena_free(&module->plans);
	binary_destroy(module->binary);
	free(module);
}

static uint32_t function_at(struct module *module, uint64_t address)
{
	bool has_symbols = !module->unread && module->binary->kind != BINARY_UNKNOWN;
	const struct symbol *symbol =
		has_symbols ? binary_function_at(module->binary, address) : NULL;
	uint32_t id = key_table_intern(&module->functions, symbol ? symbol->start : UINT64_MAX);

	module->functions.at[id].name = symbol ? symbol->name : "";
	module->functions.at[id].end = symbol ? symbol->end : 0;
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

const struct step_back_plan *module_plan(struct module *module, struct code_point *point)
{
	struct module_function *function = &module->functions.at[point->function];

	if (point->planned || !function->end)
		return point->plan;
	if (!function->graph)
		function->graph = flow_graph_build(
			module->binary, &(struct address_range){ function->key, function->end }, 1);
	point->plan = step_back_plan(function->graph, point->key, &module->plans);
	point->planned = true;
	return point->plan;
}
