#include "record/tracer/rivals.h"

#include "common/base/files.h"
#include "common/binary/elf_symbols.h"

static bool has_sanitizer_library(uint32_t tid)
{
	AUTO_FREE char *maps = file_read_text("/proc/%u/maps", tid);

	return maps && (strstr(maps, "/libasan.") || strstr(maps, "/liblsan.") ||
			strstr(maps, "/libclang_rt.asan"));
}

struct program_traits rivals_inspect(uint32_t tid, struct program_traits *traits)
{
	if (traits->is_known)
		return *traits;
	AUTO_FREE char *path = must_format("/proc/%u/exe", tid);
	AUTO(elf_file_destroy_at) struct elf_file *file = elf_file_open(path, ELF_COPIED);
	GElf_Sym symbol;

	/* A sanitizer that is linked in defines ptrace(), to watch its calls. */
	return *traits = (struct program_traits){
		.is_known = true,
		.traces_children = file && elf_dynamic_symbol_find(file, "ptrace", &symbol) &&
				   symbol.st_shndx == SHN_UNDEF,
		.checks_leaks =
			has_sanitizer_library(tid) ||
			(file && elf_dynamic_symbol_find(file, "__lsan_do_leak_check", &symbol)),
	};
}
