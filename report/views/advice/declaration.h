/* declaration: writes a layout as the C that is to replace a struct's declaration. */
#pragma once

#include "common/base/buffer.h"
#include "report/views/advice/arrangement.h"

/*
 * Appends lines. Where the source may have more than debug info tells, as any C++ class may, a
 * replacement would lose that: it then writes only a comment with the order, and returns false.
 * With `has_libc`, it includes the headers of the standard types that it names.
 */
bool declaration_write(const struct new_layout *layout, bool has_libc, byte_buffer *out);
/* Such as "struct node_cold". The caller frees it. */
char *declaration_part_name(const struct new_layout *layout, size_t part);
/* An unnamed struct or union goes by its first member. */
const char *declaration_name_of(const struct member *member);
