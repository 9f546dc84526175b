/* The header of a DWARF 5 line table, as far as its files' digests. */
#include "report/debuginfo/dwarf/file_digests.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (uint64_t file = 0; file < 4; file++) {
		const uint8_t *digest = file_digest_find(cursor_over(data, size), file);

		REQUIRE(!digest || (digest >= data && digest + DIGEST_SIZE <= data + size));
	}
	return 0;
}
