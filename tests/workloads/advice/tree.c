/* Searches a tree on the heap, whose nodes have their value between the key and the links. */
#include "advice/objects.h"

#ifndef ADVISED
struct node {
	long key;
	char value[200];
	struct node *left;
	struct node *right;
};
#endif

enum {
	COUNT = 1 << 18
};

APART static struct node **find(struct node **link, long key)
{
	while (*link && AT(*link, key) != key)
		link = key < AT(*link, key) ? &AT(*link, left) : &AT(*link, right);
	return link;
}

int main(void)
{
	struct node *root = NULL;
	long *keys = shuffled(COUNT), found = 0;
	unsigned long state = 1;

	for (long i = 0; i < COUNT; i++) {
		struct node *node = calloc(1, sizeof(*node));

		ADD_COLD_PART(node, COUNT);
		AT(node, key) = keys[i];
		*find(&root, keys[i]) = node;
	}
	for (long i = 0; i < 1500000; i++)
		found += *find(&root, random_below(&state, 2 * COUNT) / 2) != NULL;
	printf("%ld\n", found);
}
