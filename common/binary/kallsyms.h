/* kallsyms: the running kernel and its modules as binaries, from its list of symbols. */
#pragma once

#include "common/binary/binary.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* Running address `start` is address `base` in `binary`. */
struct kernel_region {
	uint64_t start;
	uint64_t end;
	uint64_t base;
	struct binary *binary;
};

struct kernel_map {
	VECTOR(struct binary *) binaries;
	VECTOR(struct kernel_region) regions; /* sorted */
	/* The running addresses of _text and _stext. */
	uint64_t text;
	uint64_t stext;
};

/* Leaves the map empty if the kernel hides its addresses from this user. */
void kallsyms_read(const char *path, struct kernel_map *map);
/* The running kernel's, in hex, or "". The caller frees it. */
char *kernel_build_id(void);
