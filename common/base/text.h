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
/* The terminal columns that printable text takes. */
size_t text_width(const char *text);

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
/* Where field `number`, from 3, of a /proc/PID/stat begins. NULL if there is none, or no text. */
const char *text_stat_field(const char *stat, int number);
RETURNS_NONNULL char *text_hex(const void *bytes, size_t size);
/* Appends the trimmed, non-empty items of a list. Commas inside <> or () don't separate. */
void text_split_list(const char *list, string_vector *items);

/* Finds the likeliest meaning of a mistyped word. Zero it but for `typed`, then offer names. */
struct nearest_name {
	const char *typed;
	char *name; /* NULL if nothing came close; the caller frees it */
	size_t distance;
};

void nearest_name_offer(struct nearest_name *nearest, const char *name);
