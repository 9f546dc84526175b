/* live_threads: asks /proc where a thread is waiting. Doesn't stop or wake it. */
#pragma once

#include "common/resolver/resolver.h"
#include "record/options.h"

/* `options` must outlive it. */
struct thread_probe live_threads(const struct record_options *options);
