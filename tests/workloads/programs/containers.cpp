// Four seconds of std::map, std::unordered_map and std::sort over small structs.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <map>
#include <random>
#include <unordered_map>
#include <vector>
struct Order {
	long id;
	double price;
	int qty;
	int flags;
	char note[40];
};
struct Account {
	long id;
	double balance;
	long orders;
	char name[32];
};
int main()
{
	std::mt19937_64 r(1);
	double s = 0;
	while (clock() < 4 * CLOCKS_PER_SEC) {
		std::map<long, Order> book;
		std::unordered_map<long, Account> acc;
		std::vector<Order> v;
		for (int i = 0; i < 200000; i++) {
			Order o{ long(r() % 1000000), double(r() % 100000), int(r() % 100), 0, {} };
			book[o.id] = o;
			v.push_back(o);
		}
		for (int k = 0; k < 5; k++)
			for (auto &o : v) {
				auto &a = acc[(o.id * 7919 + k) % 400009];
				a.balance += o.price * o.qty;
				a.orders++;
			}
		for (int i = 0; i < 200000; i++) {
			auto it = book.find(r() % 1000000);
			if (it != book.end())
				s += it->second.price;
		}
		std::sort(v.begin(), v.end(), [](auto &a, auto &b) { return a.price < b.price; });
		std::sort(v.begin(), v.end(), [](auto &a, auto &b) { return a.id < b.id; });
		for (auto &[k, o] : book)
			s += o.qty;
		for (auto &[k, a] : acc)
			s += a.balance;
	}
	printf("%g\n", s);
}
