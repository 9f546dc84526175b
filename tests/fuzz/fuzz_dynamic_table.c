/* An ELF file with no section headers: its dynamic table, and the search for Go's. */
#include "common/base/files.h"
#include "common/binary/binary.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = elf_file_from_fd(file_from_memory(data, size), "", ELF_COPIED);
	AUTO(binary_destroy_at) struct binary *binary = binary_create(BINARY_FILE, "", "", file);

	binary_read_tables(binary);
	vector_each(function, &binary->functions.symbols)
		REQUIRE(binary_function_at(binary, function->start) == function);
	vector_each(relocation, &binary->relocations)
		REQUIRE(strlen(relocation->symbol) < size);
	return 0;
}
