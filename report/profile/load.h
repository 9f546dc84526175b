/* load: reads a recording into a profile, decoding and counting its batches on all cores. */
#pragma once

#include "format/prec/reader.h"
#include "report/profile/tally.h"

/* Is shown each sound chunk, one at a time and in order. May be zeroed. */
struct chunk_observer {
	void *context;
	void (*see)(void *context, const struct chunk *chunk);
};

/*
 * Adds to `profile`. Damage is no error: what is sound is counted, and the new entry of
 * profile->recordings says what is not. `path` must outlive the profile.
 */
struct error *profile_load(struct profile *profile, const char *path,
			   const struct tally_request *request, struct chunk_observer observer);
