/* number_list: replaces numbers, most of them small, by their places among the distinct ones. */
#pragma once

#include "common/base/vector.h"

/* `list` ascends, and a place fits in 16 bits. False, with no number changed, if few repeat. */
bool number_list_make(u64_vector *numbers, u64_vector *list);
