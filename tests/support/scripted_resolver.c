#include "tests/support/scripted_resolver.h"

#include "common/base/text.h"
#include "format/prec/excerpt_codec.h"
#include "tests/support/unit.h"

enum {
	FIRST_ID = 500
};

static struct binary *open_binary(void *context, const struct mapping_record *record,
				  enum binary_kind kind, const char *path)
{
	((struct script *)context)->files_opened++;
	if (text_starts_with(path, "/gone/"))
		return binary_create(kind, path, record->build_id, NULL);
	return tiny_elf(path, text_base_name(path), CODE(SCRIPT_CODE));
}

static void read_kernel(void *context __attribute__((unused)), struct kernel_map *map)
{
	struct binary *kernel = binary_create(BINARY_KERNEL, KERNEL_NAME, "", NULL);

	symbol_table_add(&kernel->functions,
			 (struct symbol){ .start = 0x100, .end = 0x200, .name = "schedule" });
	kernel->functions_read = true;
	vector_push(&map->binaries, kernel);
	vector_push(&map->regions, { KERNEL_TEXT, KERNEL_TEXT + 0x1000, 0, kernel });
}

static void keep_sample(struct script *script, const struct batch *batch, size_t index)
{
	const struct site *site = &batch->sites.at[batch->columns[COLUMN_SITE].at[index]];
	const struct batch_location *location = &batch->locations.at[site->location];
	const struct batch_function *function = &batch->functions.at[location->function];
	struct arena *strings = &script->strings;
	struct resolved_sample sample = {
		.site = *site,
		.task = batch->tasks.at[site->task],
		.path = arena_strdup(strings, batch->binaries.at[function->binary].path),
		.function = arena_strdup(strings, function->name),
		.ip = function->start + location->offset,
		.data_path = "",
	};

	sample.task.comm = arena_strdup(strings, sample.task.comm);
	sample.task.process_name = arena_strdup(strings, sample.task.process_name);
	for (int column = 0; column < COLUMN_COUNT; column++)
		sample.values[column] = batch->columns[column].at[index];
	if (site->data_mapping != NO_ID) {
		const struct batch_mapping *image = &batch->mappings.at[site->data_mapping];

		sample.data_path = arena_strdup(strings, batch->binaries.at[image->binary].path);
		sample.data_in_binary = sample.values[COLUMN_ADDRESS] - image->start + image->base;
	}
	vector_push(&script->samples, sample);
}

static struct error *take_batch(void *context, struct batch *batch,
				bool is_last __attribute__((unused)))
{
	struct script *script = context;

	assert_in_range(batch->sample_count, 0, BATCH_MAX_SAMPLES);
	assert_int_equal(batch->totals.at->samples_before, script->samples.count);
	script->totals = *batch->totals.at;
	script->rows = batch->binaries.count + batch->functions.count + batch->locations.count +
		       batch->tasks.count + batch->mappings.count + batch->sites.count;
	script->batches++;
	vector_each(function, &batch->functions)
		script->late_names += function->late_size > 0;
	for (size_t i = 0; i < batch->sample_count; i++)
		keep_sample(script, batch, i);
	return NULL;
}

static struct error *take_excerpt(void *context, const struct excerpt *excerpt)
{
	struct script *script = context;
	AUTO(table_codec_free) struct table_codec codec = { 0 };

	excerpt_encode(&codec, excerpt, vector_push(&script->excerpts, { 0 }));
	return NULL;
}

static void start_resolver(struct script *script)
{
	for (int i = 0; i < 4; i++)
		vector_push(&script->events, { .name = arena_format(&script->strings, "e%d", i) });
	script->resolver = resolver_create(&(struct resolver_setup){
		.events = &script->events,
		.streams = &script->streams,
		.properties = &script->properties,
		.binaries = { script, open_binary,
			      script->kernel.read
				      ? script->kernel
				      : (struct kernel_source){ script, read_kernel, NULL },
			      .find_jit_map = script->find_jit_map },
		.sink = { script, take_batch, take_excerpt },
	});
}

void script_free(struct script *script)
{
	resolver_destroy(script->resolver);
	vector_each(stream, &script->streams)
		vector_free(&stream->ids);
	vector_free(&script->streams);
	vector_free(&script->events);
	vector_free(&script->properties);
	vector_free(&script->samples);
	vector_each(excerpt, &script->excerpts)
		vector_free(excerpt);
	vector_free(&script->excerpts);
	arena_free(&script->strings);
}

struct stream *script_add_stream(struct script *script, uint32_t type, uint64_t config,
				 uint64_t more_fields)
{
	struct stream stream = {
		.routing = ROUTE_TO_EVENT,
		.event = script->streams.count,
		.load_event = NO_ID,
		.store_event = NO_ID,
	};

	stream.attr = (struct perf_event_attr){
		.type = type,
		.config = config,
		.sample_period = SCRIPT_PERIOD,
		.sample_id_all = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | more_fields,
	};
	vector_push(&stream.ids, FIRST_ID + script->streams.count);
	return vector_push(&script->streams, stream);
}

