/* listing: a function's instructions as text, read from its binary. */
#pragma once

#include "common/binary/binary.h"
#include "report/binaries/disassembly.h"

enum listed_flag {
	LISTED_FIRST = 1, /* of its function */
	LISTED_LABEL = 2, /* something jumps to it */
	LISTED_CALL = 4,
	LISTED_ACCESS = 8, /* to memory */
	LISTED_UNDECODED = 16,
};

struct listed_instruction {
	uint64_t address;
	uint64_t target; /* of a direct jump or call, or 0 */
	uint8_t length;
	uint8_t flags; /* enum listed_flag */
	const char *text;
	const char *intel_text; /* NULL unless it is needed, and can be had */
};

/* An ambiguous tick at `sampled` may have been a wait for the instruction at `address`. */
struct listed_candidate {
	uint64_t sampled;
	uint64_t address;
};

/* A zeroed listing is empty. */
struct listing {
	bool needs_only_candidates; /* set by the caller: `instructions` may then stay empty */
	bool needs_intel_text;	    /* likewise */
	struct arena strings;
	VECTOR(struct listed_instruction) instructions;
	VECTOR(struct listed_candidate) candidates; /* by `sampled` */
};

void listing_free(struct listing *listing);
/* The index of the instruction that starts at `address`, or NO_ID. */
uint32_t listing_find(const struct listing *listing, uint64_t address);
void listing_read(struct listing *listing, struct disassembler disassemblers[SYNTAX_COUNT],
		  struct binary *binary, uint64_t start);
