/* access_shape: what an instruction, and those right after it, reveal about the data it touches. */
#pragma once

#include "report/recovery/recovery.h"

struct access_shape access_shape_of(const struct analysis *analysis, uint32_t index,
				    uint32_t number);
