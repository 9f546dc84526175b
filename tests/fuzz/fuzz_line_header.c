/* A DWARF line table: its files' digests, and its rows. */
#include "report/debuginfo/dwarf/line_table.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (uint64_t file = 0; file < 4; file++) {
		const uint8_t *digest = line_table_digest(cursor_over(data, size), file);

		REQUIRE(!digest || (digest >= data && digest + DIGEST_SIZE <= data + size));
	}
	AUTO_VECTOR line_row_vector rows = { 0 };

	line_table_read(cursor_over(data, size), &rows);
	for (size_t i = 1; i < rows.count; i++)
		REQUIRE(rows.at[i - 1].address < rows.at[i].address);
	return 0;
}
