/*
 * code_copies: the code of the kernel, modules and JIT compilers that recordings carry, as
 * binaries. KASLR changes the bytes, so there is one copy for each address that a binary was loaded
 * at. A zeroed set is empty. Owns all that it holds.
 */
#pragma once

#include "common/binary/excerpt.h"
#include "report/binaries/jit_lines.h"
#include "report/debuginfo/debug_info.h"
#include "report/profile/profile.h"

struct copied_piece {
	const GElf_Phdr *segment;
	uint64_t farthest_end; /* of this piece and those before it */
};

struct code_copy {
	uint32_t id;	    /* in the catalog, or NO_ID */
	uint32_t recording; /* the first that had it; a JIT compiler's is that one's alone */
	struct binary *binary;
	struct debug_info *debug_info;
	bool debug_info_sought;
	struct jit_lines lines;
	VECTOR(struct copied_piece) pieces; /* by address, as a JIT compiler has thousands */
};

struct code_copies {
	VECTOR(struct code_copy) all;
	size_t excerpts_read;
};

void code_copies_free(struct code_copies *copies);
/* Takes in the excerpts that the profile has gained since the last call. */
void code_copies_update(struct code_copies *copies, const struct profile *profile);
/* The index of a copy of binary `id`: one that has code at `address`, if any does. Or NO_ID. */
uint32_t code_copies_find(const struct code_copies *copies, uint32_t id, uint64_t address);
/* NULL unless binary `id` has a copy. */
const struct jit_lines *code_copies_lines(const struct code_copies *copies, uint32_t id);

/* From this machine's BTF, if it runs that very build of the kernel or module; or else NULL. */
struct debug_info *running_kernel_types(struct binary *binary, uint32_t id);
