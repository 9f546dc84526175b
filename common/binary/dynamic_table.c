#include "common/binary/dynamic_table.h"

/* 0 if there is no such entry. */
static uint64_t value_of(const struct elf_file *file, int64_t tag)
{
	Elf_Data *entries =
		elf_file_data(file, file->dynamic.p_vaddr, file->dynamic.p_filesz, ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

static Elf_Data *data_of(const struct elf_file *file, int64_t tag, uint64_t size, Elf_Type type)
{
	uint64_t address = value_of(file, tag);

	return address ? elf_file_data(file, address, size, type) : NULL;
}

/* The last symbol ends the chain of the bucket that starts last. Bit 0 marks a chain's end. */
static uint64_t count_by_gnu_hash(const struct elf_file *file, uint64_t address)
{
	struct {
		uint32_t buckets, first_symbol, bloom_words, bloom_shift;
	} header;
	uint32_t last = 0;

	if (!elf_file_read(file, address, &header, sizeof(header)))
		return 0;
	address +=
		sizeof(header) + gelf_fsize(file->elf, ELF_T_ADDR, header.bloom_words, EV_CURRENT);
	for (struct cursor in = elf_file_bytes(file, address, 4ull * header.buckets);
	     cursor_left(&in);) {
		uint32_t first = cursor_u32(&in);

		last = MAX(last, first);
	}
	if (last < header.first_symbol)
		return header.first_symbol;
	address += 4ull * header.buckets - 4ull * header.first_symbol;
	for (uint32_t hash; elf_file_read(file, address + 4ull * last, &hash, 4); last++)
		if (hash & 1)
			return last + 1ull;
	return 0;
}

/* Only the hash tables tell. */
static uint64_t count_symbols(const struct elf_file *file)
{
	uint64_t hash = value_of(file, DT_HASH), gnu_hash = value_of(file, DT_GNU_HASH);
	uint32_t chains;

	if (hash && elf_file_read(file, hash + 4, &chains, sizeof(chains)))
		return chains;
	uint64_t count = gnu_hash ? count_by_gnu_hash(file, gnu_hash) : 0;

	/* If there are only imports, GNU ld counts none. It puts the strings right behind them. */
	if (count == 1)
		return (uint32_t)(value_of(file, DT_STRTAB) - value_of(file, DT_SYMTAB)) /
		       gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	return count;
}

struct symbol_data dynamic_table_symbols(const struct elf_file *file)
{
	size_t size = gelf_fsize(file->elf, ELF_T_SYM, count_symbols(file), EV_CURRENT);

	return (struct symbol_data){ data_of(file, DT_SYMTAB, size, ELF_T_SYM),
				     data_of(file, DT_STRTAB, value_of(file, DT_STRSZ),
					     ELF_T_BYTE) };
}

Elf_Data *dynamic_table_relocations(const struct elf_file *file, bool for_plt)
{
	if (!for_plt)
		return data_of(file, DT_RELA, value_of(file, DT_RELASZ), ELF_T_RELA);
	return value_of(file, DT_PLTREL) == DT_RELA
		       ? data_of(file, DT_JMPREL, value_of(file, DT_PLTRELSZ), ELF_T_RELA)
		       : NULL;
}
