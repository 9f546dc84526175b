#include "report/debuginfo/dwarf/dwarf_source.h"

#include <elfutils/libdwelf.h>

#include "common/base/text.h"
#include "common/binary/compressed_sections.h"
#include "common/binary/debug_file.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

static bool has_dwarf(const struct elf_file *file)
{
	GElf_Shdr header;

	return file && (elf_file_section(file, ".debug_info", &header) ||
			elf_file_section(file, ".zdebug_info", &header));
}

static Dwarf *begin_dwarf(const struct elf_file *file, struct unpacked_dwarf *unpacked)
{
	if (compressed_sections_are_excessive(file))
		return NULL;
	*unpacked = unpacked_dwarf_make(file);
	return dwarf_begin_elf(unpacked->elf ?: file->elf, DWARF_C_READ, NULL);
}

/* libdw would take the file that dwz names without checking that it is the right one. */
static bool attach_shared_file(struct dwarf_source *info, const struct elf_file *file,
			       struct debuginfod *servers)
{
	const char *link, *root = info->binary->root ?: "";
	const void *id_bytes;
	ssize_t length = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &link, &id_bytes);

	if (length <= 0)
		return !length;
	AUTO_FREE char *id = text_hex(id_bytes, length);
	AUTO_FREE char *real = realpath(file->path, NULL) ?: must_strdup(file->path);
	AUTO_FREE char *path =
		*link == '/'
			? must_format("%s%s", root, link)
			: must_format("%.*s%s", (int)(text_base_name(real) - real), real, link);

	info->shared_file = elf_file_open(path, ELF_MAPPED) ?: elf_file_open(link, ELF_MAPPED);
	if (!info->shared_file || !elf_file_has_identity(info->shared_file, id)) {
		elf_file_destroy(info->shared_file);
		info->shared_file = debug_file_find(root, "", id, NULL, ELF_MAPPED)
					    ?: debuginfod_fetch(servers, WANT_DEBUG_FILE, id,
								text_base_name(link));
	}
	if (info->shared_file)
		info->shared_dwarf = begin_dwarf(info->shared_file, &info->shared_unpacked);
	if (info->shared_dwarf)
		dwarf_setalt(info->dwarf, info->shared_dwarf);
	return info->shared_dwarf;
}

struct dwarf_source *dwarf_source_open(struct binary *binary, uint32_t origin,
				       struct debuginfod *servers)
{
	const struct elf_file *file =
		has_dwarf(binary->file) ? binary->file : binary_debug_file(binary);

	if (!has_dwarf(file))
		return NULL;
	struct dwarf_source *info = NEW(struct dwarf_source);

	info->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	info->binary = binary;
	info->origin = origin;
	info->dwarf = begin_dwarf(file, &info->unpacked);
	if (!info->dwarf || !attach_shared_file(info, file, servers)) {
		dwarf_source_destroy(info);
		return NULL;
	}
	units_list(info, file);
	return info;
}

void dwarf_source_destroy(struct dwarf_source *info)
{
	if (!info)
		return;
	key_table_free(&info->units);
	vector_free(&info->unit_ranges);
	vector_free(&info->functions);
	vector_free(&info->globals);
	vector_free(&info->thread_locals);
	key_table_free(&info->contexts);
	for (size_t kind = 0; kind < NAME_KINDS; kind++)
		name_index_free(&info->names[kind]);
	vector_free(&info->named_dies);
	key_table_free(&info->types);
	key_table_free(&info->spellings);
	key_table_free(&info->declarations);
	key_table_free(&info->definitions);
	key_table_free(&info->inline_tables);
	string_table_free(&info->strings);
	arena_free(&info->arena);
	dwarf_end(info->dwarf);
	dwarf_end(info->shared_dwarf);
	unpacked_dwarf_free(&info->unpacked);
	unpacked_dwarf_free(&info->shared_unpacked);
	elf_file_destroy(info->shared_file);
	free(info);
}

void dwarf_source_index(struct dwarf_source *info)
{
	index_all(info);
}

pthread_mutex_t *dwarf_source_lock(struct dwarf_source *info)
{
	return &info->lock;
}
