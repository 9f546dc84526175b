/* batch_extract: cuts a dictionary that serves many batches down to what one of them needs. */
#pragma once

#include "common/model/batch.h"

/*
 * The samples of `batch` name sites of `dictionary`. Copies those, and all that they refer to, into
 * its empty tables. Late names are copied too, from function `first_new` on. Borrows the strings.
 */
void batch_extract(struct batch *batch, const struct batch *dictionary, uint32_t first_new);
