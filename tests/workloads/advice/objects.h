/*
 * What the workloads of the advice benchmark share. Each takes another layout with
 * -DADVISED='"FILE"', and for a split that file defines the three macros too.
 */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static inline void *zeroed(size_t size)
{
	void *memory = aligned_alloc(64, (size + 63) / 64 * 64);

	/* Or the compiler would leave the pages untouched. */
	__asm__ volatile("" : "+r"(memory));
	return memset(memory, 0, size);
}

/* The state goes on as in Knuth's generator. */
static inline unsigned long random_below(unsigned long *state, unsigned long limit)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return (*state >> 32) * limit >> 32;
}

/* 0 to count - 1. */
static inline long *shuffled(long count)
{
	long *order = zeroed(count * sizeof(*order));
	unsigned long state = 1;

	for (long i = 0; i < count; i++) {
		long other = random_below(&state, i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	return order;
}

#ifdef ADVISED
#include ADVISED
#endif

#ifndef AT
#define AT(object, member) ((object)->member)
#define ADD_ARRAYS(objects, count) ((void)0)
#define ADD_COLD_PART(object, count) ((void)0)
#endif
