#include "common/resolver/batch_builder.h"

enum {
	LONGEST_NAME = 8191
};

void batch_builder_reset(struct batch_builder *builder)
{
	batch_clear(&builder->batch);
	key_table_clear(&builder->sites);
	key_table_clear(&builder->frames);
	key_table_clear(&builder->mappings);
	builder->serial++;
}

void batch_builder_free(struct batch_builder *builder)
{
	batch_free(&builder->batch);
	key_table_free(&builder->sites);
	key_table_free(&builder->frames);
	key_table_free(&builder->mappings);
}

bool batch_builder_is_full(const struct batch_builder *builder)
{
	const struct batch *batch = &builder->batch;

	return batch->sample_count > BATCH_MAX_SAMPLES - MAX_EVENTS ||
	       MAX(batch->frames.count, MAX(batch->locations.count, batch->functions.count)) >
		       BATCH_MAX_ROWS / 2 ||
	       batch->strings.total > BATCH_MAX_TEXT / 4;
}

static const char *copy_text(struct batch_builder *builder, const char *text)
{
	return arena_strndup(&builder->batch.strings, text, MIN(strlen(text), LONGEST_NAME));
}

/* Whether the marked thing has no row yet. If so, it is given row `next`. */
static bool needs_row(const struct batch_builder *builder, struct batch_mark *mark, size_t next)
{
	if (mark->batch == builder->serial)
		return false;
	*mark = (struct batch_mark){ builder->serial, next };
	return true;
}

uint32_t batch_builder_task(struct batch_builder *builder, struct thread *thread)
{
	const struct process *process = thread->process;

	if (thread->marked_version != process->version)
		thread->mark.batch = 0;
	thread->marked_version = process->version;
	if (needs_row(builder, &thread->mark, builder->batch.tasks.count))
		vector_push(&builder->batch.tasks,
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
	if (needs_row(builder, &module->mark, builder->batch.binaries.count))
		vector_push(&builder->batch.binaries,
			    {
				    .path = copy_text(builder, module->binary->path),
				    .build_id = copy_text(builder, module->binary->build_id),
				    .kind = module->binary->kind,
				    .unread = module->unread,
			    });
	return module->mark.row;
}

uint32_t batch_builder_location(struct batch_builder *builder, struct module *module,
				struct code_point *point)
{
	struct batch *batch = &builder->batch;

	if (!needs_row(builder, &point->mark, batch->locations.count))
		return point->mark.row;
	struct module_function *function = &module->functions.at[point->function];
	uint64_t origin = module->binary->origin, start = function->end ? function->key : origin;

	if (needs_row(builder, &function->mark, batch->functions.count))
		vector_push(&batch->functions, { binary_row(builder, module), start - origin,
						 copy_text(builder, function->name), 0 });
	vector_push(&batch->locations, { function->mark.row, point->key - start });
	return point->mark.row;
}

void batch_builder_late_name(struct batch_builder *builder, struct module *module,
			     const struct symbol *symbol)
{
	vector_push(&builder->batch.functions,
		    { binary_row(builder, module), symbol->start, copy_text(builder, symbol->name),
		      symbol->end - symbol->start });
}

uint32_t batch_builder_frame(struct batch_builder *builder, uint32_t parent, uint32_t location)
{
	uint32_t row = key_table_intern(&builder->frames, { parent, location });

	if (row == builder->batch.frames.count)
		vector_push(&builder->batch.frames, { parent, location });
	return row;
}

static uint32_t mapping_row(struct batch_builder *builder, const struct mapping *code,
			    struct batch_mark *mark, uint64_t start, uint64_t end)
{
	if (!needs_row(builder, mark, 0))
		return mark->row;
	struct batch_mapping row = { binary_row(builder, code->module), start, end - start,
				     start - code->bias - code->module->binary->origin };

	mark->row =
		key_table_intern(&builder->mappings, { row.binary, row.start, row.size, row.base });
	if (mark->row == builder->batch.mappings.count)
		vector_push(&builder->batch.mappings, row);
	return mark->row;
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

uint32_t batch_builder_site(struct batch_builder *builder, const struct site *site)
{
	uint32_t row = key_table_intern(&builder->sites, *site);

	if (row == builder->batch.sites.count)
		vector_push(&builder->batch.sites, *site);
	return row;
}
