/* dwarf_source: debug_info's answers, from DWARF. */
#pragma once

#include "report/debuginfo/source/debug_source.h"
#include "report/debuginfo/source/debuginfod.h"

/* As debug_info_open(), for DWARF alone. */
struct debug_info *dwarf_source_open(struct binary *binary, uint32_t origin, enum debug_use use,
				     struct debuginfod *servers, string_vector *problems);
