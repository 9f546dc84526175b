/* Fresh pages, so that a recording of page faults has one sample for each first access. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

enum {
	PAGES = 300,
	PAGE = 4096
};

static char *fresh_pages(void)
{
	char *pages = (char *)mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, (size_t)PAGES * PAGE, MADV_NOHUGEPAGE);
	return pages;
}

#define FOR_EACH_PLACE(name, type, start, step, statement)                                         \
	__attribute__((noinline)) void name##_one(volatile __typeof__(type) *it)                   \
	{                                                                                          \
		statement;                                                                         \
	}                                                                                          \
	static void *name(void *unused)                                                            \
	{                                                                                          \
		char *pages = fresh_pages();                                                       \
                                                                                                   \
		for (long i = start; i < PAGES * PAGE; i += step)                                  \
			name##_one((__typeof__(type) *)(pages + i));                               \
		return unused;                                                                     \
	}

/* Defines a function that runs `statement` with `it` at the start of each of some fresh pages. */
#define FOR_EACH_PAGE(name, type, statement) FOR_EACH_PLACE(name, type, 0, PAGE, statement)

/* The same, with the end of a page behind the first `bytes`, so that both sides of it fault. */
#define ACROSS_PAGES(name, type, bytes, statement)                                                 \
	FOR_EACH_PLACE(name, type, PAGE - (bytes), 2 * PAGE, statement)
