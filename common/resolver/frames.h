/* frames: the rule for each frame, from tables, from the code, and from what its runtime does. */
#pragma once

#include "common/resolver/module.h"

/*
 * Unless `is_interrupted`, the point is the byte before a return address. Never NULL, and lasts
 * until module_forget_points().
 */
const struct frame_rule *frames_rule(struct module *module, struct code_point *point,
				     bool is_interrupted);
