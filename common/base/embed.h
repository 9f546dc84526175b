/* embed: makes files part of the program. The assembler's -I options say where they are. */
#pragma once

#include <stddef.h>

#define EMBEDDED_FILE(path) ".incbin \"" path "\"\n"

/* Defines the array `name`, which holds `files`, one or more EMBEDDED_FILE(), and then a NUL. */
#define EMBED(name, files)                                                                         \
	__asm__(".pushsection .rodata\n.balign 8\n" #name ":\n" files #name "_end:\n"              \
		".byte 0\n.popsection");                                                           \
	extern const char name[] __attribute__((visibility("hidden")));                            \
	extern const char name##_end[] __attribute__((visibility("hidden")))

#define EMBEDDED_SIZE(name) ((size_t)(name##_end - (name)))
