/* recorded_skid: settles what a recording says of its timer's skid, for the resolver to follow. */
#pragma once

#include "common/model/batch.h"
#include "record/counters/counters.h"

/*
 * Adds nothing without a timer. If data addresses are wanted, on a kind of CPU that isn't known,
 * it runs the probe, and may add to the counters' notes. The values live in `strings`.
 */
void recorded_skid_settle(struct counters *counters, struct arena *strings,
			  property_vector *properties);
