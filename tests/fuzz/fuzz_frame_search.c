/* Machine code with no unwind table: the rule that is worked out for each of its first addresses.
 */
#include "common/flow/frame_search.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/tiny_elf.h"

enum {
	MOST_ADDRESSES = 24
};

static void search_all(struct binary *binary, size_t size, size_t stride)
{
	for (size_t i = 0; i < MIN(size / stride, MOST_ADDRESSES); i++) {
		struct frame_rule rule = frame_search_rule(binary, TINY_CODE + i * stride, i % 2);

		REQUIRE(rule.kind != FRAME_USUAL ||
			(rule.offset >= binary_arch(binary)->pushed_by_call &&
			 is_register(rule.base)));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size || size > TINY_DATA - TINY_CODE)
		return 0;
	AUTO(binary_destroy_at) struct binary *binary = tiny_elf("/tiny", "f", data, size);

	search_all(binary, size, 1);
	binary->file->arch = arch_named("aarch64");
	search_all(binary, size, 4);
	return 0;
}
