#include "tests/support/fake_kcore.h"

#include <elf.h>

#include "tests/support/unit.h"

void fake_write_kcore(const struct fake_kernel *fake, const void *memory, size_t size)
{
	const struct {
		Elf64_Ehdr file;
		Elf64_Phdr segment;
	} headers = {
		.file = {
			.e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_CORE,
			.e_machine = EM_X86_64,
			.e_version = EV_CURRENT,
			.e_phoff = sizeof(Elf64_Ehdr),
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_phentsize = sizeof(Elf64_Phdr),
			.e_phnum = 1,
		},
		.segment = { PT_LOAD, PF_R | PF_W | PF_X, sizeof(headers), FAKE_TEXT,
			     .p_filesz = size, .p_memsz = size },
	};
	AUTO_FREE char *path = must_format("%s/proc/kcore", fake->root);
	AUTO(close_file) FILE *file = fopen(path, "we");

	assert_non_null(file);
	assert_int_equal(fwrite(&headers, sizeof(headers), 1, file), 1);
	assert_int_equal(fwrite(memory, size, 1, file), 1);
}
