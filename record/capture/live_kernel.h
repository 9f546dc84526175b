/*
 * live_kernel: the running kernel's names, and its code if that can be had: from /proc/kcore, or
 * else from a vmlinux with its build-id.
 */
#pragma once

#include "common/base/error.h"
#include "common/resolver/module_store.h"

/* Zero it but for `root` and `arch`. It must outlive the binaries that it gives. */
struct live_kernel {
	const char *root; /* stands before /sys and /proc: "" on a real machine */
	const struct arch *arch;
	struct elf_file *core;
	struct elf_file *vmlinux; /* until the kernel's binary takes it */
	char *code_path;	  /* of either; NULL if there is no code */
	uint64_t contents;	  /* a hash of the modules and programs that were last listed */
	uint64_t next_listing;	  /* the earliest time for another */
};

/* Says why there is no code. With `vmlinux`, which may be NULL, only that file is considered. */
struct error *live_kernel_find_code(struct live_kernel *kernel, const char *vmlinux);
void live_kernel_free(struct live_kernel *kernel);
struct kernel_source live_kernel_source(struct live_kernel *kernel);
