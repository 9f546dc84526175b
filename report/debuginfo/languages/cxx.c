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

/* clang describes no free function that it only calls. */
static const struct undeclared_routine undeclared_routines[] = {
	{ "_ZSt18_Rb_tree_??crementP*", "struct std::_Rb_tree_node_base", BIT(0) },
	{ "_ZSt28_Rb_tree_rebalance_for_eraseP*", "struct std::_Rb_tree_node_base",
	  BIT(0) | BIT(1) },
	{ "_ZSt29_Rb_tree_insert_and_rebalancebP*", "struct std::_Rb_tree_node_base",
	  BIT(1) | BIT(2) | BIT(3) },
	{ 0 },
};

const struct language language_cxx = {
	.dwarf_codes = { DW_LANG_C_plus_plus, DW_LANG_C_plus_plus_03, DW_LANG_C_plus_plus_11,
			 DW_LANG_C_plus_plus_14 },
	.symbol_prefix = "_Z",
	.library_types = library_types,
	.undeclared_routines = undeclared_routines,
	/* The methods of basic_string<char> and of the buffers of streams of char. */
	.text_routines = { "_ZNSt7__cxx1112basic_stringIc*", "_ZNKSt7__cxx1112basic_stringIc*",
			   "_ZNSt3__112basic_stringIc*", "_ZNKSt3__112basic_stringIc*",
			   "_ZNSt7__cxx1115basic_stringbufIc*", "_ZNSt15basic_streambufIc*",
			   "_ZNSt13basic_filebufIc*" },
	.may_omit_template_arguments = true,
};
