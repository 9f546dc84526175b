/* The loop that measures a timer's skid, and the CPUs that need no measuring. */
#include "common/arch/x86_64/x86_64.h"
#include "common/base/text.h"

void x86_run_skid_loop(struct skid_loop *loop, uint64_t steps)
{
#ifdef __x86_64__
	__asm__ volatile("	lea 2f(%%rip), %[load]\n"
			 "	lea 3f(%%rip), %[next]\n"
			 "	.p2align 6\n"
			 "1:	inc %%r8\n"
			 "	inc %%r9\n"
			 "	inc %%r10\n"
			 "2:	mov (%[link]), %[link]\n"
			 "3:	inc %%r8\n"
			 "	inc %%r9\n"
			 "	inc %%r10\n"
			 "	dec %[steps]\n"
			 "	jnz 1b\n"
			 : [link] "+r"(loop->link), [steps] "+r"(steps), [load] "=&r"(loop->load),
			   [next] "=&r"(loop->next)
			 :
			 : "r8", "r9", "r10", "cc", "memory");
#else
	(void)loop, (void)steps;
#endif
}

bool x86_has_usual_skid(const char *cpu_id)
{
	static const char vendor[] = "AuthenticAMD,";
	static const struct {
		uint8_t family, first_model, last_model;
	} seen[] = {
		/* Zen 3 */
		{ 0x19, 0x00, 0x0f },
		{ 0x19, 0x20, 0x5f },
		/* Zen 5 */
		{ 0x1a, 0x00, 0x2f },
		{ 0x1a, 0x40, 0x4f },
		{ 0x1a, 0x60, 0x7f },
	};
	char *rest;

	if (!text_starts_with(cpu_id, vendor))
		return false;
	unsigned long family = strtoul(cpu_id + strlen(vendor), &rest, 10);
	unsigned long model = *rest == ',' ? strtoul(rest + 1, NULL, 10) : UINT32_MAX;

	for (size_t i = 0; i < ARRAY_SIZE(seen); i++)
		if (family == seen[i].family && model >= seen[i].first_model &&
		    model <= seen[i].last_model)
			return true;
	return false;
}
