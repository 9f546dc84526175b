/* batch_order: renumbers a batch so that neighbours are alike, which is what makes it small. */
#pragma once

#include "common/model/batch.h"

/* Sorts code by address, stacks by depth, and samples by CPU. The meaning stays the same. */
void batch_order(struct batch *batch);
