/* addresses: what the sampled addresses of a type's objects show. */
#pragma once

#include "report/views/advice/usage.h"

struct sighting {
	uint64_t time;
	uint64_t start; /* of the object */
	uint32_t task;
	uint32_t recording;
};

typedef VECTOR(struct sighting) sighting_vector;

/* Sets the spacing, the skews and the span. `steps` if some loop steps through the objects. */
void addresses_place_objects(struct type_usage *usage, sighting_vector *sightings, bool steps);
/* After that. Both sort the sightings. */
enum pattern addresses_pattern(const struct type_usage *usage, sighting_vector *sightings,
			       enum motion motion);
