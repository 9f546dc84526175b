/* lock: holds a mutex until the end of the scope. */
#pragma once

#include <pthread.h>

#include "common/base/cleanup.h"

static inline pthread_mutex_t *take_lock(pthread_mutex_t *mutex)
{
	if (mutex)
		pthread_mutex_lock(mutex);
	return mutex;
}

static inline void release_lock(pthread_mutex_t **mutex)
{
	if (*mutex)
		pthread_mutex_unlock(*mutex);
}

/* `mutex` is NULL where only one thread can get. */
#define HOLD_LOCK(mutex)                                                                           \
	AUTO(release_lock) __attribute__((unused)) pthread_mutex_t *held_lock_ = take_lock(mutex)
