/*
 * Each store to `stamp` takes a page fault. Ticks that fall due on the way back report the
 * store itself, so always stepping back would blame the cached load of `value`.
 */
#include <sys/mman.h>

#include "scene.h"

struct page {
	long stamp;
	char cold[4088];
};

struct config {
	long value;
};

enum {
	PAGES = 4096
};

KEEP void stamp_all(struct page *pages, volatile struct config *config, long count)
{
	for (long i = 0; i < count; i++)
		pages[i].stamp = config->value;
}

int main(void)
{
	struct config *config = calloc(1, sizeof(*config));
	size_t size = PAGES * sizeof(struct page);

	for (int round = 0; round < STEPS(300); round++) {
		struct page *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
					  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		madvise(pages, size, MADV_NOHUGEPAGE);
		stamp_all(pages, config, PAGES);
		munmap(pages, size);
	}
	return 0;
}
