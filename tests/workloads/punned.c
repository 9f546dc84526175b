/* With PUN, only the variable `object` says what the memory is, and the member's type misleads. */
#include "untouched.h"

struct declared {
	long first;
	long second;
};

struct actual {
	double left;
	long right;
};

struct holder {
	struct declared *object;
};

KEEP void touch(struct holder *holder)
{
#ifdef PUN
	struct actual *object = (struct actual *)holder->object;

	holder->object = NULL;
	__asm__ volatile("" ::: "memory");
	object->right = 1;
#else
	struct declared *object = holder->object;

	holder->object = NULL;
	__asm__ volatile("" ::: "memory");
	object->second = 1;
#endif
}

int main(void)
{
	touch(&(struct holder){ untouched_pages(1) });
	return 0;
}
