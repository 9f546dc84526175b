#include "common/arch/timer_skid.h"

#include "common/arch/arch.h"

static const char *const names[] = {
	[TIMER_SKID_UNMEASURED] = "unmeasured",
	[TIMER_SKID_INCONCLUSIVE] = "inconclusive",
	[TIMER_SKID_STALLED] = "stalled",
	[TIMER_SKID_NEXT] = "next",
};

const char *timer_skid_name(enum timer_skid skid)
{
	return names[skid];
}

enum timer_skid timer_skid_named(const char *name)
{
	for (enum timer_skid skid = 0; skid < ARRAY_SIZE(names); skid++)
		if (!name || !strcmp(names[skid], name))
			return skid;
	return TIMER_SKID_INCONCLUSIVE;
}

enum timer_skid timer_skid_of_cpu(const struct arch *arch, const char *cpu_id)
{
	return arch->has_usual_skid && arch->has_usual_skid(cpu_id) ? arch->usual_skid
								    : TIMER_SKID_UNMEASURED;
}
