/* Arguments and results that move the pointer after them to another register. */
#include "cases.h"

struct point {
	double x, y;
};

struct span {
	struct apple *first;
	long count;
};

struct mixed {
	float ratio;
	int count;
	double scale;
};

struct large {
	long words[5];
};

struct __attribute__((packed)) tight {
	char tag;
	long value;
};

typedef long lanes __attribute__((vector_size(16)));

struct wrapped {
	lanes all;
};

/* Expect: struct brick.height */
CASE long after_floats(double scale, float bias, struct apple *apple, struct brick *brick)
{
	return brick->height + (long)(scale + bias) + (apple != NULL);
}

/* Expect: struct apple.weight */
CASE long after_struct_of_floats(struct point at, struct apple *apple, struct brick *brick)
{
	return apple->weight + (long)at.x + (brick != NULL);
}

/* Expect: struct brick.height */
CASE long after_struct_of_words(struct span span, struct brick *brick, struct apple *apple)
{
	return brick->height + span.count + (apple != NULL);
}

/* Expect: struct apple.weight */
CASE long inside_struct_argument(struct brick *brick, struct span span)
{
	return span.first->weight + (brick != NULL);
}

/* Expect: struct apple.weight */
CASE long after_mixed_struct(struct mixed mixed, struct apple *apple, struct brick *brick)
{
	return apple->weight + mixed.count + (brick != NULL);
}

/* Expect: struct apple.weight */
CASE long after_struct_on_stack(struct large large, struct apple *apple, struct brick *brick)
{
	return apple->weight + (brick != NULL) + (sizeof(large) > 8);
}

/* Only one register is left, so the pair goes on the stack, and the brick takes the register. */
/* Expect: struct brick.height */
CASE long after_pair_that_spills(int a, int b, int c, int d, int e, struct span span,
				 struct brick *brick)
{
	return brick->height + a + b + c + d + e + (sizeof(span) > 8);
}

/* Expect: struct apple.weight */
CASE struct large after_hidden_result(struct apple *apple, struct brick *brick)
{
	return (struct large){ { apple->weight, brick != NULL } };
}

/* Expect: struct apple.weight */
CASE struct span with_pair_result(struct apple *apple, struct brick *brick)
{
	return (struct span){ NULL, apple->weight + (brick != NULL) };
}

static APART struct span find_span(void)
{
	return (struct span){ COLD(struct apple), 1 };
}

/* Expect: struct apple.weight */
CASE long inside_struct_result(void)
{
	return find_span().first->weight;
}

/* Expect: struct apple.weight */
CASE long before_ellipsis(struct apple *apple, ...)
{
	return apple->weight;
}

/* Trap: struct apple.weight */
CASE long after_packed_struct(struct tight tight, struct apple *apple, struct brick *brick,
			      struct brick *other)
{
	return apple->weight + (brick != other) + (sizeof(tight) > 8);
}

/* Trap: struct brick.height */
CASE long after_vector(struct wrapped vector, struct apple *apple, struct apple *other,
		       struct brick *brick)
{
	return brick->height + (apple != other) + vector.all[0];
}

void run_conventions(void)
{
	struct apple *apple = WARM(struct apple);
	struct brick *brick = WARM(struct brick);
	struct span span = { apple, 1 };

	keep(after_floats(1, 2, apple, COLD(struct brick)));
	keep(after_struct_of_floats((struct point){ 1, 2 }, COLD(struct apple), brick));
	keep(after_struct_of_words(span, COLD(struct brick), apple));
	keep(inside_struct_argument(brick, (struct span){ COLD(struct apple), 1 }));
	keep(after_mixed_struct((struct mixed){ 1, 2, 3 }, COLD(struct apple), brick));
	keep(after_struct_on_stack((struct large){ { 1 } }, COLD(struct apple), brick));
	keep(after_pair_that_spills(1, 2, 3, 4, 5, span, COLD(struct brick)));
	keep(after_hidden_result(COLD(struct apple), brick).words[0]);
	keep(with_pair_result(COLD(struct apple), brick).count);
	keep(inside_struct_result());
	keep(before_ellipsis(COLD(struct apple), brick));
	keep(after_packed_struct((struct tight){ 1, 2 }, COLD(struct apple), brick, brick));
	keep(after_vector((struct wrapped){ { 1, 2 } }, apple, apple, COLD(struct brick)));
}
