/* A .debug_aranges section. */
#include "report/debuginfo/dwarf/address_ranges.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_VECTOR unit_range_vector ranges = { 0 };

	address_ranges_read(cursor_over(data, size), &ranges);
	REQUIRE(ranges.count <= size / 8);
	vector_each(range, &ranges)
		REQUIRE(range->start && range->start < range->end);
	return 0;
}
