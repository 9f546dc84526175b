/* A perf-PID.map. It must mean the same whether it is read at once or as it grows. */
#include "common/resolver/jit/jit_map.h"
#include "tests/fuzz/fuzz.h"

static void require_same_name(const struct jit_space *one, const struct jit_space *other,
			      uint64_t address)
{
	const struct jit_function *first = jit_space_find(one, address, 0);
	const struct jit_function *second = jit_space_find(other, address, 0);

	REQUIRE(!first == !second);
	if (!first)
		return;
	REQUIRE(*first->symbol.name && !strcmp(first->symbol.name, second->symbol.name));
	REQUIRE(first->symbol.start <= address && address < first->symbol.end);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(jit_space_free) struct jit_space one = { 0 };
	AUTO(jit_space_free) struct jit_space other = { 0 };
	struct jit_map *whole = jit_map_create((struct jit_source){ .folder = -1 }, &one);
	struct jit_map *pieces = jit_map_create((struct jit_source){ .folder = -1 }, &other);
	AUTO_FREE char *text = fuzz_text(data, size);

	jit_map_parse(whole, (const char *)data, size, true);
	for (size_t at = 0, piece = 1; at < size; at += piece++)
		jit_map_parse(pieces, (const char *)data + at, MIN(piece, size - at), false);
	jit_map_parse(pieces, "", 0, true);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		for (int near = -1; near <= 1; near++)
			require_same_name(&one, &other, strtoull(line, NULL, 16) + near);
	jit_map_destroy(whole);
	jit_map_destroy(pieces);
	return 0;
}
