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

FOR_EACH_PAGE(touch_first, subject, it->first = 1)
FOR_EACH_PAGE(touch_last, subject, it->last = 1)

int main(void)
{
	touch_first(touch_last(NULL));
	printf("%zu\n", sizeof(subject));
	return 0;
}
