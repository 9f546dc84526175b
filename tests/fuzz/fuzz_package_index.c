/* The index of a .dwp file. */
#include "report/debuginfo/dwarf/package_index.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct package_index index;

	if (!package_index_read(cursor_over(data, size), &index))
		return 0;
	struct cursor ids = index.tables;

	for (uint32_t slot = 0; slot < MIN(index.slots, 64); slot++) {
		uint32_t row = package_index_find(&index, cursor_u64(&ids));

		REQUIRE(!ids.failed && row <= index.units);
		for (uint32_t column = 0; row && column < index.columns; column++)
			package_index_at(&index, row, column);
	}
	return 0;
}
