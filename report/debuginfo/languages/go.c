/* The facts are from Go's runtime, and from its src/cmd/compile/abi-internal.md. */
#include <dwarf.h>

#include "report/debuginfo/languages/language.h"

static const struct library_type library_types[] = {
	{ "[]*", TRAIT_SEQUENCE },
	{ "string", TRAIT_SEQUENCE },
	{ 0 },
};

static const struct runtime_routine routines[] = {
	{ "runtime.newobject", ROUTINE_MAKES_ONE },
	{ "runtime.mallocgc", ROUTINE_MAKES_ARRAY },
	{ "runtime.newarray", ROUTINE_MAKES_ARRAY },
	{ "runtime.makeslice*", ROUTINE_MAKES_ARRAY },
	{ "runtime.growslice*", ROUTINE_MAKES_ARRAY },
	{ "runtime.mapaccess[12]*", ROUTINE_FINDS_ELEMENT },
	{ "runtime.mapassign*", ROUTINE_FINDS_ELEMENT },
	{ "runtime.mapiterinit", ROUTINE_STARTS_ITERATOR },
	{ "runtime.mapIterStart", ROUTINE_STARTS_ITERATOR },
	{ "runtime.panic[!C]*", ROUTINE_NEVER_RETURNS }, /* panicCheck1 does return */
	{ "runtime.goPanic*", ROUTINE_NEVER_RETURNS },
	{ "runtime.gopanic", ROUTINE_NEVER_RETURNS },
	{ "runtime.throw", ROUTINE_NEVER_RETURNS },
	{ "runtime.fatal", ROUTINE_NEVER_RETURNS },
	{ "runtime.gcWriteBarrier*", ROUTINE_WRITE_BARRIER },
	{ "runtime.duff*", ROUTINE_UNROLLED_COPY },
	/* The collector reads any object as words, and the hash function any key as bytes. */
	{ "runtime.scan[oO]bject", ROUTINE_READS_WORDS },
	{ "runtime.scanblock", ROUTINE_READS_WORDS },
	{ "aeshashbody", ROUTINE_READS_BYTES },
	{ 0 },
};

/* One copy of the maps' code serves all types, and finds its way by sizes that it is given. */
static const struct erased_pointer erased_pointers[] = {
	{ "runtime.bmap", "(entries)", NULL },
	{ "runtime.hmap", "buckets", "*uint8" },
	{ "runtime.hmap", "oldbuckets", "*uint8" },
	{ "internal/runtime/maps.groupReference", "data", "*uint8" },
	{ "internal/runtime/maps.groupsReference", "data", "*uint8" },
	{ "internal/runtime/maps.Map", "dirPtr", "*uint8" },
	{ "runtime.typePointers", "addr", "*uintptr" },
	{ 0 },
};

const struct language language_go = {
	.dwarf_codes = { DW_LANG_Go },
	.library_types = library_types,
	.library_patterns = { "struct runtime.*", "struct internal/*", "struct \\[]*",
			      "struct string" },
	.has_own_convention = true,
	.routines = routines,
	.erased_pointers = erased_pointers,
};
