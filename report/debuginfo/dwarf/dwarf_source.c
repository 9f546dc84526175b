#include "report/debuginfo/dwarf/dwarf_source.h"

#include "common/binary/compressed_sections.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

static bool has_dwarf(const struct elf_file *file)
{
	GElf_Shdr header;

	return file && (elf_file_section(file, ".debug_info", &header) ||
			elf_file_section(file, ".zdebug_info", &header));
}

Dwarf *dwarf_source_begin(struct dwarf_source *info, const struct elf_file *file,
			  enum unpacking_need need, struct unpacked_dwarf *unpacked)
{
	if (compressed_sections_are_excessive(file)) {
		note_problem(info,
			     "was not read: it unpacks to more than the limit of %d times its size",
			     MOST_SECTION_EXPANSION);
		return NULL;
	}
	*unpacked = unpacked_dwarf_make(file, need);
	Dwarf *dwarf = dwarf_begin_elf(unpacked->elf ?: file->elf, DWARF_C_READ, NULL);

	if (unpacked->damaged_section)
		note_problem(info, "is damaged: %s in %s can't be unpacked",
			     unpacked->damaged_section, file->path);
	else if (!dwarf)
		note_problem(info, "was not read: %s: %s", file->path, dwarf_errmsg(-1));
	return dwarf;
}

void dwarf_source_need_locations(struct dwarf_source *info)
{
	const char *damaged = unpacked_dwarf_finish(&info->unpacked);

	if (damaged)
		info->base.late_problem =
			arena_format(&info->arena, "is damaged: %s can't be unpacked", damaged);
}

/* FILE.dwp, for the binary or its debug file; or NULL. */
static struct dwarf_package *open_package(struct dwarf_source *info, const struct elf_file *file)
{
	const struct elf_file *own = info->binary->file ?: file;
	const char *stems[] = { own->path, file->path, info->binary->path };
	struct dwarf_package *package = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(stems); i++) {
		AUTO_FREE char *path = must_format("%s.dwp", stems[i]);
		AUTO(elf_file_destroy_at) struct elf_file *found = elf_file_open(path, ELF_MAPPED);
		const char *flaw = found ? dwarf_package_open(found, &package) : NULL;

		if (flaw)
			note_problem(info, "is incomplete: %s %s", path, flaw);
		if (found)
			break;
	}
	return package;
}

static void destroy(void *self)
{
	struct dwarf_source *info = self;

	units_free(info);
	outline_free(&info->outline);
	vector_free(&info->functions);
	key_table_free(&info->aliases);
	key_table_free(&info->qualified_names);
	vector_each(known, &info->extensions)
		vector_free(&known->types);
	key_table_free(&info->extensions);
	directory_destroy(info->directory);
	vector_free(&info->go.dies);
	name_index_free(&info->go.names);
	key_table_free(&info->go.descriptors);
	symbol_table_free(&info->folding.symbols);
	vector_free(&info->folding.by_code);
	vector_free(&info->folding.sequences);
	key_table_free(&info->definitions);
	key_table_free(&info->inline_tables);
	key_table_free(&info->kept_functions);
	type_reader_free(&info->types);
	arena_free(&info->arena);
	dwarf_end(info->dwarf);
	dwarf_end(info->shared_dwarf);
	unpacked_dwarf_free(&info->unpacked);
	unpacked_dwarf_free(&info->shared_unpacked);
	elf_file_destroy(info->shared_file);
	free(info);
}

static const struct debug_source_ops dwarf_ops = {
	.destroy = destroy,
	.function_entry = dwarf_source_function_entry,
	.read_function = dwarf_source_read_function,
	.prototype_at = dwarf_source_prototype_at,
	.prototype_named = dwarf_source_prototype_named,
	.prototype_declared = dwarf_source_prototype_declared,
	.global_used = dwarf_source_global_used,
	.global_at = dwarf_source_global_at,
	.thread_local_at = dwarf_source_thread_local_at,
	.per_cpu_at = dwarf_source_global_at, /* to DWARF, it is a global like any other */
	.global_named = dwarf_source_global_named,
	.list_names = dwarf_source_list_names,
	.list_aggregates = dwarf_source_list_aggregates,
	.list_conversions = dwarf_source_list_conversions,
	.runtime_type = dwarf_source_runtime_type,
	.list_derived = dwarf_source_list_derived,
	.list_extensions = dwarf_source_list_extensions,
	.shared_name = dwarf_source_shared_name,
	.line_at = dwarf_source_line_at,
	.trace_file = dwarf_source_trace_file,
	.inlined_at = dwarf_source_inlined_at,
};

struct debug_info *dwarf_source_open(struct binary *binary, uint32_t origin, enum debug_use use,
				     struct debuginfod *servers, string_vector *problems)
{
	const struct elf_file *file =
		has_dwarf(binary->file) ? binary->file : binary_debug_file(binary);

	if (!has_dwarf(file))
		return NULL;
	struct dwarf_source *info = NEW(struct dwarf_source);

	debug_source_init(&info->base, &dwarf_ops);
	info->binary = binary;
	info->problems = problems;
	info->types = (struct type_reader){ &dwarf_type_ops, &info->base, .origin = origin };
	AUTO(dwarf_package_destroy_at) struct dwarf_package *package = open_package(info, file);
	enum unpacking_need need = use == DEBUG_FOR_LINES ? UNPACK_FOR_LINES : UNPACK_IF_COMPRESSED;

	info->dwarf =
		dwarf_source_begin(info, file, package ? UNPACK_ALWAYS : need, &info->unpacked);
	if (!info->dwarf || !shared_file_attach(info, file, servers)) {
		destroy(info);
		return NULL;
	}
	units_list(info, file, info->unpacked.elf ? package : NULL);
	return &info->base;
}
