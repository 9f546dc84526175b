// Spins in a member of a class template.
#include "spin.h"

namespace shapes
{
template <typename Unit> struct Circle {
	__attribute__((noinline)) void roll(Unit milliseconds)
	{
		volatile long turns = 0;

		spin(milliseconds, &turns);
	}
};
} // namespace shapes

int main()
{
	shapes::Circle<int>().roll(50);
}
