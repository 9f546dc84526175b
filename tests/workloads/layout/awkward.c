/* Faults once on each of two far members of a struct that is hard to declare; prints its layout. */
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>

struct header {
	int kind;
	int references;
};

#ifdef ADVISED
#include ADVISED
#else
struct awkward {
	struct header header;
	char first;
	int (*compare)(const void *, const char *const *, ...);
	unsigned small : 3;
	unsigned wide : 30;
	char cold[500];
	short (*rows)[4];
	union {
		long whole;
		char bytes[8];
	};
	char tight __attribute__((aligned(32)));
	void (*handlers[2])(void);
	long double exact;
	long last;
	int rest[];
};
#endif

__attribute__((noinline)) static void touch(volatile struct awkward *it, long i)
{
	it->first = 1;
	it->last = i;
}

int main(void)
{
	enum {
		PAGES = 400,
		PAGE = 4096
	};
	char *pages = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct awkward *it = NULL;

	_Static_assert(
		__builtin_types_compatible_p(__typeof__(it->compare),
					     int (*)(const void *, const char *const *, ...)),
		"");
	_Static_assert(
		sizeof(*it->rows) == 8 && sizeof(it->handlers) == 16 && sizeof(it->whole) == 8, "");
	_Static_assert(!offsetof(struct awkward, header) && __alignof__(it->tight) == 32, "");
	madvise(pages, (size_t)PAGES * PAGE, MADV_NOHUGEPAGE);
	/* A page ends between the two. */
	for (long i = 0; i < PAGES; i += 2)
		touch((void *)(pages + (i + 1) * PAGE - 64), i);
	printf("%zu %zu %zu\n", sizeof(*it), offsetof(struct awkward, first),
	       offsetof(struct awkward, last));
	return 0;
}
