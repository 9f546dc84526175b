/* running_tasks: tells the resolvers about the processes that were there before the recording. */
#pragma once

#include "record/capture/pipeline.h"

/* Every process in /proc. */
void running_tasks_list(u32_vector *pids);
/* Its threads' names, and its mappings. `id` may be any of its threads. It may have vanished. */
void running_tasks_describe(struct pipeline *pipeline, uint32_t id, bool with_data);
