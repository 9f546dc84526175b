/* A jitdump: the name, code, lines and frame of what it puts at some addresses, at two times. */
#include "common/base/files.h"
#include "common/resolver/jit/jit.h"
#include "tests/fuzz/fuzz.h"

enum {
	FIRST_ADDRESS = 0x10000,
	LAST_ADDRESS = 0x10080,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit *jit = jit_create(arch_named("x86_64"), (struct jit_source){ .folder = -1 }, -1);

	jit_dump_init(&jit->dump, (struct jit_dump_file){ .fd = file_from_memory(data, size) },
		      true);
	jit_update(jit, true);
	for (uint64_t time = 1; time < 100; time *= 50) {
		jit_move_time(jit, time);
		for (uint64_t address = FIRST_ADDRESS; address < LAST_ADDRESS; address += 16) {
			struct symbol symbol = jit_name(jit, address, time, true);

			REQUIRE(!symbol.name || (symbol.start <= address && address < symbol.end));
			jit_frame_rule(jit, address);
		}
	}
	vector_each(line, &jit->pending.tables.lines)
		REQUIRE(line->size && line->start + line->size > line->start);
	jit_destroy(jit);
	return 0;
}
