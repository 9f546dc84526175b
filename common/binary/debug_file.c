#include "common/binary/debug_file.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <zlib.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/binary/compressed_sections.h"

#define DEBUG_FOLDER "/usr/lib/debug"
#define MOST_MEMORY (256 << 20) /* for a MiniDebugInfo */

struct wanted {
	const char *build_id;
	GElf_Word checksum;
	enum elf_access access;
	char **stale; /* gets the path of a file that doesn't match; or NULL */
};

static bool has_checksum(const struct elf_file *file, GElf_Word wanted)
{
	uint64_t size = file->status.st_size;
	unsigned char block[1 << 16];
	uLong checksum = 0;

	if (size > LARGEST_HASHED_FILE)
		return false;
	for (uint64_t at = 0; at < size; at += sizeof(block)) {
		size_t length = MIN(sizeof(block), size - at);

		if (!file_read_at(file->fd, block, length, at))
			return false;
		checksum = crc32(checksum, block, length);
	}
	return checksum == wanted;
}

/* Frees `path`. */
static struct elf_file *try_path(const struct wanted *wanted, char *path)
{
	AUTO(elf_file_destroy_at) struct elf_file *file = elf_file_open(path, wanted->access);
	GElf_Shdr header;

	free(path);
	/* A debuglink may have the binary's own name, and so lead back to it. */
	if (!file || (!elf_file_section(file, ".symtab", &header) &&
		      !elf_file_section(file, ".debug_info", &header)))
		return NULL;
	if (*wanted->build_id ? elf_file_has_identity(file, wanted->build_id)
			      : has_checksum(file, wanted->checksum))
		return TAKE(file);
	if (wanted->stale && !*wanted->stale)
		*wanted->stale = must_strdup(file->path);
	return NULL;
}

static struct elf_file *find_by_link(const struct wanted *wanted, const char *root,
				     const char *path, const char *link)
{
	AUTO_FREE char *folder = must_strndup(path, text_base_name(path) - path);
	struct elf_file *found = NULL;

	if (strcmp(link, text_base_name(path)))
		found = try_path(wanted, must_format("%s%s%s", root, folder, link));
	return found ?: try_path(wanted, must_format("%s%s.debug/%s", root, folder, link))
		     ?: try_path(wanted, must_format("%s" DEBUG_FOLDER "%s%s", root, folder, link));
}

char *debug_file_path(const char *root, const char *build_id)
{
	return must_format("%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root, build_id,
			   build_id + 2);
}

struct elf_file *debug_file_find(const char *root, const char *path, const char *build_id,
				 const struct elf_file *file, enum elf_access access)
{
	bool is_build_id = identity_is_build_id(build_id);
	struct wanted wanted = { .build_id = is_build_id ? build_id : "", .access = access };
	const char *link = file ? dwelf_elf_gnu_debuglink(file->elf, &wanted.checksum) : NULL;
	struct elf_file *found = NULL;

	if (is_build_id)
		found = try_path(&wanted, debug_file_path(root, build_id));
	if (!found && link)
		found = find_by_link(&wanted, root, path, link);
	return found;
}

char *debug_file_find_stale(const struct elf_file *file)
{
	char *stale = NULL;
	struct wanted wanted = { file->build_id, .access = ELF_MAPPED, .stale = &stale };
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &wanted.checksum);

	if (link)
		elf_file_destroy(find_by_link(&wanted, "", file->path, link));
	return stale;
}

struct elf_file *debug_file_unpack_mini(const struct elf_file *file)
{
	struct cursor packed = elf_file_section_bytes(file, ".gnu_debugdata", NULL);
	AUTO(lzma_end)
	lzma_stream stream = { .next_in = packed.at, .avail_in = cursor_left(&packed) };
	size_t most = MIN(compressed_sections_allowance(stream.avail_in), MOST_MEMORY);
	AUTO_VECTOR byte_buffer image = { 0 };
	lzma_ret status =
		stream.avail_in ? lzma_stream_decoder(&stream, MOST_MEMORY, 0) : LZMA_DATA_ERROR;

	while (status == LZMA_OK && image.count < most) {
		stream.avail_out = 1 << 16;
		stream.next_out = buffer_extend(&image, stream.avail_out);
		status = lzma_code(&stream, LZMA_FINISH);
		image.count -= stream.avail_out;
	}
	return status == LZMA_STREAM_END ? elf_file_from_fd(file_from_memory(image.at, image.count),
							    file->path, ELF_COPIED)
					 : NULL;
}
