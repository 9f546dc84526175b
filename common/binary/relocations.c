#include "common/binary/relocations.h"

#include "common/binary/elf_symbols.h"

static void read_table(const struct elf_file *file, Elf_Data *data, struct symbol_data symbols,
		       bool for_plt, bool with_relative, relocation_vector *relocations)
{
	GElf_Rela entry;
	GElf_Sym symbol;

	for (int i = 0; gelf_getrela(data, i, &entry); i++) {
		struct relocation relocation = {
			.address = entry.r_offset,
			.addend = entry.r_addend,
			.symbol = "",
			.kind = file->arch->relocation_kind(GELF_R_TYPE(entry.r_info)),
			.plt_index = for_plt ? (uint32_t)i : NO_ID,
		};

		if (relocation.kind == RELOCATION_RELATIVE && !with_relative)
			continue;
		if (GELF_R_SYM(entry.r_info) &&
		    gelf_getsym(symbols.symbols, GELF_R_SYM(entry.r_info), &symbol)) {
			relocation.symbol = elf_symbol_name(symbols, &symbol);
			relocation.symbol_value = symbol.st_value;
			relocation.is_defined = symbol.st_shndx != SHN_UNDEF;
		}
		vector_push(relocations, relocation);
	}
}

void relocations_read(const struct elf_file *file, bool with_relative,
		      relocation_vector *relocations)
{
	GElf_Shdr header;

	if (!file->arch->relocation_kind)
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			read_table(
				file, elf_getdata(section, NULL),
				elf_symbols_of_section(file, elf_getscn(file->elf, header.sh_link)),
				!strcmp(elf_file_section_name(file, &header), ".rela.plt"),
				with_relative, relocations);
	for (int for_plt = 0; for_plt < 2 && !elf_file_has_sections(file); for_plt++)
		read_table(file, dynamic_table_relocations(file, for_plt),
			   dynamic_table_symbols(file), for_plt, with_relative, relocations);
	vector_sort(relocations, compare_u64);
}

const struct relocation *relocations_find(const relocation_vector *relocations, uint64_t address)
{
	size_t at = vector_partition_point(relocation, relocations, relocation->address < address);

	return at < relocations->count && relocations->at[at].address == address
		       ? &relocations->at[at]
		       : NULL;
}
