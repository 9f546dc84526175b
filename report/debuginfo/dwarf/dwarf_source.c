#include "report/debuginfo/dwarf/dwarf_source.h"

#include <elfutils/libdwelf.h>

#include "common/base/files.h"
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
		*link == '/' ? must_format("%s%s", root, link) : file_path_beside(real, link);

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

static void destroy(void *self)
{
	struct dwarf_source *info = self;

	key_table_free(&info->units);
	vector_free(&info->unit_ranges);
	vector_free(&info->functions);
	vector_free(&info->globals);
	vector_free(&info->thread_locals);
	key_table_free(&info->contexts);
	for (size_t kind = 0; kind < NAME_KINDS; kind++)
		name_index_free(&info->names[kind]);
	vector_free(&info->named_dies);
	key_table_free(&info->definitions);
	key_table_free(&info->inline_tables);
	type_reader_free(&info->types);
	arena_free(&info->arena);
	dwarf_end(info->dwarf);
	dwarf_end(info->shared_dwarf);
	unpacked_dwarf_free(&info->unpacked);
	unpacked_dwarf_free(&info->shared_unpacked);
	elf_file_destroy(info->shared_file);
	free(info);
}

static void index_units(void *self)
{
	index_all(self);
}

static const struct debug_source_ops dwarf_ops = {
	.destroy = destroy,
	.index = index_units,
	.function_entry = dwarf_source_function_entry,
	.read_function = dwarf_source_read_function,
	.prototype_at = dwarf_source_prototype_at,
	.prototype_named = dwarf_source_prototype_named,
	.global_at = dwarf_source_global_at,
	.thread_local_at = dwarf_source_thread_local_at,
	.per_cpu_at = dwarf_source_global_at, /* to DWARF, it is a global like any other */
	.global_named = dwarf_source_global_named,
	.list_names = dwarf_source_list_names,
	.list_aggregates = dwarf_source_list_aggregates,
	.line_at = dwarf_source_line_at,
	.trace_file = dwarf_source_trace_file,
	.inlined_at = dwarf_source_inlined_at,
};

struct debug_info *dwarf_source_open(struct binary *binary, uint32_t origin,
				     struct debuginfod *servers)
{
	const struct elf_file *file =
		has_dwarf(binary->file) ? binary->file : binary_debug_file(binary);

	if (!has_dwarf(file))
		return NULL;
	struct dwarf_source *info = NEW(struct dwarf_source);

	debug_source_init(&info->base, &dwarf_ops);
	info->binary = binary;
	info->types = (struct type_reader){ &dwarf_type_ops, &info->base, .origin = origin };
	info->dwarf = begin_dwarf(file, &info->unpacked);
	if (!info->dwarf || !attach_shared_file(info, file, servers)) {
		destroy(info);
		return NULL;
	}
	units_list(info, file);
	return &info->base;
}
