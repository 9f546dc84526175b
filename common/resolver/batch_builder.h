/*
 * batch_builder: gives the resolver's long-lived objects their rows in the batch being built,
 * so that each batch carries just the names that its samples use.
 */
#pragma once

#include "common/resolver/tasks.h"

/* struct batch_mapping, without its padding. */
struct mapping_key {
	uint64_t binary;
	uint64_t start;
	uint64_t size;
	uint64_t base;
};

struct batch_builder {
	struct batch batch;
	unsigned columns; /* BIT() of each that is filled */
	uint32_t serial;
	KEY_SET(struct site) sites;
	KEY_SET(struct batch_frame) frames;
	KEY_SET(struct mapping_key) mappings;
};

/* Starts an empty batch. Call it on a zeroed builder too. */
void batch_builder_reset(struct batch_builder *builder);
void batch_builder_free(struct batch_builder *builder);
/* Whether one more sample might pass a limit of the format. */
bool batch_builder_is_full(const struct batch_builder *builder);

uint32_t batch_builder_task(struct batch_builder *builder, struct thread *thread);
uint32_t batch_builder_location(struct batch_builder *builder, struct module *module,
				struct code_point *point);
void batch_builder_late_name(struct batch_builder *builder, struct module *module,
			     const struct symbol *symbol);
uint32_t batch_builder_frame(struct batch_builder *builder, uint32_t parent, uint32_t location);
uint32_t batch_builder_mapping(struct batch_builder *builder, struct mapping *code);
/* A mapping for the whole of the binary that `code` is part of. */
uint32_t batch_builder_image(struct batch_builder *builder, struct mapping *code);
uint32_t batch_builder_site(struct batch_builder *builder, const struct site *site);

static inline void batch_builder_add_sample(struct batch_builder *builder,
					    const uint64_t values[COLUMN_COUNT])
{
	for (int column = 0; column < COLUMN_COUNT; column++)
		if (builder->columns & BIT(column))
			vector_push(&builder->batch.columns[column], values[column]);
	builder->batch.sample_count++;
}
