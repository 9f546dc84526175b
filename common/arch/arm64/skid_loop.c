/* The loop that measures a timer's skid. */
#include "common/arch/arm64/arm64.h"

void arm64_run_skid_loop(struct skid_loop *loop, uint64_t steps)
{
#ifdef __aarch64__
	__asm__ volatile("	adr %[load], 2f\n"
			 "	adr %[next], 3f\n"
			 "	.p2align 6\n"
			 "1:	add x9, x9, 1\n"
			 "	add x10, x10, 1\n"
			 "	add x11, x11, 1\n"
			 "2:	ldr %[link], [%[link]]\n"
			 "3:	add x9, x9, 1\n"
			 "	add x10, x10, 1\n"
			 "	add x11, x11, 1\n"
			 "	subs %[steps], %[steps], 1\n"
			 "	b.ne 1b\n"
			 : [link] "+r"(loop->link), [steps] "+r"(steps), [load] "=&r"(loop->load),
			   [next] "=&r"(loop->next)
			 :
			 : "x9", "x10", "x11", "cc", "memory");
#else
	(void)loop, (void)steps;
#endif
}
