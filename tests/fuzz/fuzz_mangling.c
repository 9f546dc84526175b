/* A C++ symbol, rewritten for libiberty. */
#include <string.h>

#include "report/profile/old_mangling.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *symbol = fuzz_text(data, size);
	AUTO_FREE char *rewritten = old_mangling(symbol);

	REQUIRE(!rewritten ||
		(!strncmp(rewritten, "_Z", 2) && strlen(rewritten) <= LONGEST_MANGLING));
	return 0;
}
