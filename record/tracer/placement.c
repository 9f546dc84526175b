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
	/* The visit that is most overdue at this tick. */
	uint32_t host;
	uint64_t overdue;
	bool is_pinned;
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

bool placement_visit(struct placement *placement, uint32_t cpu, uint64_t unsampled_time)
{
	if (!CPU_ISSET(cpu, &placement->allowed))
		return true;
	bool is_here = cpu == (uint32_t)sched_getcpu();
	uint64_t overdue = 1 + (is_here ? 0 : unsampled_time);

	if (overdue > placement->overdue) {
		placement->host = cpu;
		placement->overdue = overdue;
	}
	return is_here && placement->is_pinned;
}

static void pin(struct placement *placement)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(placement->host, &one);
	if (!placement->is_pinned || placement->host != (uint32_t)sched_getcpu())
		sched_setaffinity(0, sizeof(one), &one);
	placement->is_pinned = true;
}

/* It wakes where it slept, so it can have all its CPUs back at once. */
static void step_aside(struct placement *placement)
{
	sched_setaffinity(0, sizeof(cpu_set_t), &placement->free);
	sched_setaffinity(0, sizeof(cpu_set_t), &placement->allowed);
	placement->is_pinned = false;
}

void placement_move(struct placement *placement, uint64_t tick)
{
	bool is_in_the_way =
		!CPU_ISSET(sched_getcpu(), &placement->free) && CPU_COUNT(&placement->free);

	if (placement->overdue) {
		pin(placement);
		placement->next_move = tick + TICKS_BETWEEN_MOVES;
	} else if (tick >= placement->next_move && (is_in_the_way || placement->is_pinned)) {
		step_aside(placement);
		placement->next_move = tick + TICKS_BETWEEN_MOVES;
	}
	placement->free = placement->allowed;
	placement->overdue = 0;
}
