#include "common/binary/elf_symbols.h"

#include "common/binary/frame_table.h"

struct symbol_data elf_symbols_of_section(const struct elf_file *file, Elf_Scn *section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return (struct symbol_data){ 0 };
	return (struct symbol_data){ elf_getdata(section, NULL),
				     elf_getdata(elf_getscn(file->elf, header.sh_link), NULL) };
}

struct symbol_data elf_symbols_named(const struct elf_file *file, const char *name)
{
	if (!elf_file_has_sections(file) && !strcmp(name, ".dynsym"))
		return dynamic_table_symbols(file);
	return elf_symbols_of_section(file, elf_file_section(file, name, &(GElf_Shdr){ 0 }));
}

const char *elf_symbol_name(struct symbol_data data, const GElf_Sym *symbol)
{
	if (!data.names || !data.names->d_buf)
		return "";
	struct cursor names = cursor_over(data.names->d_buf, data.names->d_size);

	cursor_bytes(&names, symbol->st_name);
	return cursor_string(&names);
}

/* The section that defines it. In a file that has none, the segment stands in. */
static bool find_home(const struct elf_file *file, const GElf_Sym *symbol, GElf_Shdr *home)
{
	if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
		return false;
	if (elf_file_has_sections(file))
		return gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), home);
	const GElf_Phdr *segment = elf_file_segment_at(file, symbol->st_value);

	if (segment)
		*home = (GElf_Shdr){ .sh_addr = segment->p_vaddr,
				     .sh_size = segment->p_memsz,
				     .sh_flags = segment->p_flags & PF_X ? SHF_EXECINSTR : 0 };
	return segment;
}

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
	GElf_Shdr home;
	GElf_Ehdr file_header;
	struct symbol_data data = elf_symbols_named(file, name);
	GElf_Sym symbol;

	if (!data.symbols || !gelf_getehdr(file->elf, &file_header))
		return false;
	for (int i = 1; gelf_getsym(data.symbols, i, &symbol); i++) {
		if (!find_home(file, &symbol, &home) || !is_wanted(&symbol, &home, kind))
			continue;
		const char *text = elf_symbol_name(data, &symbol);
		/* On Arm, $a and the like mark kinds of code, and bit 0 marks Thumb functions. */
		uint64_t start = symbol.st_value & ~(file_header.e_machine == EM_ARM ? BIT(0) : 0);

		if (!*text || (*text == '$' && GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE))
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
	struct symbol_data data = elf_symbols_named(file, table);

	for (int i = 1; gelf_getsym(data.symbols, i, ret); i++)
		if (!strcmp(elf_symbol_name(data, ret), name))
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
