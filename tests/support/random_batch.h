/* random_batch: valid batches made from a seed, and a way to tell whether two mean the same. */
#pragma once

#include "common/model/batch.h"

/* Advances `seed`. Gives the same numbers on every machine. */
uint64_t random_next(uint64_t *seed);
/* Replaces the contents of `batch`. */
void random_batch(uint64_t seed, size_t sample_count, struct batch *batch);
/*
 * A hash of all that the batch says. It doesn't depend on how rows are numbered, nor on the order
 * of the samples. It is written without the schema, so that it notices what that leaves out.
 */
uint64_t batch_meaning(const struct batch *batch);
