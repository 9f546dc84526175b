/* listing: a function's instructions as text, read from its binary. */
#pragma once

#include "report/code/code.h"
#include "report/code/disassembly.h"

void listing_read(struct listing *listing, struct disassembler *disassembler, struct binary *binary,
		  uint64_t start);
