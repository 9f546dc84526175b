/* packed_code: answers the questions of code.h from the packs that a recording carries. */
#pragma once

#include "format/prec/code_pack.h"
#include "report/binaries/code.h"

struct packed_code;

struct packed_code *packed_code_create(struct profile *profile);
void packed_code_destroy(struct packed_code *packed);

bool packed_code_covers(const struct packed_code *packed, uint32_t binary);
/* As enum packed_binary_flag. */
unsigned packed_code_flags(const struct packed_code *packed, uint32_t binary);
struct found_function packed_code_function(const struct packed_code *packed, uint32_t binary,
					   uint64_t address, bool unread);
void packed_code_list(const struct packed_code *packed, uint32_t binary, uint64_t start,
		      struct listing *listing);
struct recovered_access packed_code_access(const struct packed_code *packed, uint32_t binary,
					   uint64_t address, enum access access);
struct static_variable packed_code_global(const struct packed_code *packed, uint32_t binary,
					  uint64_t address);
void packed_code_order_evidence(const struct packed_code *packed, uint32_t binary,
				struct order_evidence *evidence);
struct source_line packed_code_line(const struct packed_code *packed, uint32_t binary,
				    uint64_t address);
const char *packed_code_source(const struct packed_code *packed, uint32_t binary, uint64_t address);
void packed_code_inlined(const struct packed_code *packed, uint32_t binary, uint64_t address,
			 inlined_call_vector *calls);
