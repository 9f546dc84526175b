/* Pointers to members, which are neither pointers nor of one size. */
#include "untouched.h"

struct Shape {
	long area(int scale);
	long width;
};

struct Accessors {
	long Shape::*field;
	long (Shape::*method)(int);
	long after;
};

KEEP void choose(Accessors *accessors)
{
	accessors->field = &Shape::width;
}

int main()
{
	choose(static_cast<Accessors *>(untouched_pages(1)));
}
