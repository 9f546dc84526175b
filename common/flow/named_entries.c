#include "common/flow/named_entries.h"

#include "common/binary/elf_symbols.h"
#include "common/flow/flow_graph.h"

/*
 * The address that it puts in a register, or 0. That may take two steps, of which `earlier` has the
 * first for each register.
 */
static uint64_t address_taken(const struct arch *arch, const struct instruction *instruction,
			      uint64_t earlier[MOST_REGISTERS])
{
	struct effects effects;

	if (instruction->flags & INSTRUCTION_MOVES_IMMEDIATE)
		return instruction->immediate;
	arch_lift(arch, instruction, &effects);
	each_effect(effect, &effects) {
		if (effect->kind == EFFECT_ADDRESS && is_register(effect->to) &&
		    effects.accesses->place.form == ADDRESS_IN_BINARY)
			return earlier[effect->to] = effects.accesses->place.displacement;
		if (effect->kind == EFFECT_SUM && is_register(effect->a) && earlier[effect->a] &&
		    effect->b == OPERAND_IMMEDIATE)
			return earlier[effect->a] + effect->factor * effect->immediate;
	}
	return 0;
}

/* A resolver takes the address of each variant. */
static void add_variants(struct binary *binary, struct address_range resolver, u64_vector *entries)
{
	AUTO(flow_graph_destroy_at)
	struct flow_graph *graph = flow_graph_build(binary, &resolver, 1);
	uint64_t earlier[MOST_REGISTERS] = { 0 };

	vector_each(instruction, &graph->instructions) {
		uint64_t address = address_taken(graph->arch, instruction, earlier);
		const struct symbol *variant = binary_function_at(binary, address);

		if (address && variant && variant->start == address)
			vector_push(entries, address);
	}
}

/* The binary's own table of functions keeps only one of the names of each. */
static void search_section(struct binary *binary, Elf_Scn *section, const char *name,
			   u64_vector *entries)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header) ||
	    (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
		return;
	struct symbol_data data = elf_symbols_of_section(binary->file, section);

	for (int i = 0; gelf_getsym(data.symbols, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);

		if (symbol.st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC) ||
		    (type == STT_FUNC && GELF_ST_BIND(symbol.st_info) == STB_LOCAL) ||
		    strcmp(elf_symbol_name(data, &symbol), name))
			continue;
		if (type == STT_FUNC)
			vector_push(entries, symbol.st_value);
		else
			add_variants(binary,
				     (struct address_range){ symbol.st_value,
							     symbol.st_value + symbol.st_size },
				     entries);
	}
}

void named_entries_find(struct binary *binary, const char *name, u64_vector *entries)
{
	for (Elf_Scn *section = NULL;
	     binary->file && (section = elf_nextscn(binary->file->elf, section));)
		search_section(binary, section, name, entries);
}

void named_entries_of_jump(struct binary *binary, const struct instruction *jump,
			   u64_vector *entries)
{
	if (jump->target != OPERAND_MEMORY || jump->memory.form != ADDRESS_IN_BINARY)
		return;
	const struct relocation *slot = binary_relocation(binary, jump->memory.displacement);
	const struct symbol *resolver = slot && slot->kind == RELOCATION_INDIRECT
						? binary_function_at(binary, slot->addend)
						: NULL;

	if (resolver && resolver->start == (uint64_t)slot->addend)
		add_variants(binary, (struct address_range){ resolver->start, resolver->end },
			     entries);
}
