/* Reads the sections of a perf.data that describe the machine and the events. */
#include "common/arch/arch.h"
#include "common/base/text.h"
#include "common/resolver/records.h"
#include "format/perf/perf_file.h"

enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOST = 3,
	FEATURE_RELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_CPU_COUNT = 7,
	FEATURE_CPU_NAME = 8,
	FEATURE_CPU_ID = 9,
	FEATURE_COMMAND = 11,
	FEATURE_EVENTS = 12,
	FEATURE_PMUS = 16,
	FEATURE_DIRECTORY = 24,
};

enum {
	BUILD_ID_BYTES = 20,
	BUILD_ID_HAS_SIZE = 1 << 15,
	LONGEST_TEXT = 1 << 16
};

static const char *read_string(struct perf_file *file, struct cursor *in)
{
	uint32_t size = cursor_u32(in);
	const char *bytes = cursor_bytes(in, size);
	AUTO_FREE char *text = must_strndup(bytes ?: "", MIN(size, LONGEST_TEXT));

	return string_table_intern(&file->strings, text);
}

static void add_property(struct perf_file *file, const char *name, const char *value)
{
	if (!property_find(&file->properties, name))
		vector_push(&file->properties,
			    { name, string_table_intern(&file->strings, value) });
}

void perf_file_take_build_id(struct perf_file *file, const void *record)
{
	struct cursor in = record_body(record);
	uint16_t misc = record_header(record).misc, mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

	cursor_u32(&in);
	const uint8_t *id = cursor_bytes(&in, BUILD_ID_BYTES + 4);
	const char *path = cursor_string(&in);

	if (in.failed || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    mode == PERF_RECORD_MISC_GUEST_USER)
		return;
	AUTO_FREE char *hex =
		text_hex(id, misc & BUILD_ID_HAS_SIZE ? MIN(id[BUILD_ID_BYTES], BUILD_ID_BYTES)
						      : BUILD_ID_BYTES);
	const char *build_id = string_table_intern(&file->strings, hex);
	__auto_type entry =
		key_table_get(&file->build_ids, string_table_intern(&file->strings, path));

	/* If two files had the path, there is no telling which mapping is which. */
	entry->build_id = entry->build_id && entry->build_id != build_id ? "" : build_id;
}

void perf_file_name_stream(struct perf_file *file, uint64_t id, const char *name)
{
	for (size_t i = 0; i < file->streams.count && *name; i++)
		vector_each(own, &file->streams.at[i].ids)
			if (*own == id)
				file->stream_names.at[i] =
					string_table_intern(&file->strings, name);
}

static void read_event_names(struct perf_file *file, struct cursor in)
{
	uint32_t count = cursor_u32(&in), attr_size = cursor_u32(&in);

	for (uint32_t i = 0; i < MIN(count, file->streams.count); i++) {
		cursor_bytes(&in, attr_size);
		uint32_t ids = cursor_u32(&in);
		const char *name = read_string(file, &in);

		cursor_words(&in, ids);
		if (!in.failed && *name)
			file->stream_names.at[i] = name;
	}
}

static void read_command(struct perf_file *file, struct cursor in)
{
	AUTO_VECTOR byte_buffer text = { 0 };

	for (uint32_t left = cursor_u32(&in); left && !in.failed && text.count < LONGEST_TEXT;
	     left--)
		buffer_printf(&text, "%s%s", text.count ? " " : "", read_string(file, &in));
	add_property(file, "command", buffer_string(&text));
}

static void read_pmus(struct perf_file *file, struct cursor in)
{
	for (uint32_t left = cursor_u32(&in); left && !in.failed; left--) {
		uint32_t type = cursor_u32(&in);

		if (!strcmp(read_string(file, &in), "ibs_op"))
			file->ibs_type = type;
	}
}

/* The file's CPU can't be probed, but its kind may be known. Its arch has come before. */
static void read_cpu_id(struct perf_file *file, struct cursor in)
{
	const struct arch *arch = arch_named(property_find(&file->properties, "arch"));

	add_property(file, PROPERTY_SKID,
		     timer_skid_name(timer_skid_of_cpu(arch, read_string(file, &in))));
}

void perf_file_take_feature(struct perf_file *file, uint64_t feature, struct cursor in)
{
	static const char *const plain_texts[] = {
		[FEATURE_HOST] = "host",
		[FEATURE_RELEASE] = "kernel",
		[FEATURE_ARCH] = "arch",
		[FEATURE_CPU_NAME] = "processor",
	};
	AUTO(arena_free) struct arena texts = { 0 };

	if (feature < ARRAY_SIZE(plain_texts) && plain_texts[feature])
		add_property(file, plain_texts[feature], read_string(file, &in));
	else if (feature == FEATURE_VERSION)
		add_property(file, "recorder",
			     arena_format(&texts, "perf %s", read_string(file, &in)));
	else if (feature == FEATURE_CPU_COUNT)
		add_property(file, "cpus",
			     arena_format(&texts, "%u", (uint32_t)(cursor_u64(&in) >> 32)));
	else if (feature == FEATURE_CPU_ID)
		read_cpu_id(file, in);
	else if (feature == FEATURE_COMMAND)
		read_command(file, in);
	else if (feature == FEATURE_EVENTS)
		read_event_names(file, in);
	else if (feature == FEATURE_PMUS)
		read_pmus(file, in);
	else if (feature == FEATURE_DIRECTORY)
		file->is_directory = true;
	for (const void *record;
	     feature == FEATURE_BUILD_ID && (record = perf_file_next_record(&in));)
		perf_file_take_build_id(file, record);
}
