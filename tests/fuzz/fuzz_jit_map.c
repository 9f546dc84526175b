/* A perf-PID.map. It must mean the same whether it is read at once or as it grows. */
#include "common/resolver/jit/jit_map.h"
#include "tests/fuzz/fuzz.h"

static void require_same_name(const struct jit_map *one, const struct jit_map *other,
			      uint64_t address)
{
	struct symbol first = jit_map_find(one, address), second = jit_map_find(other, address);

	REQUIRE(!first.name == !second.name);
	if (!first.name)
		return;
	REQUIRE(*first.name && !strcmp(first.name, second.name));
	REQUIRE(first.start <= address && address < first.end);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_map *whole = jit_map_create((struct jit_source){ .folder = -1 });
	struct jit_map *pieces = jit_map_create((struct jit_source){ .folder = -1 });
	AUTO_FREE char *text = fuzz_text(data, size);

	jit_map_parse(whole, (const char *)data, size, true);
	for (size_t at = 0, piece = 1; at < size; at += piece++)
		jit_map_parse(pieces, (const char *)data + at, MIN(piece, size - at), false);
	jit_map_parse(pieces, "", 0, true);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		for (int near = -1; near <= 1; near++)
			require_same_name(whole, pieces, strtoull(line, NULL, 16) + near);
	jit_map_destroy(whole);
	jit_map_destroy(pieces);
	return 0;
}
