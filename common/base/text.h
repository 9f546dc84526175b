/* text: small string tools, and the one gate that untrusted names pass on their way out. */
#pragma once

#include "common/base/vector.h"

/* Call once, first thing in main(): names are UTF-8, whatever the user's locale. */
void text_init(void);

/*
 * A copy that is valid UTF-8 and can't steer a terminal: each byte of a control character, a
 * change of writing direction or a broken sequence becomes \xNN.
 */
RETURNS_NONNULL char *text_printable(const char *text);
/* Each line behind `prefix`, and made printable. */
void text_print_lines(FILE *out, const char *prefix, const char *text);
/* The terminal columns that printable text takes. */
size_t text_width(const char *text);
size_t text_width_of_part(const char *text, size_t length);

/* The column, from 1, at which `place` in `text` shows once that is made printable. */
int text_column(const char *text, const char *place);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Cuts white space off both ends, in place. */
char *text_trim(char *text);
/* What follows the last slash. */
const char *text_base_name(const char *path);
RETURNS_NONNULL char *text_hex(const void *bytes, size_t size);
/* Appends the trimmed, non-empty items of a list. Commas inside <> or () don't separate. */
void text_split_list(const char *list, string_vector *items);
