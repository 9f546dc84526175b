/* The load of `next` overwrites its own address, however it is compiled. */
#include "scene.h"

struct link {
	struct link *next;
};

KEEP struct link *walk(struct link *link, long steps)
{
	while (steps--)
		link = link->next;
	return link;
}

int main(void)
{
	struct link *links = malloc(COUNT * sizeof(*links));
	unsigned *order = random_cycle();

	for (unsigned i = 0; i < COUNT; i++)
		links[i].next = &links[order[i]];
	printf("%p %p\n", (void *)links, (void *)(links + COUNT));
	return !walk(links, STEPS(20000000));
}
