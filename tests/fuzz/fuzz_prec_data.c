/* prec.data, with its checksums made good so that the decoders are reached, through to a view. */
#include "format/prec/layout.h"
#include "tests/fuzz/views.h"

/* A chunk whose `check` is zero is left damaged. */
static void seal(uint8_t *file, size_t size)
{
	struct chunk_header header;

	for (uint8_t *at = file, *end = file + size;
	     (at = memmem(at, end - at, CHUNK_MARKER, MAGIC_SIZE)) && at + sizeof(header) <= end;
	     at += sizeof(header)) {
		memcpy(&header, at, sizeof(header));
		if (!header.check)
			continue;
		header.payload_check = XXH3_64bits(
			at + sizeof(header), MIN(header.payload_size, end - at - sizeof(header)));
		header.check = HEADER_CHECK(&header);
		memcpy(at, &header, sizeof(header));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE uint8_t *copy = must_copy(data, size);

	seal(copy, size);
	fuzz_view(copy, size);
	return 0;
}
