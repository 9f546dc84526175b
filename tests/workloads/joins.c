/* Code in which a tick can't simply be stepped back. It is assembly, so that its shape is fixed. */
#include <stdlib.h>

#include "scene.h"

struct page {
	long stamp;
	char rest[4088];
};

/* At offset 6, after two loads that leave the same flags. */
__asm__(".globl either; .type either, @function; either:"
	"cmp %eax, (%rdi); je 1f; cmp (%rsi), %eax; 1: ret; .size either, . - either");

static volatile int never;

/* An instruction of VEX's second map that no CPU has, and a byte that begins none. */
KEEP void stamp_all(struct page *pages, long count)
{
	if (__builtin_expect(never, 1))
		__asm__ volatile(".byte 0xc4, 0xe2, 0x77, 0xff, 0x07");
	if (__builtin_expect(never, 1))
		__asm__ volatile(".byte 0x06");
	for (long i = 0; i < count; i++)
		pages[i].stamp = i;
}

struct pair {
	int first, second, third;
};

/* A tick just after this may have waited for either of the two. */
#define COMPARE_BOTH(one, other)                                                                   \
	__asm__ volatile("cmpl %%eax, %0; je 1f; cmpl %%eax, %1; 1:"                               \
			 :                                                                         \
			 : "m"(one), "m"(other)                                                    \
			 : "cc")

__attribute__((noinline)) void same_member(struct pair *a, struct pair *b)
{
	COMPARE_BOTH(a->second, b->second);
}

__attribute__((noinline)) void same_type(struct pair *a, struct pair *b)
{
	COMPARE_BOTH(a->second, b->third);
}

__attribute__((noinline)) void other_types(struct pair *a, int *b)
{
	COMPARE_BOTH(a->second, b[1]);
}

int main(void)
{
	stamp_all(calloc(100, sizeof(struct page)), 100);
	return 0;
}
