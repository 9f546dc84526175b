#include "stage.h"

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static APART void grow_stack(void)
{
	char depth[64 * PAGE];

	memset(depth, 0, sizeof(depth));
	escape(depth);
}

static void touch_pages(uintptr_t start, uintptr_t end, int writable)
{
	for (uintptr_t at = start; at < end; at += PAGE) {
		volatile char *byte = (volatile char *)at;
		char value = *byte;

		if (writable)
			*byte = value;
	}
}

void prepare_stage(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[PAGE], mode[5];
	uintptr_t start, end;

	if (!maps)
		err(1, "/proc/self/maps");
	grow_stack();
	while (fgets(line, sizeof(line), maps)) {
		/* "[v" begins the kernel's own mappings, parts of which can't be read. */
		if (sscanf(line, "%lx-%lx %4s", &start, &end, mode) == 3 && mode[0] == 'r' &&
		    !strstr(line, "[v"))
			touch_pages(start, end, mode[1] == 'w');
	}
	fclose(maps);
}

/* The memory is shared because shared pages outlive MADV_DONTNEED. */
APART void *allocate(size_t size, size_t boundary)
{
	size_t lead = -boundary % PAGE;
	char *pages =
		mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	memset(pages, 0, lead + size);
	return pages + lead;
}

APART void *evict(const void *address)
{
	void *page = (void *)((uintptr_t)address / PAGE * PAGE);

	if (!getenv("EXACT_CONTROL") && madvise(page, PAGE, MADV_DONTNEED))
		err(1, "madvise");
	return (void *)address;
}

APART void keep(long value)
{
	__asm__ volatile("" : FIRST_ARGUMENT(value) : : SCRATCH_REGISTERS, "memory");
}

APART void escape(const void *object)
{
	__asm__ volatile("" : : "r"(object) : "memory");
}
