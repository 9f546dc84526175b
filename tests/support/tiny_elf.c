#include "tests/support/tiny_elf.h"

#include "common/base/files.h"

#define SECTION_NAMES "\0.text\0.symtab\0.strtab"

enum section_number {
	TEXT = 1,
	SYMBOLS,
	STRINGS,
	EXTRA,
	SECTION_COUNT,
};

struct headers {
	Elf64_Ehdr file;
	Elf64_Phdr segments[2];
	Elf64_Shdr sections[SECTION_COUNT];
	Elf64_Sym symbols[2];
	char strings[128];
};

struct image {
	union {
		struct headers headers;
		char first_page[TINY_CODE];
	};
	char code[TINY_DATA - TINY_CODE];
	char data[TINY_BSS - TINY_DATA];
};

static const struct headers usual_headers = {
	.file = {
		.e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_phoff = offsetof(struct headers, segments),
		.e_shoff = offsetof(struct headers, sections),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 2,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = SECTION_COUNT,
		.e_shstrndx = STRINGS,
	},
	.segments = {
		{ PT_LOAD, PF_R | PF_X, TINY_CODE, TINY_CODE, TINY_CODE,
		  .p_filesz = TINY_DATA - TINY_CODE, .p_memsz = TINY_DATA - TINY_CODE },
		{ PT_LOAD, PF_R | PF_W, TINY_DATA, TINY_DATA, TINY_DATA,
		  .p_filesz = TINY_BSS - TINY_DATA, .p_memsz = TINY_END - TINY_DATA },
	},
	.sections = {
		[TEXT] = { sizeof(""), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, TINY_CODE,
			   .sh_offset = TINY_CODE, .sh_size = TINY_DATA - TINY_CODE },
		[SYMBOLS] = { sizeof("\0.text"), SHT_SYMTAB,
			      .sh_offset = offsetof(struct headers, symbols),
			      .sh_size = sizeof(usual_headers.symbols), .sh_link = STRINGS,
			      .sh_entsize = sizeof(Elf64_Sym) },
		[STRINGS] = { sizeof("\0.text\0.symtab"), SHT_STRTAB,
			      .sh_offset = offsetof(struct headers, strings),
			      .sh_size = sizeof(usual_headers.strings) },
	},
	.symbols[1] = { sizeof(SECTION_NAMES), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = TEXT, .st_value = TINY_CODE },
	.strings = SECTION_NAMES,
};

static struct binary *open_image(const char *path, const byte_buffer *image)
{
	int fd = file_from_memory(image->at, image->count);

	return binary_create(BINARY_FILE, path, "", elf_file_from_fd(fd, path, ELF_COPIED));
}

/* `name` goes behind the usual strings. */
static struct image *start_image(byte_buffer *bytes, const char *name)
{
	struct image *image = memset(buffer_extend(bytes, sizeof(*image)), 0, sizeof(*image));

	image->headers = usual_headers;
	snprintf(image->headers.strings + sizeof(SECTION_NAMES),
		 sizeof(usual_headers.strings) - sizeof(SECTION_NAMES), "%s", name);
	return image;
}

struct binary *tiny_elf(const char *path, const char *name, const void *code, size_t size)
{
	AUTO_VECTOR byte_buffer bytes = { 0 };
	struct image *image = start_image(&bytes, name);

	image->headers.symbols[1].st_size = size;
	memcpy(image->code, code, size);
	return open_image(path, &bytes);
}

struct binary *tiny_elf_with_section(const char *name, const void *contents, size_t size)
{
	AUTO_VECTOR byte_buffer bytes = { 0 };
	Elf64_Shdr *section = &start_image(&bytes, name)->headers.sections[EXTRA];

	*section = (Elf64_Shdr){ sizeof(SECTION_NAMES), SHT_PROGBITS, .sh_addr = TINY_DATA,
				 .sh_offset = bytes.count, .sh_size = size };
	buffer_append(&bytes, contents, size);
	return open_image("/tiny", &bytes);
}
