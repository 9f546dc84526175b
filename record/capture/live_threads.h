/* live_threads: asks /proc where a thread is waiting, and reads its stack. Doesn't stop or wake it.
 */
#pragma once

#include "common/resolver/resolver.h"
#include "record/counters/counters.h"

struct live_threads {
	const struct sampling_scope *scope;
	uint32_t stack_bytes; /* to copy, or 0 */
};

/* `threads` must outlive it. */
struct thread_probe live_threads_probe(const struct live_threads *threads);
