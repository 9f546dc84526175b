/* blind_spots: the samples of which a sort key can't tell the row, and which a gate so can't see.
 */
#pragma once

#include "report/profile/profile.h"
#include "report/views/comparison/measures.h"
#include "report/views/table/sort_keys.h"

/* Why so many samples are out of sight, as a clause. */
const char *blind_spot_reason(const struct workspace *workspace, const struct sort_key *key);
/*
 * Whether more than `limit` percent of a measure's counts are in binaries that the key needs, and
 * that have changed. Their rows are missing from one side, and would pass for new or gone.
 */
bool blind_spot_in_binaries(struct workspace *workspace, const struct sort_key *key,
			    const measure_vector *measures, double limit);

enum sight {
	IN_SIGHT,
	OUT_OF_SIGHT,
	BESIDE_THE_POINT, /* it could be in no named row, as a tick off memory is in no type */
};

enum sight blind_spot_test(struct workspace *workspace, const struct sort_key *key,
			   const struct cell_key *cell);
/* With --children, why the callers are out of sight, as a clause; or NULL. */
const char *blind_spot_in_stacks(const struct workspace *workspace, const struct sort_key *key);
