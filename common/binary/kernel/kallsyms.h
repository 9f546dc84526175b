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
	/* The running addresses of _text, _stext and _end, or 0. */
	uint64_t text;
	uint64_t stext;
	uint64_t end;
};

struct kallsyms_request {
	const char *root; /* stands before /sys and /proc: "" on a real machine */
	const char *path; /* NULL for /proc/kallsyms */
	bool with_data;	  /* variables and tables too, which only the reading of code needs */
};

/*
 * The binaries have running addresses, and no files. Leaves the map empty if the kernel hides its
 * addresses from this user.
 */
void kallsyms_read(struct kallsyms_request request, struct kernel_map *map);
/* The running address of the first function, or 0 if it is hidden. Reads no further than that. */
uint64_t kallsyms_first_function(const char *root);
/* The binary of the kernel itself, or NULL. */
struct binary *kernel_map_kernel(const struct kernel_map *map);

/* In hex, or "". `name` is KERNEL_NAME or "[module]". The caller frees it. */
char *kernel_build_id(const char *root, const char *name);
/* The path of `file` in the sysfs folder of "[module]". The caller frees it. */
char *kernel_module_path(const char *root, const char *name, const char *file);
