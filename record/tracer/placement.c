#include "record/tracer/placement.h"

#include <sched.h>

#include "common/base/alloc.h"

enum {
	TICKS_BETWEEN_MOVES = 16
};

struct placement {
	cpu_set_t allowed;
	cpu_set_t free; /* of those, at this tick */
	uint64_t next_move;
};

struct placement *placement_create(void)
{
	struct placement *placement = NEW(struct placement);

	sched_getaffinity(0, sizeof(cpu_set_t), &placement->allowed);
	placement->free = placement->allowed;
	return placement;
}

bool placement_note(struct placement *placement, uint32_t cpu)
{
	CPU_CLR(cpu, &placement->free);
	return cpu != (uint32_t)sched_getcpu();
}

/* It wakes where it slept, so it can have all its CPUs back at once. */
void placement_move(struct placement *placement, uint64_t tick)
{
	if (tick >= placement->next_move && !CPU_ISSET(sched_getcpu(), &placement->free) &&
	    CPU_COUNT(&placement->free)) {
		sched_setaffinity(0, sizeof(cpu_set_t), &placement->free);
		sched_setaffinity(0, sizeof(cpu_set_t), &placement->allowed);
		placement->next_move = tick + TICKS_BETWEEN_MOVES;
	}
	placement->free = placement->allowed;
}
