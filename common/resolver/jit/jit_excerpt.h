/* jit_excerpt: the code and lines of sampled functions, on their way from a jitdump to the sink. */
#pragma once

#include "common/binary/excerpt.h"
#include "common/resolver/jit/jit_space.h"
#include "common/resolver/jit/v8_lines.h"

/* A zeroed one is empty. */
struct jit_excerpt {
	struct excerpt tables;
	size_t size_of_lines;
};

/* Adds each function once, if a jitdump has it and there is room. */
void jit_excerpt_add(struct jit_excerpt *excerpt, struct jit_function *function,
		     struct v8_lines *v8);
