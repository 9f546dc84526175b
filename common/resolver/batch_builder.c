#include "common/resolver/batch_builder.h"

#include "common/model/batch_extract.h"

enum {
	LONGEST_NAME = 8191,
	SAMPLES_A_STEP = 1024,
	/* A dictionary that has grown past these costs more to search than to make anew. */
	MOST_ROWS_KEPT = 1 << 15,
	MOST_TEXT_KEPT = 1 << 20,
	MOST_TASKS_KEPT = 1 << 11, /* of so many, most have gone */
};

void batch_builder_forget(struct batch_builder *builder)
{
	batch_clear(&builder->dictionary);
	key_table_clear(&builder->sites);
	key_table_clear(&builder->frames);
	key_table_clear(&builder->mappings);
	builder->functions_passed = 0;
	builder->serial++;
}

void batch_builder_free(struct batch_builder *builder)
{
	batch_free(&builder->batch);
	batch_free(&builder->dictionary);
	key_table_free(&builder->sites);
	key_table_free(&builder->frames);
	key_table_free(&builder->mappings);
}

bool batch_builder_has_grown(const struct batch_builder *builder)
{
	return batch_largest_table(&builder->dictionary) > MOST_ROWS_KEPT ||
	       builder->dictionary.tasks.count > MOST_TASKS_KEPT ||
	       builder->dictionary.strings.total > MOST_TEXT_KEPT;
}

static void resize_columns(struct batch_builder *builder, size_t count)
{
	for (int column = 0; column < COLUMN_COUNT; column++)
		if (builder->columns & BIT(column))
			vector_resize(&builder->batch.columns[column], count);
}

void batch_builder_widen(struct batch_builder *builder)
{
	builder->room += SAMPLES_A_STEP;
	resize_columns(builder, builder->room);
}

void batch_builder_finish(struct batch_builder *builder)
{
	resize_columns(builder, builder->batch.sample_count);
	builder->room = 0;
	batch_extract(&builder->batch, &builder->dictionary, builder->functions_passed);
	builder->functions_passed = builder->dictionary.functions.count;
}

static const char *copy_text(struct batch_builder *builder, const char *text)
{
	return arena_strndup(&builder->dictionary.strings, text, MIN(strlen(text), LONGEST_NAME));
}

/* Whether the marked thing has no row yet. If so, it is given row `next`. */
static bool needs_row(const struct batch_builder *builder, struct batch_mark *mark, size_t next)
{
	if (mark->serial == builder->serial)
		return false;
	*mark = (struct batch_mark){ builder->serial, next };
	return true;
}

uint32_t batch_builder_task(struct batch_builder *builder, struct thread *thread)
{
	const struct process *process = thread->process;

	if (thread->marked_version != process->version)
		thread->mark.serial = 0;
	thread->marked_version = process->version;
	if (needs_row(builder, &thread->mark, builder->dictionary.tasks.count))
		vector_push(&builder->dictionary.tasks,
			    {
				    .pid = process->pid,
				    .tid = thread->key,
				    .generation = process->generation,
				    .execs = process->execs,
				    .process_name = copy_text(builder, process->name),
				    .comm = copy_text(builder, thread->comm),
			    });
	return thread->mark.row;
}

static uint32_t binary_row(struct batch_builder *builder, struct module *module)
{
	const char *paths[] = { module->binary->path, module->binary->host_path };

	if (!needs_row(builder, &module->mark, builder->dictionary.binaries.count))
		return module->mark.row;
	/* Nothing refers to the second row. It tells prep of another place to find the file. */
	for (size_t i = 0; i < ARRAY_SIZE(paths) && paths[i]; i++)
		vector_push(&builder->dictionary.binaries,
			    {
				    .path = copy_text(builder, paths[i]),
				    .build_id = copy_text(builder, module->binary->build_id),
				    .kind = module->binary->kind,
				    .unread = module->unread,
			    });
	return module->mark.row;
}

uint32_t batch_builder_location(struct batch_builder *builder, struct module *module,
				struct code_point *point)
{
	struct batch *batch = &builder->dictionary;

	if (!needs_row(builder, &point->mark, batch->locations.count))
		return point->mark.row;
	struct module_function *function = &module->functions.at[point->function];
	uint64_t origin = module->binary->origin, start = function->end ? function->key : origin;

	if (needs_row(builder, &function->mark, batch->functions.count))
		vector_push(&batch->functions, { binary_row(builder, module), start - origin,
						 .name = copy_text(builder, function->name) });
	vector_push(&batch->locations, { function->mark.row, point->key - start });
	return point->mark.row;
}

void batch_builder_late_name(struct batch_builder *builder, struct module *module,
			     const struct symbol *symbol, bool is_withdrawn)
{
	vector_push(&builder->dictionary.functions,
		    { binary_row(builder, module), symbol->start, copy_text(builder, symbol->name),
		      symbol->end - symbol->start, is_withdrawn });
}

uint32_t batch_builder_frame(struct batch_builder *builder, uint32_t parent, uint32_t location)
{
	uint32_t row = key_table_intern(&builder->frames, { parent, location });

	if (row == builder->dictionary.frames.count)
		vector_push(&builder->dictionary.frames, { parent, location });
	return row;
}

static uint32_t intern_mapping(struct batch_builder *builder, struct batch_mapping mapping)
{
	uint32_t row = key_table_intern(
		&builder->mappings, { mapping.binary, mapping.start, mapping.size, mapping.base });

	if (row == builder->dictionary.mappings.count)
		vector_push(&builder->dictionary.mappings, mapping);
	return row;
}

static uint32_t mapping_row(struct batch_builder *builder, const struct mapping *code,
			    struct batch_mark *mark, uint64_t start, uint64_t end)
{
	if (!needs_row(builder, mark, 0))
		return mark->row;
	struct batch_mapping row = { binary_row(builder, code->module), start, end - start,
				     start - code->bias - code->module->binary->origin };

	return mark->row = intern_mapping(builder, row);
}

uint32_t batch_builder_mapping(struct batch_builder *builder, struct mapping *code)
{
	return mapping_row(builder, code, &code->mark, code->start, code->end);
}

uint32_t batch_builder_image(struct batch_builder *builder, struct mapping *code)
{
	struct address_range image = code->module->image;

	return mapping_row(builder, code, &code->image_mark, image.start + code->bias,
			   image.end + code->bias);
}

uint32_t batch_builder_shared(struct batch_builder *builder, const struct mapping *data)
{
	struct shared_object *object = data->shared;

	if (needs_row(builder, &object->mark, builder->dictionary.binaries.count))
		vector_push(&builder->dictionary.binaries,
			    { .path = copy_text(builder, object->name),
			      .build_id = copy_text(builder, object->identity),
			      .is_shared_memory = true });
	struct batch_mapping row = { object->mark.row, data->start, data->end - data->start,
				     data->start - data->shared_bias };

	return intern_mapping(builder, row);
}

uint32_t batch_builder_site(struct batch_builder *builder, const struct site *site)
{
	uint32_t row = key_table_intern(&builder->sites, *site);

	if (row == builder->dictionary.sites.count)
		vector_push(&builder->dictionary.sites, *site);
	return row;
}
