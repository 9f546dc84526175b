#include "common/resolver/module_excerpt.h"

#include "common/base/text.h"
#include "common/binary/kernel/code_marks.h"

enum {
	LARGEST_COPY = 256 << 10
};

struct gathering {
	struct excerpt_builder *builder;
	struct binary *binary;
	const struct address_space *space;
};

void excerpt_builder_destroy(struct excerpt_builder *builder)
{
	if (!builder)
		return;
	excerpt_free(&builder->pending);
	key_table_free(&builder->copied);
	key_table_free(&builder->named_functions);
	key_table_free(&builder->named_variables);
	free(builder);
}

static bool add_one_symbol(struct gathering *g, const struct symbol *symbol, bool is_variable)
{
	struct excerpt *excerpt = &g->builder->pending;
	bool added;

	if (is_variable)
		key_table_add(&g->builder->named_variables, &added, symbol->start);
	else
		key_table_add(&g->builder->named_functions, &added, symbol->start);
	if (added)
		vector_push(&excerpt->symbols,
			    { symbol->start, MIN(symbol->end - symbol->start, UINT32_MAX),
			      arena_strdup(&excerpt->strings, symbol->name), symbol->binding,
			      is_variable });
	return added;
}

/* BTF knows things only by name, so its reader has to see when a name is shared. */
static void add_symbol(struct gathering *g, const struct symbol *symbol, bool is_variable)
{
	if (!symbol || !add_one_symbol(g, symbol, is_variable))
		return;
	for (struct binary *binary = g->binary; binary; binary = binary->kernel) {
		struct symbol_table *table = is_variable ? &binary->objects : &binary->functions;

		for (const struct symbol *other = NULL;
		     (other = symbol_table_namesake(table, symbol->name, other));)
			add_one_symbol(g, other, is_variable);
	}
}

static void add_variable(struct gathering *g, uint64_t address)
{
	const struct symbol *found = NULL;

	for (struct binary *binary = g->binary; binary && !found; binary = binary->kernel)
		found = symbol_table_find(binary_objects(binary), address);
	add_symbol(g, found, true);
}

static const struct symbol *function_at(const struct gathering *g, uint64_t address)
{
	const struct mapping *mapping = address_space_find(g->space, address);

	return mapping ? binary_function_at(mapping->module->binary, address) : NULL;
}

static void add_marks(struct gathering *g, const struct symbol *function)
{
	const code_mark_vector *marks = binary_marks(g->binary);

	for (size_t i = code_marks_from(marks, function->start);
	     i < marks->count && marks->at[i].address < function->end; i++) {
		const struct code_mark *mark = &marks->at[i];

		vector_push(&g->builder->pending.marks,
			    { mark->address, mark->target ? mark->target - mark->address : 0,
			      mark->kind });
	}
}

static void add_function(struct gathering *g, const struct symbol *function);

static void add_references(struct gathering *g, const struct symbol *function,
			   const struct instruction *at)
{
	if (instruction_has_fixed_target(at)) {
		const struct symbol *target = function_at(g, at->immediate);

		add_symbol(g, target, false);
		if (target && (symbol_is_cold_part_of(function, target) ||
			       symbol_is_cold_part_of(target, function)))
			add_function(g, target);
	} else if (at->immediate) {
		add_variable(g, at->immediate);
	}
	if (at->memory.displacement || at->memory.form == ADDRESS_PER_CPU)
		add_variable(g, at->memory.displacement);
}

static void add_function(struct gathering *g, const struct symbol *function)
{
	struct excerpt *excerpt = &g->builder->pending;
	size_t size = function->end - function->start, before = excerpt->bytes.count;
	const struct arch *arch = binary_arch(g->binary);
	struct instruction instruction;
	bool added;

	if (size > LARGEST_COPY || before + size > EXCERPT_MAX_BYTES)
		return;
	key_table_add(&g->builder->copied, &added, function->start);
	AUTO_FREE uint8_t *code = added ? must_calloc(size, 1) : NULL;

	if (!code || !binary_read_code(g->binary, function->start, code, size))
		return;
	vector_resize(&excerpt->bytes, before + size);
	memcpy(excerpt->bytes.at + before, code, size);
	vector_push(&excerpt->pieces, { function->start, size });
	add_symbol(g, function, false);
	add_marks(g, function);
	for (size_t at = 0;
	     at < size && arch->decode(code + at, size - at, function->start + at, &instruction);
	     at += instruction.length)
		add_references(g, function, &instruction);
}

void module_add_to_excerpt(struct module *module, const struct code_point *point,
			   const struct address_space *space)
{
	struct module_function *function = &module->functions.at[point->function];

	if (function->in_excerpt || !function->end)
		return;
	module->excerpt = module->excerpt ?: NEW(struct excerpt_builder);
	add_function(&(struct gathering){ module->excerpt, module->binary, space },
		     binary_function_at(module->binary, function->key));
	function->in_excerpt = key_table_find(&module->excerpt->copied, function->key);
}
