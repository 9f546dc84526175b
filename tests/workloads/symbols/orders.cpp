// A moment of templates, inlining and base classes, for views that must survive packing.
#include <algorithm>
#include <cstdio>
#include <map>
#include <vector>

#include "recording/spin.h"

namespace shop
{
struct Item {
	long id = 0;
	unsigned urgent : 1, count : 15;
};

struct Order : Item {
	double price = 0;
	char note[40] = {};
};
} // namespace shop

int main()
{
	std::vector<shop::Order> orders(20000);
	std::map<long, double> totals;
	unsigned long state = 1;

	while (thread_milliseconds() < 300) {
		for (auto &order : orders) {
			state = state * 6364136223846793005UL + 1;
			order.id = static_cast<long>(state >> 52);
			order.count++;
			totals[order.id] += order.price;
		}
		std::sort(orders.begin(), orders.end(),
			  [](auto &a, auto &b) { return a.id < b.id; });
	}
	std::printf("%zu\n", totals.size());
}
