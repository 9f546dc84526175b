/* Code that compilers for arm64 give forms which x86-64 lacks. It needs no libc, and never runs.
 */
#include "exact/stage.h"

struct order {
	long id;
	long price;
	struct order *next;
	int count;
	_Atomic int holds;
	double weight;
};

struct vast {
	char ballast[0x1234560];
	long total;
};

long elsewhere(long number);

__thread struct order own_order;

/* Expect: struct order.{id+price} */
CASE long pair(const struct order *order)
{
	return order->id * order->price;
}

/* Expect: struct order.id */
CASE long post_indexing(const struct order *order, const struct order *end)
{
	long sum = 0;

#pragma nounroll
	while (order != end)
		sum += order++->id;
	return sum;
}

/* Expect: struct order.count */
CASE int multiply_and_add(const void *bytes, const struct order *orders, int i)
{
	return orders[i].count + !bytes;
}

/* Expect: struct vast.total */
CASE long constant_in_parts(const struct vast *vast)
{
	return vast->total;
}

/* Expect: struct order.holds */
CASE int atomic(struct order *order)
{
	return order->holds++;
}

/* Expect: struct order.price */
CASE long selected(const struct order *a, const struct order *b, int which)
{
	return (which ? a->next : b->next)->price;
}

/* Expect: struct order.weight */
CASE double after_jump_table(const struct order *order, int kind)
{
	const struct order *next = order->next;

	switch (kind) {
	case 0:
		return (double)elsewhere(3);
	case 1:
		return (double)elsewhere(1) / 2;
	case 2:
		return (double)elsewhere(4) + 5;
	case 3:
		return next->weight;
	case 4:
		return (double)elsewhere(9) * 7;
	default:
		return 0;
	}
}

/* Expect: struct order.count */
CASE int thread_local_order(void)
{
	return own_order.count++;
}

APART struct order priced(float weight, struct order *order)
{
	return (struct order){ .weight = weight, .next = order + elsewhere(0) };
}

/* Neither a float nor the address of a result takes one of the eight registers. */
/* Expect: struct order.price */
CASE struct order by_convention(float weight, void *order)
{
	((struct order *)order)->price = 1;
	return priced(weight, order);
}

struct span {
	long start;
	long length;
	long end;
};

/* Expect: struct span.{start+end} */
CASE void vector_over_two_elements(const struct span *span, const struct span *last)
{
#pragma nounroll
	for (; span != last; span++)
		__asm__ volatile("ldr q0, [%0, #16]" : : "r"(span) : "v0");
}

/* Expect: struct span */
CASE void scalable_vector(const struct span *span)
{
	__asm__ volatile(".arch_extension sve\n ld1d {z0.d}, p0/z, [%0]" : : "r"(span));
}

/* As libgcc's __aarch64_ldadd4_acq_rel, it can't know whose bytes it changes. */
__asm__(".globl add_anywhere\n .hidden add_anywhere\n .type add_anywhere, %function\n"
	"add_anywhere: .inst 0xb8e00020 /* ldaddal w0, w0, [x1] */\n ret\n"
	".size add_anywhere, . - add_anywhere");
__attribute__((visibility("hidden"))) int add_anywhere(int amount, void *place);

APART int outlined_atomic(struct order *order)
{
	return add_anywhere(1, &order->holds) + 1;
}
