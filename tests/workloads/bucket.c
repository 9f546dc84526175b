/* Built with -Os, the load of a bucket is followed by the head of the loop, which a jump enters
 * too. */
#include "scene.h"

struct entry {
	void *key;
	struct entry *next;
};

struct bucket {
	struct entry *first;
	char cold[504];
};

KEEP struct entry *find(struct bucket *bucket, void *key)
{
	struct entry *entry = bucket->first;

	while (entry && entry->key != key)
		entry = entry->next;
	return entry;
}

int main(void)
{
	static struct entry only = { &only, NULL };
	struct bucket *buckets = aligned_alloc(64, COUNT * sizeof(*buckets));
	unsigned long hash = 1;

	for (unsigned i = 0; i < COUNT; i++)
		buckets[i].first = &only;
	for (long i = 0; i < STEPS(4000000); i++)
		hash = hash * 6364136223846793005 + 1 +
		       ((unsigned long)find(&buckets[(hash >> 33) % COUNT], &only) & 1);
	return finish(hash);
}
