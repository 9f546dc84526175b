/*
 * output: where a recording goes. A file is written under a temporary name until it is committed,
 * so that a failed attempt never costs the recording that is already there.
 *
 * Writers that overlap in time never displace each other. Each holds a flock() on the file that has
 * the name, and one that finds it locked or replaced takes the name FILE.PID instead. Nor does a
 * later one rotate away a part of such a set.
 */
#pragma once

#include "common/base/error.h"

/* A zeroed one may be freed. */
struct output {
	int fd;
	const char *name; /* for messages */
	char *path;	  /* with links followed; NULL for a stream */
	char *temporary;  /* NULL for a stream, and after output_commit() */
	int occupant;	  /* the file that had the name, or -1 */
	bool may_displace_occupant;
	bool spares_old; /* the caller sets this if an earlier FILE.old must not be lost */
	char *displaced; /* where output_commit() moved the occupant, or NULL */
};

/* Whether `path` is "-", or another name for standard output. */
bool output_is_stdout(const char *path);
/* Whether some FILE.PID was recorded at the same time as the file at `path`. */
bool output_had_company(const char *path);
/* Call first, and early: whoever takes the name from then on counts as a writer that overlaps. */
void output_claim(struct output *output, const char *path);
struct error *output_open(struct output *output);
/* Moves any earlier recording to FILE.old. An error tells of the other name that it got instead. */
struct error *output_commit(struct output *output);
/* Whether the file that it would displace has the same bytes. */
bool output_repeats_occupant(const struct output *output);
/* Reports a failure that the file system kept until now. */
struct error *output_close(struct output *output);
/* Closes a committed file, and renames it FILE.`number`, or the next that is free. */
struct error *output_put_away(struct output *output, uint64_t number, char **ret);
/* Removes a file that was never committed. */
void output_free(struct output *output);
