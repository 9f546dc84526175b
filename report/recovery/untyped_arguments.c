#include "report/recovery/untyped_arguments.h"

#include "report/recovery/readings.h"

static void empty(struct untyped_arguments *arguments)
{
	vector_free(&arguments->passed);
	vector_free(&arguments->used);
}

void untyped_arguments_move(struct untyped_arguments *to, struct untyped_arguments *from)
{
	vector_each(argument, &from->passed)
		vector_push(&to->passed, *argument);
	vector_each(argument, &from->used)
		vector_push(&to->used, *argument);
	empty(from);
}

static int compare_arguments(const void *left, const void *right)
{
	const struct untyped_argument *a = left, *b = right;

	return COMPARE(a->function, b->function) ?: COMPARE(a->reg, b->reg);
}

static void tie_use(const struct untyped_argument *passed, const struct untyped_argument *used,
		    tie_vector *ties)
{
	if (used->spot.type && readings_agree(&(struct reading){ .spot = passed->spot },
					      &(struct reading){ .spot = used->spot }))
		return;
	ties_add_overlay(ties, passed->spot, used->reach);
	if (used->spot.type)
		ties_add_overlay(ties, used->spot, used->reach);
}

void untyped_arguments_tie(struct untyped_arguments *arguments, tie_vector *ties)
{
	vector_sort(&arguments->used, compare_arguments);
	vector_each(passed, &arguments->passed) {
		size_t at = vector_partition_point(used, &arguments->used,
						   compare_arguments(used, passed) < 0);

		for (; at < arguments->used.count &&
		       !compare_arguments(&arguments->used.at[at], passed);
		     at++)
			tie_use(passed, &arguments->used.at[at], ties);
	}
	empty(arguments);
}
