#include "report/debuginfo/dwarf/unpacked_dwarf.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

#include "common/base/buffer.h"
#include "common/base/parallel.h"
#include "common/base/text.h"

enum {
	COMPRESSED_WITH_ZSTD = 2
};

/* The largest first, since they are started in this order. */
static const char *const wanted_sections[] = {
	".debug_info",	  ".debug_loclists", ".debug_loc",	   ".debug_line",
	".debug_str",	  ".debug_types",    ".debug_rnglists",	   ".debug_ranges",
	".debug_abbrev",  ".debug_line_str", ".debug_str_offsets", ".debug_addr",
	".debug_aranges",
};

enum {
	WANTED = ARRAY_SIZE(wanted_sections)
};

static const char *const package_sections[WANTED] = {
	".debug_info.dwo", ".debug_loclists.dwo", ".debug_loc.dwo",    ".debug_line.dwo",
	".debug_str.dwo",  ".debug_rnglists.dwo", ".debug_abbrev.dwo", ".debug_str_offsets.dwo",
	".debug_cu_index", ".debug_tu_index",
};

struct unpacking {
	const char *const *names;
	bool is_mapped;
	bool is_put_off[WANTED];
	char *memory;
	/* The null section, those that are wanted, and their names. */
	Elf64_Shdr headers[WANTED + 2];
	struct cursor stored[WANTED];
	uint32_t compression[WANTED];
};

/* Sets the section's size. */
static void find_section(const struct elf_file *file, struct unpacking *unpacking, size_t index)
{
	GElf_Shdr header;
	const char *name = unpacking->names[index];
	Elf_Data *data = name ? elf_rawdata(elf_file_section(file, name, &header), NULL) : NULL;
	struct cursor *stored = &unpacking->stored[index];

	*stored =
		data && data->d_buf ? cursor_over(data->d_buf, data->d_size) : cursor_over(NULL, 0);
	uint64_t size = cursor_left(stored);

	if (size && header.sh_flags & SHF_COMPRESSED) {
		unpacking->compression[index] = cursor_u32(stored);
		cursor_u32(stored);
		size = cursor_u64(stored);
		cursor_u64(stored);
	}
	unpacking->headers[index + 1].sh_size = stored->failed ? 0 : size;
}

/* They are read only once, and the page cache keeps them. */
static void release_pages(const struct cursor *stored)
{
	size_t page = getpagesize(), skipped = -(uintptr_t)stored->at % page;

	if (cursor_left(stored) > skipped)
		madvise((void *)(stored->at + skipped),
			(cursor_left(stored) - skipped) / page * page, MADV_DONTNEED);
}

static void unpack_section(void *context, size_t index)
{
	struct unpacking *unpacking = context;
	Elf64_Shdr *header = &unpacking->headers[index + 1];
	const struct cursor *stored = &unpacking->stored[index];
	char *out = unpacking->memory + header->sh_offset;
	bool whole = true;

	if (unpacking->is_put_off[index]) {
		header->sh_type = SHT_PROGBITS;
		return;
	}
	if (unpacking->compression[index] == ELFCOMPRESS_ZLIB) {
		struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();

		whole = inflater &&
			!libdeflate_zlib_decompress(inflater, stored->at, cursor_left(stored), out,
						    header->sh_size, NULL);
		libdeflate_free_decompressor(inflater);
	} else if (unpacking->compression[index] == COMPRESSED_WITH_ZSTD) {
		whole = ZSTD_decompress(out, header->sh_size, stored->at, cursor_left(stored)) ==
			header->sh_size;
	} else {
		memcpy(out, stored->at, MIN(header->sh_size, cursor_left(stored)));
	}
	header->sh_type = whole && header->sh_size ? SHT_PROGBITS : SHT_NOBITS;
	if (unpacking->is_mapped)
		release_pages(stored);
}

