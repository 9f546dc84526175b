#include "common/binary/elf_file.h"

#include <elfutils/libdwelf.h>
#include <xxhash.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"

enum {
	LONGEST_BUILD_ID = 64
};

static void read_headers(struct elf_file *file, const GElf_Ehdr *header)
{
	const void *build_id = NULL;
	ssize_t length = dwelf_elf_gnu_build_id(file->elf, &build_id);
	size_t count = 0;
	GElf_Phdr segment;

	file->build_id = text_hex(build_id, length > 0 && length <= LONGEST_BUILD_ID ? length : 0);
	file->arch = arch_of_machine(header->e_machine);
	/* As for the x32 ABI. */
	if (file->arch->is_32_bit != (header->e_ident[EI_CLASS] == ELFCLASS32))
		file->arch = arch_of_machine(EM_NONE);
	file->position_independent = header->e_type == ET_DYN;
	file->entry = header->e_entry;
	elf_getphdrnum(file->elf, &count);
	for (size_t i = 0; i < count && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			vector_push(&file->segments, segment);
		else if (segment.p_type == PT_TLS)
			file->thread_locals = segment;
		else if (segment.p_type == PT_DYNAMIC)
			file->dynamic = segment;
		file->is_program |= segment.p_type == PT_INTERP || header->e_type == ET_EXEC;
	}
	for (size_t i = 0; i < ARRAY_SIZE(file->got); i++)
		if (!elf_file_section(file, i ? ".got.plt" : ".got", &file->got[i]))
			file->got[i].sh_size = 0;
}

struct elf_file *elf_file_from_fd(int fd, const char *path, enum elf_access access)
{
	if (fd < 0)
		return NULL;
	AUTO(elf_file_destroy_at) struct elf_file *file = NEW(struct elf_file);
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	file->fd = fd;
	file->path = must_strdup(path);
	file->access = access;
	file->elf = elf_begin(fd, access == ELF_MAPPED ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
	if (fstat(fd, &file->status) || !gelf_getehdr(file->elf, &header))
		return NULL;
	read_headers(file, &header);
	return TAKE(file);
}

struct elf_file *elf_file_open(const char *path, enum elf_access access)
{
	return elf_file_from_fd(file_open_regular(path), path, access);
}

void elf_file_destroy(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	close(file->fd);
	vector_free(&file->segments);
	free(file->path);
	free(file->build_id);
	free(file);
}

static char *content_id(const struct elf_file *file)
{
	uint64_t size = file->status.st_size;
	bool readable = size <= LARGEST_HASHED_FILE;
	XXH3_state_t *state = must_have(XXH3_createState());
	XXH128_canonical_t hash;
	char block[1 << 16];

	XXH3_128bits_reset(state);
	for (uint64_t at = 0; readable && at < size; at += sizeof(block)) {
		size_t length = MIN(sizeof(block), size - at);

		readable = file_read_at(file->fd, block, length, at);
		XXH3_128bits_update(state, block, length);
	}
	XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(state));
	XXH3_freeState(state);
	AUTO_FREE char *hex = text_hex(&hash, sizeof(hash));

	return readable ? must_format(CONTENT_ID_PREFIX "%s", hex) : must_strdup("");
}

char *elf_file_identity(const struct elf_file *file)
{
	return *file->build_id ? must_strdup(file->build_id) : content_id(file);
}

bool identity_is_build_id(const char *identity)
{
	return strlen(identity) > 2 && !identity[strspn(identity, "0123456789abcdef")];
}

bool elf_file_has_identity(const struct elf_file *file, const char *identity)
{
	if (text_starts_with(identity, CONTENT_ID_PREFIX)) {
		AUTO_FREE char *actual = elf_file_identity(file);

		return !strcmp(actual, identity);
	}
	/* Older versions of perf pad short build-ids to 20 bytes with zeros. */
	const char *rest = identity + strnlen(identity, strlen(file->build_id));

	return *file->build_id && text_starts_with(identity, file->build_id) &&
	       !rest[strspn(rest, "0")];
}

bool elf_file_is_unchanged(const struct elf_file *file)
{
	struct stat now;

	return !fstat(file->fd, &now) && now.st_size == file->status.st_size &&
	       timespec_ns(now.st_mtim) == timespec_ns(file->status.st_mtim);
}

const GElf_Phdr *elf_file_segment_at(const struct elf_file *file, uint64_t address)
{
	vector_each(segment, &file->segments)
		if (address - segment->p_vaddr < segment->p_memsz)
			return segment;
	return NULL;
}

bool elf_file_code_address(const struct elf_file *file, uint64_t offset, uint64_t size,
			   uint64_t *ret)
{
	/* lld lets segments share a page of the file, so the offset may be in several. */
	vector_each(segment, &file->segments) {
		if (segment->p_flags & PF_X && offset < segment->p_offset + segment->p_filesz &&
		    segment->p_offset < offset + size) {
			*ret = segment->p_vaddr - segment->p_offset + offset;
			return true;
		}
	}
	return false;
}

bool elf_file_in_got(const struct elf_file *file, uint64_t address)
{
	return address - file->got[0].sh_addr < file->got[0].sh_size ||
	       address - file->got[1].sh_addr < file->got[1].sh_size;
}

/* False unless one segment has all `size` bytes in the file. */
static bool offset_of(const struct elf_file *file, uint64_t address, uint64_t size, uint64_t *ret)
{
	const GElf_Phdr *segment = elf_file_segment_at(file, address);

	if (!segment)
		return false;
	uint64_t inside = address - segment->p_vaddr;

	*ret = segment->p_offset + inside;
	return inside <= segment->p_filesz && size <= segment->p_filesz - inside;
}

bool elf_file_read(const struct elf_file *file, uint64_t address, void *bytes, size_t size)
{
	uint64_t offset;

	return offset_of(file, address, size, &offset) &&
	       file_read_at(file->fd, bytes, size, offset);
}

Elf_Data *elf_file_data(const struct elf_file *file, uint64_t address, uint64_t size, Elf_Type type)
{
	uint64_t offset;

	return size && offset_of(file, address, size, &offset)
		       ? elf_getdata_rawchunk(file->elf, offset, size, type)
		       : NULL;
}

struct cursor elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size)
{
	const Elf_Data *data = elf_file_data(file, address, size, ELF_T_BYTE);

	return data ? cursor_over(data->d_buf, data->d_size) : cursor_over(NULL, 0);
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	size_t names;

	return elf_getshdrstrndx(file->elf, &names) ? "" : elf_strptr(file->elf, names, header->sh_name) ?: "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    !strcmp(elf_file_section_name(file, header), name))
			return section;
	return NULL;
}

bool elf_file_is_by_gold(const struct elf_file *file)
{
	return elf_file_section(file, ".note.gnu.gold-version", &(GElf_Shdr){ 0 });
}

struct cursor elf_file_section_bytes(const struct elf_file *file, const char *name,
				     uint64_t *address)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, name, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	if (address)
		*address = data ? header.sh_addr : 0;
	return data && data->d_buf ? cursor_over(data->d_buf, data->d_size) : cursor_over(NULL, 0);
}
