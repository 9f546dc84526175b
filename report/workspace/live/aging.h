/* aging: lets a live profile's old samples fade, and forgets what no sample refers to any more. */
#pragma once

#include "report/profile/profile.h"

/* Keeps `eighths` of each count, and of the totals. Changes the ids of tasks and stacks. */
void profile_age(struct profile *profile, unsigned eighths);
