/*
 * pmu_probe: takes a few samples of prec itself, to learn what opening an event can't tell.
 * A PMU that works answers in a fraction of a millisecond, and one that doesn't costs 10 ms.
 */
#pragma once

#include "common/resolver/stream.h"
#include "record/counters/machine.h"

/*
 * Whether the PMU behind `stream` runs and never interrupts, as under some hypervisors. It is asked
 * for cycles, since the stream's own event may be rare. False if there is no telling.
 */
bool pmu_probe_is_silent(const struct machine *machine, const struct stream *stream);
/* Whether IBS tells loads from stores: from Linux 6.1, and where a distribution backported that. */
bool pmu_probe_has_data_source(const struct machine *machine, const struct stream *ibs);
