/* code_marks: reads a binary's marks from the kernel's own tables. */
#pragma once

#include "common/binary/binary.h"

/* Sorted, and read when first needed. Only the kernel and its modules have any. */
const code_mark_vector *binary_marks(struct binary *binary);
/* Whether other code than the file has may have run at `address`. */
bool binary_may_be_rewritten(struct binary *binary, uint64_t address);
/* The index of the first of the sorted `marks` that is at or after `address`. */
size_t code_marks_from(const code_mark_vector *marks, uint64_t address);
