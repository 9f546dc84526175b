/* attach: opens the streams of a setup on every thread and CPU of a scope. */
#pragma once

#include "record/counters/setup.h"

/* Fills the `open` and `threads` of `counters`, and may add a note to `setup`. */
struct error *attach_all(const struct machine *machine, const struct sampling_scope *scope,
			 struct setup *setup, struct counters *counters);
/* Closes the descriptors in `open` from that index on. */
void attach_close_from(struct counters *counters, size_t first);
