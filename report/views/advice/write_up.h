/* write_up: puts a better layout into words: why it gains, what to check, and its declaration. */
#pragma once

#include "report/views/advice/advice.h"
#include "report/views/advice/cost_model.h"

/* A type, and the best layouts for it. One that doesn't pay has no parts. */
struct candidate {
	const struct type_usage *usage;
	struct arrangement declared;
	struct cost_model *model;
	struct new_layout order;
	struct new_layout split;
};

struct proposal write_up(const struct advice *advice, const struct candidate *it,
			 const struct new_layout *layout, struct subject subject);
