/* Places BTF's variables: globals and thread-locals by their symbols, per-CPU ones by offset. */
#include "report/debuginfo/btf/btf_state.h"

/* Until Linux 6.15, per-CPU addresses count from 0, where the stack canary's holder lies. */
static bool counts_from_zero(const placed_variable_vector *per_cpu)
{
	return per_cpu->count && !per_cpu->at->start &&
	       !strcmp(node_name(per_cpu->at->node), "fixed_percpu_data");
}

void btf_index_per_cpu(struct btf_source *source, struct node section)
{
	const struct btf_var_secinfo *places = btf_var_secinfos(section.raw);

	if (strcmp(node_name(section), ".data..percpu") || source->per_cpu.count)
		return;
	for (int i = 0; i < btf_vlen(section.raw); i++) {
		struct node variable = node_at(section.btf, places[i].type);

		if (btf_is_var(variable.raw))
			vector_push(&source->per_cpu,
				    { places[i].offset, places[i].size, variable });
	}
	vector_sort(&source->per_cpu, compare_u64);
	if (!counts_from_zero(&source->per_cpu))
		source->per_cpu.count = 0;
}

/* False unless just one variable of that name is defined, or all are declared alike. */
static bool find_variable(struct btf_source *source, const char *name, bool is_global,
			  struct node *ret)
{
	struct type *found = NULL;

	each_definition(link, source, &source->variables, name, is_global) {
		*ret = source->named_nodes.at[link->number].node;
		struct type *type = node_type(source, node_target(*ret));

		if (found && !type_same_with_name(found, type))
			return false;
		found = type;
	}
	return found;
}

static void place_thread_locals(struct btf_source *source, const struct elf_file *file)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, ".symtab", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	struct node variable;
	GElf_Sym symbol;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++)
		if (GELF_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_shndx != SHN_UNDEF &&
		    find_variable(source,
				  elf_strptr(file->elf, header.sh_link, symbol.st_name) ?: "",
				  false, &variable))
			vector_push(&source->thread_locals,
				    { symbol.st_value, symbol.st_size, variable });
	vector_sort(&source->thread_locals, compare_u64);
}

void btf_index_variable_symbols(struct btf_source *source)
{
	const struct elf_file *file = source->binary->file;
	const struct symbol_table *table = binary_objects(source->binary);

	name_index_free(&source->object_symbols);
	vector_each(symbol, &table->symbols)
		name_index_add(&source->object_symbols, symbol->name, strlen(symbol->name),
			       symbol - table->symbols.at);
	if (!source->indexed && file && file->thread_locals.p_memsz)
		place_thread_locals(source, file);
}

/* A size of 0 is not known. Any other that differs from the type's shows a namesake. */
static struct static_variable if_covering(struct btf_source *source, struct placed_variable placed,
					  uint64_t address)
{
	struct type *type = node_type(source, node_target(placed.node));

	if (address - placed.start >= type->size || (placed.size && placed.size != type->size))
		return (struct static_variable){ 0 };
	return (struct static_variable){ type, placed.start, node_name(placed.node) };
}

static struct static_variable find_placed(struct btf_source *source,
					  const placed_variable_vector *all, uint64_t address)
{
	size_t after = vector_partition_point(variable, all, variable->start <= address);

	return after ? if_covering(source, all->at[after - 1], address)
		     : (struct static_variable){ 0 };
}

struct static_variable btf_source_global_at(void *self, uint64_t address)
{
	struct btf_source *source = btf_source_indexed(self);
	const struct symbol *symbol = symbol_table_find(binary_objects(source->binary), address);
	struct placed_variable placed = { 0 };

	if (!symbol || name_index_find(&source->object_symbols, symbol->name)->previous ||
	    !find_variable(source, symbol->name, symbol->binding != STB_LOCAL, &placed.node))
		return (struct static_variable){ 0 };
	placed.start = symbol->start;
	placed.size = symbol->sized ? symbol->end - symbol->start : 0;
	return if_covering(source, placed, address);
}

struct static_variable btf_source_thread_local_at(void *self, uint64_t offset)
{
	struct btf_source *source = btf_source_indexed(self);

	return find_placed(source, &source->thread_locals, offset);
}

struct static_variable btf_source_per_cpu_at(void *self, uint64_t address)
{
	struct btf_source *source = btf_source_indexed(self);
	struct static_variable found = find_placed(source, &source->per_cpu, address);

	return found.type ? found : btf_source_global_at(source, address);
}

struct type *btf_source_global_named(void *self, const char *symbol)
{
	struct btf_source *source = btf_source_indexed(self);
	struct node variable;

	if (!find_variable(source, symbol, true, &variable) ||
	    btf_var(variable.raw)->linkage == BTF_VAR_STATIC)
		return NULL;
	return type_if_sized(node_type(source, node_target(variable)));
}
