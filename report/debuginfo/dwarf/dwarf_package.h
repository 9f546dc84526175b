/*
 * dwarf_package: the units of a .dwp file, for libdw 0.188, which knows only .dwo files.
 *
 * libdw links a skeleton to its split unit only by opening the file that the skeleton names. So the
 * package is copied to a file in memory. For each unit, that file's section headers are narrowed
 * to the unit's parts, and the skeleton is made to name it while libdw looks.
 */
#pragma once

#include <elfutils/libdw.h>

#include "common/binary/elf_file.h"

struct dwarf_package;

/* NULL, or what is wrong with the file. `*ret` is set if any of it can be used. */
const char *dwarf_package_open(const struct elf_file *file, struct dwarf_package **ret);
/* Units that were linked outlive it. */
void dwarf_package_destroy(struct dwarf_package *package);
DEFINE_CLEANUP(struct dwarf_package, dwarf_package_destroy)

/* Links a skeleton, if its unit is here. `dwo_name` must be from an unpacked_dwarf. */
void dwarf_package_link(struct dwarf_package *package, Dwarf_Attribute *dwo_name);
