/* Faults on two far members of a struct that -DDECLARATION='"FILE"' declares, as `subject`. */
#include <stdio.h>

#include "layout/pages.h"

#ifdef DECLARATION
#include DECLARATION
#else
typedef struct {
	long first;
	char cold[200];
	long last;
} subject;
#endif

#ifdef CHECK
_Static_assert(CHECK, "");
#endif

ACROSS_PAGES(touch, subject, 64, (it->first = 1, it->last = 1))

int main(void)
{
	touch(NULL);
	printf("%zu\n", sizeof(subject));
	return 0;
}
