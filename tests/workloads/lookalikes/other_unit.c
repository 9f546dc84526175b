#include "shared.h"

__thread struct other discarded;

long never_called(void)
{
	return discarded.first++;
}

void set_key(struct node *node)
{
	node->key = 1;
}

struct wide make_wide(struct node *node, struct other *other)
{
	return (struct wide){ { node && other } };
}
