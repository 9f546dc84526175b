/* A DWARF line table: its files, and its rows. */
#include "report/debuginfo/dwarf/line_table.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor all = cursor_over(data, size);
	AUTO_VECTOR line_file_vector files = { 0 };

	line_table_read_files(all, &(struct line_strings){ all, all }, NULL, &files);
	vector_each(file, &files) {
		REQUIRE(!file->digest ||
			(file->digest >= data && file->digest + DIGEST_SIZE <= data + size));
		REQUIRE(!file->name || strlen(file->name) < size);
		REQUIRE(!file->folder || strlen(file->folder) < size);
	}
	AUTO_VECTOR line_row_vector rows = { 0 };

	line_table_read(cursor_over(data, size), &rows);
	for (size_t i = 1; i < rows.count; i++)
		REQUIRE(rows.at[i - 1].address < rows.at[i].address);
	return 0;
}
