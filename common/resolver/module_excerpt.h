/* module_excerpt: gathers the code of a running kernel's sampled functions, each thing once. */
#pragma once

#include "common/binary/excerpt.h"
#include "common/resolver/address_space.h"

struct excerpt_builder {
	struct excerpt pending;
	KEY_SET(uint64_t) copied; /* these hold the starts of all that was ever gathered */
	KEY_SET(uint64_t) named_functions;
	KEY_SET(uint64_t) named_variables;
};

void excerpt_builder_destroy(struct excerpt_builder *builder);
/* Adds the function of `point` to module->excerpt. Its callees may be anywhere in `space`. */
void module_add_to_excerpt(struct module *module, const struct code_point *point,
			   const struct address_space *space);
