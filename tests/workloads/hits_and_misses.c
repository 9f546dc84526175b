/*
 * Four types whose accesses take much time. Only `far` and `far_link` leave the cache: `flag` comes
 * after a branch that can't be predicted, and `near_link` is a chase through 16 KiB.
 */
#include <stdint.h>
#include <time.h>

#include "scene.h"

enum {
	NEAR_LINES = 1 << 8,
	FAR_LINES = 1 << 17
};

struct flag {
	long on_true, on_false;
};

struct far {
	long key, pad[7];
};

static uint64_t next_random(uint64_t x)
{
	return x * 6364136223846793005UL + 1442695040888963407UL;
}

KEEP static uint64_t mispredict(const volatile struct flag *flag, uint64_t x, long steps)
{
	long sum = 0;

	while (steps--) {
		x = next_random(x);
		if (x >> 63) {
			sum += flag->on_true;
			__asm__ volatile("nop");
		} else {
			sum ^= flag->on_false;
		}
	}
	return x + sum;
}

KEEP static uint64_t read_far(const struct far *table, uint64_t x, long steps)
{
	while (steps--)
		x = next_random(x) + table[(x >> 33) % FAR_LINES].key;
	return x;
}

/* The load overwrites its own base, and so leaves no address. */
#define CHASE(name)                                                                                \
	struct name {                                                                              \
		struct name *next;                                                                 \
		long pad[7];                                                                       \
	};                                                                                         \
	KEEP static struct name *chase_##name(struct name *link, long steps)                       \
	{                                                                                          \
		while (steps--)                                                                    \
			link = link->next;                                                         \
		return link;                                                                       \
	}                                                                                          \
	static struct name *ring_of_##name(size_t count)                                           \
	{                                                                                          \
		struct name *links = aligned_alloc(64, count * sizeof(*links));                    \
                                                                                                   \
		for (size_t i = 0; i < count; i++)                                                 \
			links[i].next = &links[(i * 1664525 + 1013904223) % count];                \
		return links;                                                                      \
	}

CHASE(near_link)
CHASE(far_link)

/* Each part gets the same CPU time, however fast the machine is. */
#define for_a_while() for (clock_t end = clock() + CLOCKS_PER_SEC / 40; clock() < end;)

int main(void)
{
	static struct flag flag;
	static struct far table[FAR_LINES] __attribute__((aligned(64)));
	struct near_link *near_link = ring_of_near_link(NEAR_LINES);
	struct far_link *far_link = ring_of_far_link(FAR_LINES);
	uint64_t x = 1;

	for (size_t i = 0; i < FAR_LINES; i++)
		table[i].key = (long)i * 2;
	for (int round = 0; round < 10; round++) {
		for_a_while()
			x = mispredict(&flag, x, 100000);
		for_a_while()
			x = read_far(table, x, 20000);
		for_a_while()
			near_link = chase_near_link(near_link, 500000);
		for_a_while()
			far_link = chase_far_link(far_link, 20000);
	}
	return finish((long)x + !near_link + !far_link);
}
