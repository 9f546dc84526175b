/* Go's pclntab: its functions, their lines and what is inlined in them. */
#include "common/binary/go_table.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(symbol_table_free) struct symbol_table functions = { 0 };
	struct go_table table;

	go_table_parse(&table, cursor_over(data, size), 0x401000);
	table.function_data = cursor_over(data, size);
	go_table_read_functions(&table, &functions);
	symbol_table_finish(&functions);
	vector_each(function, &functions.symbols) {
		struct go_line last = go_table_line_at(&table, function->end - 1);
		AUTO_VECTOR go_inlined_call_vector calls = { 0 };

		go_table_inlined_at(&table, function->end - 1, &calls);
		vector_each(call, &calls)
			REQUIRE(strlen(call->name) < size);
		REQUIRE(go_table_frame_size_at(&table, function->start) >= -1);
		REQUIRE(function->start < function->end);
		REQUIRE(!last.file || (last.line && strlen(last.file) < size));
	}
	return 0;
}
