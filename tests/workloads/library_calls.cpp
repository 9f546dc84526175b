// Each page fault is in libstdc++, or in a routine that it calls.
#include <map>
#include <string>
#include <sys/mman.h>

namespace
{
constexpr size_t page = 4096;

void *cold_page()
{
	return mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

template <class T> struct OwnPages {
	using value_type = T;
	OwnPages() = default;
	template <class U> OwnPages(const OwnPages<U> &)
	{
	}
	T *allocate(size_t)
	{
		return static_cast<T *>(cold_page());
	}
	void deallocate(T *, size_t)
	{
	}
};
} // namespace

int main()
{
	std::map<int, int, std::less<int>, OwnPages<std::pair<const int, int>>> numbers{ { 1, 1 },
											 { 2, 2 } };
	std::string text(200, ' ');
	auto first = numbers.begin();
	auto node = reinterpret_cast<uintptr_t>(&*first) & -page;

	// A shared page keeps its contents.
	madvise(reinterpret_cast<void *>(node), page, MADV_DONTNEED);
	++first;
	text.assign(static_cast<const char *>(cold_page()), 100);
	return first->second + text[0] - 2;
}
