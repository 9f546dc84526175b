#include "common/binary/relocations.h"

static void read_section(const struct elf_file *file, Elf_Scn *section, const GElf_Shdr *header,
			 bool with_relative, relocation_vector *relocations)
{
	Elf_Data *data = elf_getdata(section, NULL);
	Elf_Scn *symbols = elf_getscn(file->elf, header->sh_link);
	Elf_Data *symbol_data = elf_getdata(symbols, NULL);
	bool for_plt = !strcmp(elf_file_section_name(file, header), ".rela.plt");
	GElf_Shdr symbols_header;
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
		if (GELF_R_SYM(entry.r_info) && gelf_getshdr(symbols, &symbols_header) &&
		    gelf_getsym(symbol_data, GELF_R_SYM(entry.r_info), &symbol)) {
			relocation.symbol =
				elf_strptr(file->elf, symbols_header.sh_link, symbol.st_name) ?: "";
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

	for (Elf_Scn *section = NULL;
	     file->arch->relocation_kind && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			read_section(file, section, &header, with_relative, relocations);
	vector_sort(relocations, compare_u64);
}

const struct relocation *relocations_find(const relocation_vector *relocations, uint64_t address)
{
	size_t at = vector_partition_point(relocation, relocations, relocation->address < address);

	return at < relocations->count && relocations->at[at].address == address
		       ? &relocations->at[at]
		       : NULL;
}
