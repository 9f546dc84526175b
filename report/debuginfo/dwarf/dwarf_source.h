/* dwarf_source: debug_info's answers, from DWARF. */
#pragma once

#include "report/debuginfo/source/debug_source.h"
#include "report/debuginfo/source/debuginfod.h"

/* NULL if neither the binary nor its debug file has DWARF. */
struct debug_info *dwarf_source_open(struct binary *binary, uint32_t origin,
				     struct debuginfod *servers);
