/*
 * error: failures as objects. A function that can fail returns NULL, or an error that the caller
 * owns. The first line of a message says what failed and why; later lines say what to do.
 */
#pragma once

#include "common/base/alloc.h"
#include "common/base/cleanup.h"

struct error {
	int number; /* the errno behind it, or 0 */
	char *message;
};

RETURNS_NONNULL PRINTF_LIKE(1) struct error *error_new(const char *format, ...);
/* Adds ": " and the text of `number` to the message. */
RETURNS_NONNULL PRINTF_LIKE(2) struct error *error_from_errno(int number, const char *format, ...);
/* Adds a line to `error` and returns it. */
RETURNS_NONNULL PRINTF_LIKE(2) struct error *error_hint(struct error *error, const char *format,
							...);
/* Puts context and ": " before the message of `error`, which may be NULL, and returns it. */
PRINTF_LIKE(2) struct error *error_context(struct error *error, const char *format, ...);
void error_destroy(struct error *error);
DEFINE_CLEANUP(struct error, error_destroy)

/* Destroys `error` and tells whether there was one. For failures that have a plain way round. */
bool error_discard(struct error *error);

/* Prints to standard error, each line behind "`program`: " and made safe for a terminal. */
void tell_user(const char *program, const char *message);

#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *tried_ = (call);                                                     \
		if (tried_)                                                                        \
			return tried_;                                                             \
	} while (0)