/* Returns the size of the image. */
static size_t lay_out(struct unpacking *unpacking, byte_buffer *names)
{
	size_t end = sizeof(Elf64_Ehdr) + sizeof(unpacking->headers);

	vector_push(names, '\0');
	for (size_t i = 0; i <= WANTED; i++) {
		Elf64_Shdr *header = &unpacking->headers[i + 1];

		if (i < WANTED) {
			const char *name = header->sh_size ? unpacking->names[i] : "";

			header->sh_name = names->count;
			buffer_append(names, name, strlen(name) + 1);
		} else {
			header->sh_type = SHT_STRTAB;
			header->sh_size = names->count;
		}
		header->sh_offset = end;
		end += roundup(header->sh_size, 8) + UNPACKED_SLACK;
	}
	return end;
}

struct unpacked_dwarf unpacked_dwarf_make(const struct elf_file *file, enum unpacking_need need)
{
	const Elf64_Ehdr *original = elf64_getehdr(file->elf);
	struct unpacking unpacking = { .names = need == UNPACK_PACKAGE ? package_sections
								       : wanted_sections,
				       .is_mapped = file->access == ELF_MAPPED };
	AUTO_VECTOR byte_buffer names = { 0 };
	const char *damaged = NULL;
	bool is_needed = false;

	for (size_t i = 0; original && original->e_ident[EI_DATA] == ELFDATA2LSB && i < WANTED;
	     i++) {
		find_section(file, &unpacking, i);
		is_needed |=
			need == UNPACK_ALWAYS || need == UNPACK_PACKAGE || unpacking.compression[i];
		unpacking.is_put_off[i] = need == UNPACK_FOR_LINES && unpacking.compression[i] &&
					  text_starts_with(unpacking.names[i], ".debug_loc");
	}
	size_t size = lay_out(&unpacking, &names);

	unpacking.memory = is_needed ? mmap(NULL, size, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
				     : MAP_FAILED;
	if (unpacking.memory == MAP_FAILED)
		return (struct unpacked_dwarf){ 0 };
	Elf64_Ehdr header = *original;

	madvise(unpacking.memory, size, MADV_HUGEPAGE);
	parallel_for(WANTED, unpack_section, &unpacking);
	for (size_t i = 0; i < WANTED; i++)
		if (unpacking.headers[i + 1].sh_type == SHT_NOBITS &&
		    unpacking.headers[i + 1].sh_size)
			damaged = unpacking.names[i];
	header.e_phoff = header.e_phnum = 0;
	header.e_shoff = sizeof(header);
	header.e_shnum = WANTED + 2;
	header.e_shstrndx = WANTED + 1;
	memcpy(unpacking.memory, &header, sizeof(header));
	memcpy(unpacking.memory + sizeof(header), unpacking.headers, sizeof(unpacking.headers));
	memcpy(unpacking.memory + unpacking.headers[WANTED + 1].sh_offset, names.at, names.count);
	return (struct unpacked_dwarf){
		elf_memory(unpacking.memory, size), unpacking.memory, size, damaged,
		need == UNPACK_FOR_LINES ? must_copy(&unpacking, sizeof(unpacking)) : NULL
	};
}

const char *unpacked_dwarf_finish(struct unpacked_dwarf *unpacked)
{
	AUTO_FREE struct unpacking *rest = TAKE(unpacked->rest);
	const char *damaged = NULL;

	for (size_t i = 0; rest && i < WANTED; i++) {
		const Elf64_Shdr *header = &rest->headers[i + 1];

		if (!rest->is_put_off[i] || !header->sh_size)
			continue;
		rest->is_put_off[i] = false;
		unpack_section(rest, i);
		if (header->sh_type == SHT_PROGBITS)
			continue;
		/* libdw has the section already. Zeros end every list at once. */
		memset(rest->memory + header->sh_offset, 0, header->sh_size);
		damaged = rest->names[i];
	}
	return damaged;
}

void unpacked_dwarf_free(struct unpacked_dwarf *unpacked)
{
	free(unpacked->rest);
	elf_end(unpacked->elf);
	if (unpacked->memory)
		munmap(unpacked->memory, unpacked->size);
}
