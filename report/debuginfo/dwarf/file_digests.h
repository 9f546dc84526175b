/* file_digests: the MD5 that DWARF 5 may give for each file of a line table. libdw skips them. */
#pragma once

#include "common/base/cursor.h"

enum {
	DIGEST_SIZE = 16
};

/* `table` begins at the line table's header. NULL if file `index` has no digest. */
const uint8_t *file_digest_find(struct cursor table, uint64_t index);
