/*
 * vmlinux: the kernel as it was linked. Its addresses lack the slide that KASLR adds, and its bytes
 * lack the patches that were made at boot.
 */
#pragma once

#include "common/base/error.h"
#include "common/binary/kernel/kallsyms.h"

#define UNKNOWN_KERNEL_REASON "only an x86-64 kernel's code is understood"

/* Fails unless `path` is an x86-64 kernel with its code and symbols, whatever its build-id. */
struct error *vmlinux_open(const char *path, struct elf_file **ret);
/* The same check. Takes `file`, which may be NULL, and returns it if it passes. */
struct elf_file *vmlinux_if_usable(struct elf_file *file);
/* Says that `file` is not the kernel with `build_id`, which is `whose`, such as "the running". */
struct error *vmlinux_mismatch(const struct elf_file *file, const char *build_id,
			       const char *whose);

struct vmlinux_search {
	const char *build_id;
	const char *path;    /* to try first, or NULL */
	const char *root;    /* to look under as well, or NULL */
	const char *release; /* as uname gives it, or NULL */
	enum elf_access access;
};

/* Looks where distributions put it. NULL unless it has that build-id. */
struct elf_file *vmlinux_find(struct vmlinux_search search);

/* Takes `file`. The functions are the file's own. */
struct binary *vmlinux_binary(struct elf_file *file, const char *build_id);
/* Takes `file`, and gives the kernel of `map`, which must have one, its code and its addresses. */
void vmlinux_attach(struct kernel_map *map, struct elf_file *file);
/* Appends what may have been rewritten at boot. False if the tables are not understood. */
bool vmlinux_read_patches(const struct elf_file *file, code_mark_vector *marks);
