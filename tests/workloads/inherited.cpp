// The miss is on a member inherited from a base class, read through `this`.
#include "scene.h"

namespace geometry
{

class Shape
{
      public:
	virtual ~Shape() = default;
	char cold[184];
	long area = 1;
};

class alignas(64) Polygon : public Shape
{
      public:
	KEEP const Polygon *visit(long &sum) const
	{
		sum += *static_cast<const volatile long *>(&area);
		return *static_cast<Polygon *const volatile *>(&next);
	}
	Polygon *next = nullptr;
	char colder[304];
};

} // namespace geometry

int main()
{
	auto *all = new geometry::Polygon[COUNT];
	unsigned *order = random_cycle();
	const geometry::Polygon *at = all;
	long sum = 0;

	for (unsigned i = 0; i < COUNT; i++)
		all[i].next = &all[order[i]];
	for (long i = 0; i < STEPS(6000000); i++)
		at = at->visit(sum);
	return finish(sum);
}
