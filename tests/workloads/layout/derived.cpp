// Faults on two far members of a class with a base, and prints its size and their distance.
#include <atomic>
#include <cstdio>
#include <string>
#include <sys/mman.h>
#include <vector>

struct Tag {
};

struct Base {
	virtual ~Base() = default;
	int id = 0;
};

enum class Colour : char {
	red,
	green
};

#define MEMBER_first char first = 1;
#define MEMBER_cold char cold[300];
#define MEMBER_items std::vector<int> items;
#define MEMBER_name std::string name;
#define MEMBER_colour Colour colour;
#define MEMBER_count std::atomic<long> count;
#define MEMBER_last bool last;

#ifndef MEMBERS
#define MEMBERS                                                                                    \
	MEMBER_first MEMBER_cold MEMBER_items MEMBER_name MEMBER_colour MEMBER_count MEMBER_last
#endif

struct Thing : private Tag, Base {
	MEMBERS
};

__attribute__((noinline)) static void touch(volatile Thing *it)
{
	it->first = 1;
	it->last = true;
}

int main()
{
	const long count = 400, page = 4096;
	auto *pages = static_cast<char *>(mmap(nullptr, count * page, PROT_READ | PROT_WRITE,
					       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	const Thing thing{};

	madvise(pages, count * page, MADV_NOHUGEPAGE);
	// A page ends between the two.
	for (long i = 1; i < count; i += 2)
		touch(reinterpret_cast<Thing *>(pages + i * page - 64));
	std::printf("%zu %td\n", sizeof(thing),
		    reinterpret_cast<const char *>(&thing.last) - &thing.first);
}
