#include <dwarf.h>

#include "report/debuginfo/languages/language.h"

const struct language language_c = {
	/* The last is C17, which elfutils doesn't name yet. */
	.dwarf_codes = { DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11, 0x2c },
	.has_plain_structs = true,
};
