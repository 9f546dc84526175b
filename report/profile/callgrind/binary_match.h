/*
 * binary_match: finds the binary that callgrind ran. Its files have paths but no build-ids, so a
 * file is accepted only if it is no newer than the counts, and agrees with all that they say.
 */
#pragma once

#include "common/binary/binary.h"
#include "format/callgrind/callgrind_file.h"

/* One object's places, in order of address. */
struct counted_object {
	const struct callgrind_file *file;
	const char *path;
	const struct callgrind_place *const *places;
	size_t place_count;
};

struct match_request {
	const char *symfs; /* or NULL. A file there is taken to be a copy, whatever its times. */
	bool tries_symfs_last;
	const struct stat *counts_status; /* NULL if they came through a pipe */
};

#define OBJECTION_NEWER "it is newer than the counts"

struct binary_match {
	struct binary *binary; /* NULL if none is right */
	char *objection;       /* then, a clause that says why not */
	/* Else, the instruction of each place. Its length is 0 if it can't be decoded. */
	struct instruction *instructions;
	struct symbol_table aliases; /* read when first needed */
};

struct binary_match binary_match_find(const struct counted_object *object,
				      const struct match_request *request);
/*
 * Of a function's names, the one that callgrind chose, as a binary that has changed has only that.
 * Mangled, if the binary has it.
 */
const char *binary_match_name(struct binary_match *match, const struct symbol *symbol,
			      const char *counted_as);
void binary_match_free(struct binary_match *match);
