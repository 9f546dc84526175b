/* cost_model: predicts how much of a type's waiting another layout saves. prep(1) describes it. */
#pragma once

#include "report/views/advice/arrangement.h"
#include "report/views/advice/usage.h"

/* What one visit fetches of an object, on average. */
struct traffic {
	double lines;
	double used_bytes;
	double footprint; /* the bytes of all the lines that it keeps in the cache; 0 if unknown */
};

struct cost_model;

/* `declared` is the type as it is. Both must outlive the model. */
struct cost_model *cost_model_create(const struct type_usage *usage,
				     const struct arrangement *declared);
void cost_model_destroy(struct cost_model *model);
DEFINE_CLEANUP(struct cost_model, cost_model_destroy)

/* In the unit of `wait`; negative for a loss. There are several `parts` if the type is split. */
double cost_model_saving(struct cost_model *model, const struct arrangement *parts, size_t count);
/* For the visit with that index. */
struct traffic cost_model_traffic(struct cost_model *model, size_t index,
				  const struct arrangement *parts, size_t count);
/* What ending a wait gains, since some of the work that it hid then shows. */
double cost_model_gain(const struct type_usage *usage, double wait);
