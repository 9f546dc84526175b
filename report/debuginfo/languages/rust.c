#include <dwarf.h>

#include "report/debuginfo/languages/language.h"

static const struct library_type library_types[] = {
	{ "core::cell::UnsafeCell<*", TRAIT_WRAPPER },
	{ "core::mem::manually_drop::ManuallyDrop<*", TRAIT_WRAPPER },
	{ "core::mem::maybe_dangling::MaybeDangling<*", TRAIT_WRAPPER },
	{ "core::mem::maybe_uninit::MaybeUninit<*", TRAIT_WRAPPER },
	{ "&[*", TRAIT_SEQUENCE },
	{ "&mut [*", TRAIT_SEQUENCE },
	{ "*const [*", TRAIT_SEQUENCE },
	{ "*mut [*", TRAIT_SEQUENCE },
	{ "core::slice::iter::Iter*", TRAIT_SEQUENCE },
	{ "alloc::raw_vec::RawVec<*", TRAIT_SEQUENCE | TRAIT_UNTYPED },
	{ "hashbrown::raw::Bucket<*", TRAIT_PAST_END },
	{ "core::core_arch::*", TRAIT_OPAQUE }, /* vector registers, which load any bytes */
	{ 0 },
};

/* The standard library comes with lines, but no variables. The first argument is for the result. */
static const struct undeclared_routine undeclared_routines[] = {
	{ "_RNvX*_5alloc6stringNtB*_6StringNtNt*_4core5clone5Clone5clone",
	  "struct alloc::string::String", BIT(0) | BIT(1) },
	{ "_ZN60_$LT$alloc..string..String$u20$as$u20$core..clone..Clone$GT$5clone17h*",
	  "struct alloc::string::String", BIT(0) | BIT(1) },
	{ 0 },
};

const struct language language_rust = {
	.dwarf_codes = { DW_LANG_Rust },
	.symbol_prefix = "_R",
	.file_suffix = ".rs",
	.library_types = library_types,
	.library_patterns = { "struct core::*", "struct alloc::*", "struct std::*",
			      "struct hashbrown::*", "struct [(&*]*" },
	.undeclared_routines = undeclared_routines,
	.variant_keyword = "enum ",
	.orders_members_itself = true,
	.has_own_convention = true,
};
