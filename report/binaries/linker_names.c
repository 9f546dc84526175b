#include "report/binaries/linker_names.h"

#include "common/binary/kernel/kallsyms.h"

static void offer(const struct name_query *query, struct found_name found)
{
	if (found.name && query->wants(query->context, found.name))
		query->take(query->context, &found);
}

static Elf_Data *table_of(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = file ? elf_file_section(file, name, header) : NULL;

	return section ? elf_getdata(section, NULL) : NULL;
}

static void list_symbols(const struct elf_file *file, const char *section, uint64_t origin,
			 const struct name_query *query)
{
	GElf_Shdr header;
	Elf_Data *table = table_of(file, section, &header);
	GElf_Sym symbol;

	for (int i = 1; table && gelf_getsym(table, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		const char *text = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (!text || (type != STT_FUNC && type != STT_GNU_IFUNC))
			continue;
		AUTO_FREE char *unversioned = must_strndup(text, strcspn(text, "@"));
		bool is_import = symbol.st_shndx == SHN_UNDEF;

		offer(query, (struct found_name){ unversioned, is_import,
						  is_import ? 0 : symbol.st_value - origin,
						  .is_indirect = type == STT_GNU_IFUNC });
	}
}

static void list_libraries(const struct elf_file *file, const struct name_query *query)
{
	GElf_Shdr header;
	Elf_Data *table = table_of(file, ".dynamic", &header);
	GElf_Dyn entry;

	for (int i = 0; table && gelf_getdyn(table, i, &entry); i++)
		if (entry.d_tag == DT_NEEDED || entry.d_tag == DT_SONAME)
			offer(query, (struct found_name){ elf_strptr(file->elf, header.sh_link,
								     entry.d_un.d_val),
							  .is_import = entry.d_tag == DT_NEEDED });
}

/* A recording has the names of only those of the kernel's functions that were sampled. */
static void list_running_kernel(const struct binary *recorded, const struct name_query *query)
{
	AUTO_FREE char *running = kernel_build_id("", recorded->path);
	struct kernel_map map = { 0 };

	if (!*running || strcmp(running, recorded->build_id))
		return;
	kallsyms_read((struct kallsyms_request){ .root = "" }, &map);
	vector_each(part, &map.binaries) {
		vector_each(symbol, &binary_functions(*part)->symbols)
			offer(query, (struct found_name){ .name = symbol->name });
		binary_destroy(*part);
	}
	vector_free(&map.binaries);
	vector_free(&map.regions);
}

void linker_names_list(struct binary *binary, const struct name_query *query)
{
	if (query->kind == NAMED_LIBRARY)
		list_libraries(binary->file, query);
	if (query->kind != NAMED_FUNCTION)
		return;
	if (binary->kind == BINARY_KERNEL && !binary->file)
		list_running_kernel(binary, query);
	list_symbols(binary->file, ".symtab", binary->origin, query);
	list_symbols(binary->file, ".dynsym", binary->origin, query);
	list_symbols(binary->debug_file, ".symtab", binary->origin, query);
}
