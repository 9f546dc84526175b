/* Machine code with no unwind table: the rule that is worked out for each of its first addresses.
 */
#include "common/flow/frame_search.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/tiny_elf.h"

enum {
	MOST_ADDRESSES = 24
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size || size > TINY_DATA - TINY_CODE)
		return 0;
	AUTO(binary_destroy_at) struct binary *binary = tiny_elf("/tiny", "f", data, size);

	for (size_t at = 0; at < MIN(size, MOST_ADDRESSES); at++) {
		struct frame_rule rule = frame_search_rule(binary, TINY_CODE + at, at % 2);

		REQUIRE(rule.kind != FRAME_USUAL || (rule.offset > 0 && is_register(rule.base)));
	}
	return 0;
}
