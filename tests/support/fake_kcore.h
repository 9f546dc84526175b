/* fake_kcore: gives a fake_kernel a /proc/kcore. */
#pragma once

#include "tests/support/fake_kernel.h"

#define FAKE_TEXT UINT64_C(0xffffffff81000000)

/* It shows `memory` at FAKE_TEXT. */
void fake_write_kcore(const struct fake_kernel *fake, const void *memory, size_t size);
