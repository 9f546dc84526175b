/*
 * btf_source: debug_info's answers, from BTF.
 * BTF has types and names but no addresses, so the binary's symbols say where things are.
 */
#pragma once

#include "report/debuginfo/source/debug_source.h"

/* NULL if neither the binary nor its debug file has a readable .BTF section. */
struct debug_info *btf_source_open(struct binary *binary, uint32_t origin);
struct debug_info *btf_source_open_raw(struct binary *binary, uint32_t origin, const char *path,
				       const char *base_path);
