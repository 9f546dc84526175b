/* perf.data in any form but a folder, through the resolver to a view. */
#include "tests/fuzz/views.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_view(data, size);
	return 0;
}
