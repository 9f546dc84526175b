/*
 * batch_builder: gives the resolver's long-lived objects their rows in a dictionary, which may
 * serve several batches. Each batch gets a copy of just the rows that its samples use.
 */
#pragma once

#include "common/resolver/shared_memory.h"

/* struct batch_mapping, without its padding. */
struct mapping_key {
	uint64_t binary;
	uint64_t start;
	uint64_t size;
	uint64_t base;
};

struct batch_builder {
	struct batch batch; /* until it is finished, only samples, in columns of `room` */
	struct batch dictionary;
	uint32_t functions_passed; /* of the dictionary's, those that earlier batches have seen */
	unsigned columns;	   /* BIT() of each that is filled */
	size_t room;
	uint32_t serial; /* of the dictionary */
	KEY_SET(struct site) sites;
	KEY_SET(struct batch_frame) frames;
	KEY_SET(struct mapping_key) mappings;
};

/* Starts an empty dictionary, between batches. Call it on a zeroed builder too. */
void batch_builder_forget(struct batch_builder *builder);
void batch_builder_free(struct batch_builder *builder);
/* Whether the dictionary is too large to be worth keeping for another batch. */
bool batch_builder_has_grown(const struct batch_builder *builder);
/* Gives the batch its dictionary. batch_clear() starts the next one. */
void batch_builder_finish(struct batch_builder *builder);

uint32_t batch_builder_task(struct batch_builder *builder, struct thread *thread);
uint32_t batch_builder_location(struct batch_builder *builder, struct module *module,
				struct code_point *point);
void batch_builder_late_name(struct batch_builder *builder, struct module *module,
			     const struct symbol *symbol, bool is_withdrawn);
uint32_t batch_builder_frame(struct batch_builder *builder, uint32_t parent, uint32_t location);
uint32_t batch_builder_mapping(struct batch_builder *builder, struct mapping *code);
/* A mapping for the whole of the binary that `code` is part of. */
uint32_t batch_builder_image(struct batch_builder *builder, struct mapping *code);
uint32_t batch_builder_shared(struct batch_builder *builder, const struct mapping *data);
uint32_t batch_builder_site(struct batch_builder *builder, const struct site *site);

/* Whether one more sample might pass a limit of the format. */
static inline bool batch_builder_is_full(const struct batch_builder *builder)
{
	return builder->batch.sample_count > BATCH_MAX_SAMPLES - MAX_EVENTS ||
	       batch_largest_table(&builder->dictionary) > BATCH_MAX_ROWS / 2 ||
	       builder->dictionary.strings.total > BATCH_MAX_TEXT / 4;
}

void batch_builder_widen(struct batch_builder *builder);

static inline void batch_builder_add_sample(struct batch_builder *builder,
					    const uint64_t values[COLUMN_COUNT])
{
	size_t row = builder->batch.sample_count++;
	unsigned filled = builder->columns;

	if (row == builder->room)
		batch_builder_widen(builder);
#pragma GCC unroll 8
	for (int column = 0; column < COLUMN_COUNT; column++)
		if (filled & BIT(column))
			builder->batch.columns[column].at[row] = values[column];
}
