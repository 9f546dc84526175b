/* fuzz: what the fuzz targets share. tests/fuzz/run runs them, and seeds.py makes their seeds. */
#pragma once

#include "common/base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

#define REQUIRE(condition)                                                                         \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);    \
			abort();                                                                   \
		}                                                                                  \
	} while (0)

/* The input up to its first zero byte, as a command line would hold it. The caller frees it. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
	return must_strndup(size ? (const char *)data : "", size);
}
