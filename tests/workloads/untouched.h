/* Memory whose every page faults at its first touch, which page-faults samples exactly. */
#ifndef UNTOUCHED_H
#define UNTOUCHED_H

#include <stdlib.h>
#include <sys/mman.h>

#define KEEP __attribute__((noinline))

enum {
	PAGE = 4096
};

static inline void *untouched_pages(size_t count)
{
	void *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	if (pages == MAP_FAILED)
		abort();
	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	return pages;
}

#endif
