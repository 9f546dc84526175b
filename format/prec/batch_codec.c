#include "format/prec/batch_codec.h"

#include "format/prec/sample_sums.h"

enum {
	TABLE_TOTALS,
	TABLE_PROPERTIES,
	TABLE_EVENTS,
	TABLE_BINARIES,
	TABLE_FUNCTIONS,
	TABLE_LOCATIONS,
	TABLE_FRAMES,
	TABLE_TASKS,
	TABLE_MAPPINGS,
	TABLE_SITES
};

/* Among an event's flags, in the file only. It stands for SOURCE_CALLGRIND. */
#define STORED_AS_COUNTED 16

static const struct field_schema totals_fields[] = {
	NUMBER(batch_totals, samples_before, OFFSET), NUMBER(batch_totals, lost, OFFSET),
	NUMBER(batch_totals, throttles, OFFSET),      NUMBER(batch_totals, dropped, OFFSET),
	NUMBER(batch_totals, command_time, OFFSET),   NUMBER(batch_totals, sampled_time, OFFSET),
};

static const struct field_schema properties_fields[] = {
	TEXT(property, name),
	TEXT(property, value),
};

static const struct field_schema events_fields[] = {
	TEXT(event, name),
	BELOW(event, source, SOURCE_CALLGRIND),
	BELOW(event, role, ROLE_COUNT),
	NUMBER(event, flags, OFFSET),
	NUMBER(event, frequency, OFFSET),
	NUMBER(event, period, OFFSET),
};

static const struct field_schema binaries_fields[] = {
	TEXT(batch_binary, path),
	TEXT(batch_binary, build_id),
	BELOW(batch_binary, kind, BINARY_KIND_COUNT),
	BELOW(batch_binary, unread, 2),
	BELOW(batch_binary, is_shared_memory, 2),
};

static const struct field_schema functions_fields[] = {
	ROW(batch_function, binary, BINARIES, OFFSET),
	NUMBER(batch_function, start, KEYED),
	TEXT(batch_function, name),
	NUMBER(batch_function, late_size, OFFSET),
	BELOW(batch_function, is_withdrawn, 2),
};

static const struct field_schema locations_fields[] = {
	ROW(batch_location, function, FUNCTIONS, DELTA),
	NUMBER(batch_location, offset, KEYED),
};

static const struct field_schema frames_fields[] = {
	OPTIONAL_ROW(batch_frame, parent, FRAMES, DELTA),
	ROW(batch_frame, location, LOCATIONS, KEYED),
};

static const struct field_schema tasks_fields[] = {
	NUMBER(batch_task, pid, DELTA),		NUMBER(batch_task, tid, DELTA),
	NUMBER(batch_task, generation, OFFSET), NUMBER(batch_task, execs, OFFSET),
	TEXT(batch_task, process_name),		TEXT(batch_task, comm),
};

static const struct field_schema mappings_fields[] = {
	ROW(batch_mapping, binary, BINARIES, OFFSET),
	NUMBER(batch_mapping, start, OFFSET),
	NUMBER(batch_mapping, size, OFFSET),
	NUMBER(batch_mapping, base, OFFSET),
};

static const struct field_schema sites_fields[] = {
	OPTIONAL_ROW(site, stack, FRAMES, DELTA),
	ROW(site, location, LOCATIONS, KEYED),
	ROW(site, task, TASKS, OFFSET),
	OPTIONAL_ROW(site, mapping, MAPPINGS, OFFSET),
	OPTIONAL_ROW(site, data_mapping, MAPPINGS, OFFSET),
	SIGNED(site, blame_offset),
	ROW(site, event, EVENTS, OFFSET),
	BELOW(site, mode, MODE_COUNT),
	BELOW(site, blame, BLAME_COUNT),
	NUMBER(site, flags, OFFSET),
	OPTIONAL_ROW(site, caller, LOCATIONS, OFFSET),
};

static const struct field_schema samples_fields[COLUMN_COUNT] = {
	[COLUMN_SITE] = { .size = 8, .kind = FIELD_ROW, .limit = TABLE_SITES },
	[COLUMN_CPU] = { .size = 8, .kind = FIELD_BELOW, .limit = MAX_CPUS + 1 },
	[COLUMN_TIME] = { .size = 8, .encoding = ENCODING_LISTED },
	[COLUMN_PERIOD] = { .size = 8, .encoding = ENCODING_DELTA },
	[COLUMN_ADDRESS] = { .size = 8, .encoding = ENCODING_KEYED },
	[COLUMN_WEIGHT] = { .size = 8 },
	[COLUMN_DATA_SOURCE] = { .size = 8 },
	[COLUMN_STAND_IN] = { .size = 8, .encoding = ENCODING_KEYED },
};

#define BATCH_TABLE(member) TABLE(batch, member, BATCH_MAX_ROWS)

static const struct table_schema tables[] = {
	TABLE(batch, totals, 1),
	BATCH_TABLE(properties),
	TABLE(batch, events, MAX_EVENTS),
	BATCH_TABLE(binaries),
	BATCH_TABLE(functions),
	BATCH_TABLE(locations),
	BATCH_TABLE(frames),
	BATCH_TABLE(tasks),
	BATCH_TABLE(mappings),
	BATCH_TABLE(sites),
	{ "samples", offsetof(struct batch, sample_count), 0, BATCH_MAX_SAMPLES, samples_fields,
	  COLUMN_COUNT },
};

static const struct schema schema = { tables, ARRAY_SIZE(tables), 0 };

void batch_encode(struct table_codec *codec, const struct batch *batch, byte_buffer *out)
{
	struct batch stored = *batch;
	AUTO_FREE struct event *events =
		must_copy(batch->events.at, batch->events.count * sizeof(*events));

	stored.events.at = events;
	vector_each(event, &stored.events) {
		if (event_is_counted(event)) {
			event->source = SOURCE_UNKNOWN;
			event->flags |= STORED_AS_COUNTED;
		}
	}
	tables_encode(codec, &schema, &stored, out);
}

static struct error *check_stacks(const struct batch *batch, u64_vector *depths)
{
	vector_resize(depths, batch->frames.count);
	for (size_t i = 0; i < batch->frames.count; i++) {
		uint32_t parent = batch->frames.at[i].parent;

		if (parent != NO_ID && parent >= i)
			return error_new("a stack contains itself");
		depths->at[i] = parent == NO_ID ? 1 : depths->at[parent] + 1;
		if (depths->at[i] > MAX_STACK_DEPTH)
			return error_new("a stack is deeper than the limit of %d frames",
					 MAX_STACK_DEPTH);
	}
	return NULL;
}

struct error *batch_decode(struct table_codec *codec, const void *payload, size_t size,
			   unsigned columns, struct batch *batch)
{
	struct table_destination to = { batch, &batch->strings,
					.columns = columns | BIT(COLUMN_SITE) };

	if (columns & MAY_MERGE && !(columns & ~(MAY_MERGE | SUMMED_COLUMNS)))
		to.shortcut = sample_sums_decode;
	if (columns & ONLY_HEADING)
		to.unread_tables = ~0U << TABLE_BINARIES;
	batch_clear(batch);
	TRY(tables_decode(codec, &schema, cursor_over(payload, size), to));
	if (!batch->totals.count)
		return error_new("the batch has no totals");
	vector_each(event, &batch->events) {
		if (event->flags & STORED_AS_COUNTED) {
			event->source = SOURCE_CALLGRIND;
			event->flags &= ~STORED_AS_COUNTED;
		}
	}
	return check_stacks(batch, &codec->values);
}
