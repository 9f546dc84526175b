/*
 * hotspot: where the code that the usual Java virtual machine generates has no plain frames. Only
 * for machines whose calls push the return address.
 */
#pragma once

#include "common/resolver/walk.h"
#include "common/unwind/unwind.h"

bool hotspot_is_in(const struct address_space *space);
/*
 * For a thread that stopped in such code with no rule. True if it is between frames, and `state` is
 * now the caller's. Marks the walk if the frame pointer may skip a caller.
 */
bool hotspot_leave_frameless_code(struct walk *walk, struct unwinding *state);
/* For when the frame pointer has just led out of such code. */
void hotspot_correct_stack_pointer(struct unwinding *state);
