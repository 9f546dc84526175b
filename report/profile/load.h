/* load: reads a recording into a profile, decoding and counting its batches on all cores. */
#pragma once

#include "report/profile/tally.h"

/*
 * Adds to `profile`. Damage is no error: what is sound is counted, and the new entry of
 * profile->recordings says what is not. `path` must outlive the profile.
 */
struct error *profile_load(struct profile *profile, const char *path,
			   const struct tally_request *request);
