#include "format/prec/schema.h"

#define FIELD(type, member, ...)                                                                   \
	{                                                                                          \
		offsetof(struct type, member), sizeof(((struct type *)0)->member), __VA_ARGS__     \
	}
#define NUMBER(type, member, encoding) FIELD(type, member, FIELD_NUMBER, 0, ENCODING_##encoding)
#define BELOW(type, member, limit) FIELD(type, member, FIELD_BELOW, limit, ENCODING_OFFSET)
#define TEXT(type, member) FIELD(type, member, FIELD_TEXT, 0, ENCODING_TEXT)
#define ROW(type, member, table, encoding)                                                         \
	FIELD(type, member, FIELD_ROW, TABLE_##table, ENCODING_##encoding)
#define OPTIONAL_ROW(type, member, table, encoding)                                                \
	FIELD(type, member, FIELD_OPTIONAL_ROW, TABLE_##table, ENCODING_##encoding)

static const struct field_schema totals_fields[] = {
	NUMBER(batch_totals, samples_before, OFFSET),
	NUMBER(batch_totals, lost, OFFSET),
	NUMBER(batch_totals, throttles, OFFSET),
};

static const struct field_schema properties_fields[] = {
	TEXT(property, name),
	TEXT(property, value),
};

static const struct field_schema events_fields[] = {
	TEXT(event, name),
	BELOW(event, source, SOURCE_COUNT),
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
};

static const struct field_schema functions_fields[] = {
	ROW(batch_function, binary, BINARIES, OFFSET),
	NUMBER(batch_function, start, KEYED),
	TEXT(batch_function, name),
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
	FIELD(site, blame_offset, FIELD_SIGNED, 0, ENCODING_OFFSET),
	ROW(site, event, EVENTS, OFFSET),
	BELOW(site, mode, MODE_COUNT),
	BELOW(site, blame, BLAME_COUNT),
	NUMBER(site, flags, OFFSET),
};

static const struct field_schema samples_fields[COLUMN_COUNT] = {
	[COLUMN_SITE] = { .size = 8, .kind = FIELD_ROW, .limit = TABLE_SITES },
	[COLUMN_CPU] = { .size = 8, .kind = FIELD_BELOW, .limit = MAX_CPUS + 1 },
	[COLUMN_TIME] = { .size = 8, .encoding = ENCODING_DELTA },
	[COLUMN_PERIOD] = { .size = 8, .encoding = ENCODING_DELTA },
	[COLUMN_ADDRESS] = { .size = 8, .encoding = ENCODING_KEYED },
	[COLUMN_WEIGHT] = { .size = 8 },
	[COLUMN_DATA_SOURCE] = { .size = 8 },
};

#define TABLE(member)                                                                              \
	{                                                                                          \
		.name = #member, .vector_offset = offsetof(struct batch, member),                  \
		.row_size = sizeof(*((struct batch *)0)->member.at), .fields = member##_fields,    \
		.field_count = ARRAY_SIZE(member##_fields),                                        \
	}

const struct table_schema table_schemas[TABLE_COUNT] = {
	[TABLE_TOTALS] = TABLE(totals),
	[TABLE_PROPERTIES] = TABLE(properties),
	[TABLE_EVENTS] = TABLE(events),
	[TABLE_BINARIES] = TABLE(binaries),
	[TABLE_FUNCTIONS] = TABLE(functions),
	[TABLE_LOCATIONS] = TABLE(locations),
	[TABLE_FRAMES] = TABLE(frames),
	[TABLE_TASKS] = TABLE(tasks),
	[TABLE_MAPPINGS] = TABLE(mappings),
	[TABLE_SITES] = TABLE(sites),
	[TABLE_SAMPLES] = { .name = "samples",
			    .fields = samples_fields,
			    .field_count = COLUMN_COUNT },
};
