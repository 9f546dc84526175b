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

const struct language language_rust = {
	.dwarf_codes = { DW_LANG_Rust },
	.symbol_prefix = "_R",
	.file_suffix = ".rs",
	.library_types = library_types,
	.library_patterns = { "struct core::*", "struct alloc::*", "struct std::*",
			      "struct hashbrown::*", "struct [(&*]*" },
	.variant_keyword = "enum ",
	.orders_members_itself = true,
	.has_own_convention = true,
};
