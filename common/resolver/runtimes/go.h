/* go: what Go's unwind tables leave out: its frame pointers, its roots and its changes of stack. */
#pragma once

#include "common/binary/binary.h"
#include "common/unwind/frame_rule.h"

bool go_is_in(struct binary *binary);
/* `name` is that of a function in such a file, which may be in C all the same. */
void go_correct_rule(struct binary *binary, uint64_t address, bool is_interrupted, const char *name,
		     struct frame_rule *rule);
/* The start of the function that defines a closure such as main.run.func1, or 0. */
uint64_t go_closure_parent(struct binary *binary, const char *name);
