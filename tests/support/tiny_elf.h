/* tiny_elf: a position-independent x86-64 binary in memory, with one function and a .bss. */
#pragma once

#include "common/binary/binary.h"

/* Addresses as linked. They are also offsets in the file, as far as that goes. */
enum {
	TINY_CODE = 0x1000,
	TINY_DATA = 0x2000,
	TINY_BSS = 0x3000,
	TINY_END = 0x6000,
};

/* Machine code in a string literal, as a pointer and a size. */
#define CODE(bytes) bytes, sizeof(bytes) - 1

/* `code` becomes the function `name`, at TINY_CODE. The caller destroys the binary. */
struct binary *tiny_elf(const char *path, const char *name, const void *code, size_t size);
/* One that has no code, but a further section, whose address is TINY_DATA. */
struct binary *tiny_elf_with_section(const char *name, const void *contents, size_t size);
