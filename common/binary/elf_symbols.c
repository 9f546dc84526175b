#include "common/binary/elf_symbols.h"

#include "common/binary/frame_table.h"

static bool is_wanted(const GElf_Sym *symbol, const GElf_Shdr *home, enum symbol_kind kind)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (kind == SYMBOLS_OF_DATA)
		return type == STT_OBJECT && symbol->st_size;
	/* Assembly code often has labels with no type. */
	return home->sh_flags & SHF_EXECINSTR &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC ||
		(type == STT_NOTYPE && GELF_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT));
}

bool elf_symbols_read(const struct elf_file *file, const char *name, enum symbol_kind kind,
		      struct symbol_table *table)
{
	GElf_Shdr header, home;
	GElf_Ehdr file_header;
	Elf_Scn *section = elf_file_section(file, name, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	if (!data || !gelf_getehdr(file->elf, &file_header))
		return false;
	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE ||
		    !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &home) ||
		    !is_wanted(&symbol, &home, kind))
			continue;
		const char *text = elf_strptr(file->elf, header.sh_link, symbol.st_name);
		/* On Arm, $a and the like mark kinds of code, and bit 0 marks Thumb functions. */
		uint64_t start = symbol.st_value & ~(file_header.e_machine == EM_ARM ? BIT(0) : 0);

		if (!text || !*text || (*text == '$' && GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE))
			continue;
		symbol_table_add(table, (struct symbol){
						.start = start,
						.end = symbol.st_size ? start + symbol.st_size
								      : home.sh_addr + home.sh_size,
						.name = text,
						.binding = GELF_ST_BIND(symbol.st_info),
						.sized = symbol.st_size,
					});
	}
	return true;
}

void elf_symbols_read_extents(const struct elf_file *file, struct symbol_table *table)
{
	AUTO(frame_table_free) struct frame_table frames = { 0 };
	struct frame_entry entry = { 0 };

	frame_table_open_eh(&frames, file);
	/* A signal frame's entry begins a byte early, in the middle of an instruction. */
	for (size_t offset = 0; frame_table_next(&frames, &offset, &entry);)
		if (!entry.common.is_signal_frame)
			symbol_table_add(table, (struct symbol){ .start = entry.start,
								 .end = entry.end,
								 .name = "",
								 .sized = true });
}

static bool find_in(const struct elf_file *file, const char *table, const char *name, GElf_Sym *ret)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, table, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	for (int i = 1; data && gelf_getsym(data, i, ret); i++)
		if (!strcmp(elf_strptr(file->elf, header.sh_link, ret->st_name) ?: "", name))
			return true;
	return false;
}

bool elf_symbol_find(const struct elf_file *file, const char *name, GElf_Sym *ret)
{
	return find_in(file, ".symtab", name, ret);
}

bool elf_dynamic_symbol_find(const struct elf_file *file, const char *name, GElf_Sym *ret)
{
	return find_in(file, ".dynsym", name, ret);
}

uint64_t elf_symbol_value(const struct elf_file *file, const char *name)
{
	GElf_Sym symbol;

	return elf_symbol_find(file, name, &symbol) ? symbol.st_value : 0;
}
