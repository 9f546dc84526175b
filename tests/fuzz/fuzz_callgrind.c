/* callgrind's files, through the search for their binaries to a view. */
#include "tests/fuzz/views.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_view(data, size);
	return 0;
}
