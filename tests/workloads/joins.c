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

int main(void)
{
	stamp_all(calloc(100, sizeof(struct page)), 100);
	return 0;
}
