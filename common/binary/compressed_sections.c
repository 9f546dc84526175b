#include "common/binary/compressed_sections.h"

#include "common/base/files.h"
#include "common/base/text.h"

/* Read from the file, since libelf would first load the whole section. */
static uint64_t claimed_size(const struct elf_file *file, const GElf_Shdr *header)
{
	uint8_t start[sizeof(Elf64_Chdr)];
	struct cursor in = cursor_over(start, sizeof(start));
	bool is_old_style = text_starts_with(elf_file_section_name(file, header), ".zdebug");
	bool is_wide = is_old_style || gelf_getclass(file->elf) == ELFCLASS64;
	bool is_big_endian = is_old_style || elf_getident(file->elf, NULL)[EI_DATA] == ELFDATA2MSB;

	if ((!is_old_style && !(header->sh_flags & SHF_COMPRESSED)) ||
	    !file_read_at(file->fd, start, sizeof(start), header->sh_offset))
		return 0;
	cursor_bytes(&in, is_wide && !is_old_style ? 8 : 4);
	uint64_t size = cursor_uint(&in, is_wide ? 8 : 4);

	return is_big_endian ? __builtin_bswap64(size) >> (is_wide ? 0 : 32) : size;
}

bool compressed_sections_are_excessive(const struct elf_file *file)
{
	if (!file)
		return false;
	uint64_t room = compressed_sections_allowance(file->status.st_size);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		uint64_t size = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS
					? claimed_size(file, &header)
					: 0;

		if (size > room)
			return true;
		room -= size;
	}
	return false;
}
