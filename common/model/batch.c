#include "common/model/batch.h"

#define FOR_EACH_TABLE(batch, action)                                                              \
	do {                                                                                       \
		action(&(batch)->totals);                                                          \
		action(&(batch)->properties);                                                      \
		action(&(batch)->events);                                                          \
		action(&(batch)->binaries);                                                        \
		action(&(batch)->functions);                                                       \
		action(&(batch)->locations);                                                       \
		action(&(batch)->frames);                                                          \
		action(&(batch)->tasks);                                                           \
		action(&(batch)->mappings);                                                        \
		action(&(batch)->sites);                                                           \
		action(&(batch)->repeats);                                                         \
		for (int column = 0; column < COLUMN_COUNT; column++)                              \
			action(&(batch)->columns[column]);                                         \
	} while (0)

#define EMPTY(vector) ((vector)->count = 0)

void batch_clear(struct batch *batch)
{
	arena_free(&batch->strings);
	FOR_EACH_TABLE(batch, EMPTY);
	batch->sample_count = 0;
}

void batch_free(struct batch *batch)
{
	batch_clear(batch);
	FOR_EACH_TABLE(batch, vector_free);
}

const char *property_find(const property_vector *properties, const char *name)
{
	vector_each(property, properties)
		if (!strcmp(property->name, name))
			return property->value;
	return NULL;
}
