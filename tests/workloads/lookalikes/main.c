#include "shared.h"

typedef struct node node_t;

__thread volatile struct node linked;

KEEP void set_value(node_t *node)
{
	node->value = 1;
}

KEEP void use_thread_local(char *page)
{
	*page = 1;
	linked.value++;
	make_wide(NULL, NULL);
}

/* As if from a library with no debug info. */
struct wide declared_only(struct node *node, struct other *other);
__asm__(".text\n.type declared_only, @function\ndeclared_only: ret\n.size declared_only, 1");

/* Only the callee's declaration says what `other` is. */
KEEP void pass_on(void *node, void *other)
{
	((volatile long *)other)[1] = 1;
	declared_only(node, other);
}

int main(void)
{
	set_key(untouched_pages(1));
	set_value(untouched_pages(1));
	use_thread_local(untouched_pages(1));
	pass_on(untouched_pages(1), untouched_pages(1));
	return 0;
}
