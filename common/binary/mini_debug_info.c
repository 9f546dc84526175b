#include "common/binary/mini_debug_info.h"

#include <lzma.h>

#include "common/base/files.h"
#include "common/binary/compressed_sections.h"

enum {
	MOST_MEMORY = 256 << 20
};

struct elf_file *mini_debug_info_open(const struct elf_file *file)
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
