/* With PUN, a cast that leaves no trace in DWARF makes the member's type mislead. */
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
	((struct actual *)holder->object)->right = 1;
#else
	holder->object->second = 1;
#endif
}

int main(void)
{
	touch(&(struct holder){ untouched_pages(1) });
	return 0;
}
