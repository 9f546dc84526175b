/*
 * losses: settles, at the end of a recording, how many of its own samples the kernel dropped.
 *
 * A ring reports what didn't fit, but only with the next record that does. An event's own count
 * has no such gap, but recent kernels add the timer ticks that they missed, before any filter has
 * said whose those were.
 */
#pragma once

#include "record/capture/joint_writer.h"
#include "record/capture/rings.h"

/*
 * Sets the losses in `news`, once the counters are stopped and the rings drained. Returns those
 * that may have been anyone's.
 */
struct missed_ticks losses_settle(const struct counters *counters, struct rings *rings,
				  struct recorder_news *news);
