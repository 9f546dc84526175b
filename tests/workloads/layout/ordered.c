/*
 * Faults on three far members. Then it changes some members in a way that depends on their order,
 * which a macro chooses, and prints them all. -DADVISED='"FILE"' takes another layout.
 */
#include <stdio.h>
#include <string.h>

#include "layout/pages.h"

#ifdef ADVISED
#include ADVISED
#else
struct record {
	long id;
	long key;
	char name[200];
	long a;
	long b;
	long c;
	long d;
	char notes[200];
	long y;
	long last;
	long z;
};
#endif

#define AT(member) offsetof(struct record, member)
#define APART __attribute__((noinline))

ACROSS_PAGES(touch_b, struct record, 64, (it->key = 1, it->b = 1))
ACROSS_PAGES(touch_last, struct record, 64, (it->key = 1, it->last = 1))

volatile size_t unknown;
struct record zeros;

APART void wipe(void *bytes, size_t size)
{
	for (volatile char *at = bytes; size--;)
		*at++ = 0;
}

APART void print(const volatile struct record *it)
{
	printf("%ld %ld %d %ld %ld %ld %ld %d %ld %ld %ld\n", it->id, it->key, it->name[199], it->a,
	       it->b, it->c, it->d, it->notes[199], it->y, it->last, it->z);
}

#if defined(CAST) || defined(CAST_IN_CALLEE)
struct leading {
	long words[2];
	char text[200];
	long end;
};

#ifdef CAST
APART void clear_end(struct leading *part)
#else
APART void clear_end(void *part)
#endif
{
	((struct leading *)part)->end = 0;
}
#elif defined(HEADER)
struct header {
	long id;
	long key;
	char name[200];
	long a;
};

static void clear_a(void *part)
{
	struct header *header = part;

	header->a = 0;
}

/* A call through a pointer hides what the callee does. */
void (*volatile clear_end)(void *part) = clear_a;
#elif defined(TABLE)
struct record table[] = { { 0 }, { 1, 2, { 3 }, 4, 5, 6, 7, { 8 }, 9, 10, 11 } };
#endif

APART void change(struct record *it)
{
#if defined(WHOLE)
	memset(it, 0, sizeof(*it));
#elif defined(COPY)
	*it = zeros;
#elif defined(MIDDLE)
	memset(&it->a, 0, AT(d) - AT(a));
#elif defined(LONG)
	memset(it->name, 0, AT(d) - AT(name));
#elif defined(PREFIX)
	memcpy(it, &zeros, AT(c));
#elif defined(SUFFIX)
	memset(&it->y, 0, sizeof(*it) - AT(y));
#elif defined(THEN_THE_REST)
	memset(it, 0, AT(last));
	it->last = 5;
	it->z = 6;
#elif defined(COMPARE)
	it->id = !memcmp(&it->a, (const long[]){ 4, 5, 6 }, AT(d) - AT(a));
#elif defined(OWN_FUNCTION)
	wipe(&it->a, AT(d) - AT(a));
#elif defined(UNKNOWN_LENGTH)
	memset(&it->a, 0, unknown + AT(d) - AT(a));
#elif defined(INDEXED)
	(&it->a)[unknown + 1] = 0;
#elif defined(CAST) || defined(CAST_IN_CALLEE) || defined(HEADER)
	clear_end((void *)it);
#elif defined(FIRST_WORD)
	wipe(it, unknown + sizeof(long));
#elif defined(TABLE)
	print(&table[1]);
#elif defined(LOCAL)
	struct record local = { 1, 2, { 3 }, 4, it->b, 6, it->d, { 8 }, 9, it->last, 11 };

	print(&local);
#elif defined(FILE_FORMAT)
	fwrite(it, sizeof(*it), 1, stdout);
#endif
	(void)it;
}

APART void fill(volatile struct record *it)
{
	it->id = 1;
	it->key = 2;
	it->name[199] = 3;
	it->a = 4;
	it->b = 5;
	it->c = 6;
	it->d = 7;
	it->notes[199] = 8;
	it->y = 9;
	it->last = 10;
	it->z = 11;
}

int main(void)
{
	static struct record record;

	touch_b(touch_last(NULL));
	fill(&record);
	change(&record);
	print(&record);
	return 0;
}
