/* late_names: names what the recorder could not: from files found since, and from late JIT maps. */
#pragma once

#include "report/binaries/code.h"

/* The function that `address` turns out to be in. That may change from an offset to an address. */
uint32_t late_names_find(struct catalog *catalog, struct code_index *code, uint32_t id,
			 uint64_t *address);
/* For every cell and stack. */
void late_names_apply(struct profile *profile, struct code_index *code);
/* For late_names_find() and those functions' names, while the profile is still being loaded. */
void late_names_prepare(struct catalog *catalog, struct code_index *code,
			const u32_vector *functions);
