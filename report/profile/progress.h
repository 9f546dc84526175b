/*
 * progress: tells the user what is going on, if that takes long. The work only says what it is at.
 * A thread of its own shows that, so it goes on even while one call into a library takes seconds.
 */
#pragma once

#include <pthread.h>

#include "common/base/macros.h"

struct progress_state {
	const char *text; /* printable */
	double percent;	  /* negative if it is not known */
	uint64_t seconds;
};

/* Is called ten times a second, and never outside progress_begin() and progress_end(). */
typedef void progress_shower(void *context, struct progress_state state);

struct progress {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	char *text; /* or NULL */
	double percent;
	uint64_t began; /* 0 while there is no work */
	bool is_shown;
	/* While it is watched. */
	progress_shower *show;
	void *context;
	uint64_t delay;
	pthread_t thread;
};

#define PROGRESS_INIT                                                                              \
	{                                                                                          \
		.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER             \
	}

/* From now on, work that has lasted for `delay` nanoseconds is shown. */
void progress_watch(struct progress *progress, uint64_t delay, progress_shower *show,
		    void *context);
void progress_stop_watching(struct progress *progress);
void progress_begin(struct progress *progress);
/* Whether it was shown, and so must be wiped. */
bool progress_end(struct progress *progress);

/* From any thread. `progress` may be NULL, and `total` 0 if it is not known. */
PRINTF_LIKE(4)
void progress_say(struct progress *progress, uint64_t done, uint64_t total, const char *format,
		  ...);
