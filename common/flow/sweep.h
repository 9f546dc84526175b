/*
 * sweep: decodes ranges of code from their starts. Where bytes don't decode and their length is not
 * known, it leaves a gap of INSTRUCTION_UNDECODED, up to where an instruction is sure to start.
 */
#pragma once

#include "common/binary/binary.h"

struct code_piece {
	uint64_t address;
	size_t size;
	uint8_t *bytes;
};

typedef VECTOR(struct code_piece) code_piece_vector;

void code_pieces_free(code_piece_vector *pieces);

/* Starts as zeros. The caller frees all three. */
struct swept_code {
	instruction_vector instructions; /* by address */
	code_piece_vector pieces;	 /* their bytes, by address */
	u64_vector entrances;		 /* where a gap may jump to */
};

/* Adds nothing if the range can't be read, or overlaps what is there. */
void sweep_range(struct swept_code *code, const struct binary *binary, struct address_range range);
