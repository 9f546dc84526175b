/* load: reads a recording into a profile, decoding and counting its batches on all cores. */
#pragma once

#include "report/profile/intake.h"

/* Is called from any of the threads, but one call at a time and in order. Any part may be NULL. */
struct load_observer {
	void *context;
	void (*see_chunk)(void *context, const struct chunk *chunk);
	batch_seer *see_batch; /* once it is imported; with this, one thread does all */
	int *copy;	       /* as for input_open_repeatable() */
};

/*
 * Adds to `profile`. Damage is no error: what is sound is counted, and the new entry of
 * profile->recordings says what is not. `path` must outlive the profile.
 */
struct error *profile_load(struct profile *profile, const char *path,
			   const struct tally_request *request, struct load_observer observer);
/* Whether it is a prec.data, and no pipe: so it can be loaded twice. */
bool profile_is_stored_at(const char *path);
