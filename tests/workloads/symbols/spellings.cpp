// One function and one type for each way of spelling a name. Each takes 100 exact samples.
#include <cstring>

#include "untouched.h"

struct link {
	link *next;
	link *prev;
};

struct node_s {
	int low;
	int high;
	link run;
	long cold;
	char rest[PAGE - 32];
};

typedef node_s Node;
typedef Node Item;

struct unused {
	long member;
};

enum {
	TIMES = 100
};

namespace app
{
template <typename Write> static inline __attribute__((always_inline)) void touch(Write write)
{
	auto *items = static_cast<Item *>(untouched_pages(TIMES));

	for (Item *item = items; item < items + TIMES; item++) {
		write(item);
		__asm__ volatile("" ::: "memory");
	}
}
} // namespace app

using app::touch;

namespace store
{
template <typename T> struct box {
	KEEP static void fill()
	{
		touch([](Item *item) { item->run.prev = nullptr; });
	}
};
} // namespace store

extern "C" {
static inline __attribute__((always_inline)) void only_inlined(Item *item)
{
	item->low = 1;
	item->high = 2;
}

KEEP void outer()
{
	touch([](Item *item) { only_inlined(item); });
}

static KEEP void cloned(int value)
{
	touch([value](Item *item) { item->run.next = &item->run + value; });
}

KEEP void aliased()
{
	touch([](Item *item) { item->rest[8] = 1; });
}

void aliased_at_length() __attribute__((alias("aliased")));

KEEP long never_called(const unused *given)
{
	return given->member;
}

KEEP void clear(size_t size)
{
	memset(untouched_pages(TIMES), 1, size);
}
}

int main(int count, char **)
{
	store::box<int>::fill();
	outer();
	cloned(3);
	aliased();
	clear(static_cast<size_t>(count) * TIMES * PAGE);
}
