#include <dwarf.h>

#include "report/debuginfo/languages/language.h"

/* From libstdc++, and from libc++, whose namespace is std::__1. */
static const struct library_type library_types[] = {
	{ "__gnu_cxx::__aligned_membuf<*", TRAIT_WRAPPER },
	{ "__gnu_cxx::__aligned_buffer<*", TRAIT_WRAPPER },
	{ "__gnu_cxx::__normal_iterator<*", TRAIT_SEQUENCE },
	{ "std::_Vector_base<*", TRAIT_SEQUENCE },
	{ "std::_Deque_iterator<*", TRAIT_SEQUENCE },
	{ "std::span<*", TRAIT_SEQUENCE },
	{ "std::__1::vector<*", TRAIT_SEQUENCE },
	{ "std::__1::__wrap_iter<*", TRAIT_SEQUENCE },
	{ "std::byte", TRAIT_BYTE },
	{ 0 },
};

const struct language language_cxx = {
	.dwarf_codes = { DW_LANG_C_plus_plus, DW_LANG_C_plus_plus_03, DW_LANG_C_plus_plus_11,
			 DW_LANG_C_plus_plus_14 },
	.symbol_prefix = "_Z",
	.library_types = library_types,
	.may_omit_template_arguments = true,
};
