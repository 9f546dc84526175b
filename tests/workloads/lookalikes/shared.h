/* Types that debug info makes easy to mistake. Each function faults a page, to get a sample. */
#pragma once

#include "untouched.h"

struct node {
	long key;
	long value;
};

struct other {
	long first;
	long second;
};

struct wide {
	float lanes __attribute__((vector_size(32)));
};

void set_key(struct node *node);
struct wide make_wide(struct node *node, struct other *other);
