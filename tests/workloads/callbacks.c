/* Spends all its time in a function that different parts of libc call, and none in libc. */
#include <search.h>
#include <stddef.h>

static int compare(const void *a, const void *b)
{
	for (long i = 0; i < 50000000; i++)
		(void)*(const volatile int *)a;
	return a != b;
}

int main(void)
{
	static int key;
	void *tree = NULL;
	size_t count = 1;

	tsearch(&key, &tree, compare);
	tsearch(&key, &tree, compare);
	tfind(&key, &tree, compare);
	return !lfind(&key, &key, &count, sizeof(key), compare);
}