void script_raw_record(struct script *script, uint32_t type, uint16_t misc, const void *body,
		       size_t size)
{
	struct perf_event_header header = { type, misc, sizeof(header) + size };
	char *record = must_calloc(header.size, 1);

	if (!script->resolver)
		start_resolver(script);
	memcpy(record, &header, sizeof(header));
	memcpy(record + sizeof(header), body, size);
	resolver_add_record(script->resolver, record);
	resolver_adopt(script->resolver, record);
}

#define PUT(buffer, ...)                                                                           \
	buffer_append(buffer, (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))

static uint64_t pair(uint32_t first, uint32_t second)
{
	return (uint64_t)second << 32 | first;
}

static void put_text(byte_buffer *body, const char *text)
{
	buffer_append(body, text, strlen(text));
	buffer_append(body, (char[8]){ 0 }, 8 - strlen(text) % 8);
}

void script_sample(struct script *script, struct scripted_sample sample)
{
	const struct perf_event_attr *attr = &script->streams.at[sample.stream].attr;
	uint32_t pid = sample.pid ?: SCRIPT_PID;
	AUTO_VECTOR byte_buffer body = { 0 };

	PUT(&body, FIRST_ID + sample.stream, sample.ip, pair(pid, sample.tid ?: pid), sample.time);
	if (attr->sample_type & PERF_SAMPLE_ADDR)
		PUT(&body, sample.address);
	PUT(&body, sample.cpu);
	if (attr->sample_type & PERF_SAMPLE_READ)
		PUT(&body, 2, sample.counts[0], FIRST_ID, sample.counts[1], FIRST_ID + 1);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		PUT(&body, PERF_SAMPLE_REGS_ABI_64);
	for (int i = 0; i < REG_BIT_COUNT; i++)
		if (attr->sample_regs_user & BIT(i))
			PUT(&body, sample.registers[i]);
	if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		PUT(&body, sample.weight);
	if (attr->sample_type & PERF_SAMPLE_DATA_SRC)
		PUT(&body, sample.data_source);
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		PUT(&body, PERF_SAMPLE_REGS_ABI_64);
	for (int i = 0; i < REG_BIT_COUNT; i++)
		if (attr->sample_regs_intr & BIT(i))
			PUT(&body, sample.registers[i]);
	if (!(sample.misc & PERF_RECORD_MISC_CPUMODE_MASK))
		sample.misc |= PERF_RECORD_MISC_USER;
	script_raw_record(script, PERF_RECORD_SAMPLE, sample.misc, body.at, body.count);
}

void script_record(struct script *script, uint64_t time, uint32_t type, uint16_t misc,
		   const void *body, size_t size)
{
	AUTO_VECTOR byte_buffer whole = { 0 };

	buffer_append(&whole, body, size);
	PUT(&whole, pair(SCRIPT_PID, SCRIPT_PID), time, 0, FIRST_ID);
	script_raw_record(script, type, misc | PERF_RECORD_MISC_USER, whole.at, whole.count);
}

void script_map(struct script *script, uint64_t time, uint32_t pid, uint64_t start, uint64_t end,
		uint64_t offset, const char *path, bool executable)
{
	AUTO_VECTOR byte_buffer body = { 0 };

	/* The zeros are the device, the inode and its generation, and the protection. */
	PUT(&body, pair(pid, pid), start, end - start, offset, 0, 0, 0, 0);
	put_text(&body, path);
	script_record(script, time, PERF_RECORD_MMAP2, executable ? 0 : PERF_RECORD_MISC_MMAP_DATA,
		      body.at, body.count);
}

void script_load(struct script *script, uint64_t time, uint32_t pid, uint64_t bias,
		 const char *path)
{
	script_map(script, time, pid, bias + TINY_CODE, bias + TINY_DATA, TINY_CODE, path, true);
}

void script_comm(struct script *script, uint64_t time, uint32_t pid, uint32_t tid, const char *comm,
		 bool is_exec)
{
	AUTO_VECTOR byte_buffer body = { 0 };

	PUT(&body, pair(pid, tid));
	put_text(&body, comm);
	script_record(script, time, PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0,
		      body.at, body.count);
}

void script_fork(struct script *script, uint64_t time, uint32_t pid, uint32_t tid,
		 uint32_t parent_pid)
{
	uint64_t body[] = { pair(pid, parent_pid), pair(tid, parent_pid), time };

	script_record(script, time, PERF_RECORD_FORK, 0, body, sizeof(body));
}

void script_exit(struct script *script, uint64_t time, uint32_t pid, uint32_t tid)
{
	uint64_t body[] = { pair(pid, 1), pair(tid, 1), time };

	script_record(script, time, PERF_RECORD_EXIT, 0, body, sizeof(body));
}

const struct resolved_sample *script_finish(struct script *script, size_t expected)
{
	assert_ok(resolver_finish(script->resolver));
	assert_int_equal(script->samples.count, expected);
	return script->samples.at;
}
