#include "format/perf/perf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/resolver/records.h"

enum {
	MAGIC_BYTES = 8,
	PIPE_HEADER_SIZE = 16,
	FEATURE_BITS = 256,
	EVENT_UPDATE_NAME = 2,
	MOST_STREAMS = 4096,
};

static bool begins_with(struct cursor in, const char *magic)
{
	return cursor_left(&in) >= MAGIC_BYTES && !memcmp(in.at, magic, MAGIC_BYTES);
}

bool perf_file_is_next(struct input *input)
{
	struct cursor in = input_peek(input, MAGIC_BYTES);

	return begins_with(in, "PERFILE2") || begins_with(in, "2ELIFREP") ||
	       begins_with(in, "PERFFILE");
}

void perf_file_free(struct perf_file *file)
{
	vector_each(mapping, &file->mappings)
		munmap(mapping->memory, mapping->size);
	vector_each(stream, &file->streams)
		vector_free(&stream->ids);
	vector_free(&file->mappings);
	vector_free(&file->parts);
	vector_free(&file->streams);
	vector_free(&file->stream_names);
	vector_free(&file->events);
	vector_free(&file->properties);
	key_table_free(&file->build_ids);
	string_table_free(&file->strings);
}

static struct error *map_file(struct perf_file *file, int fd, struct cursor *ret)
{
	struct stat status;

	if (fstat(fd, &status))
		return error_from_errno(errno, "cannot read %s", file->name);
	void *memory =
		status.st_size ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;

	if (memory == MAP_FAILED)
		return error_from_errno(errno, "cannot read %s", file->name);
	if (memory)
		vector_push(&file->mappings, { memory, status.st_size });
	file->written_by = MAX(file->written_by, timespec_ns(status.st_mtim));
	*ret = cursor_over(memory, status.st_size);
	return NULL;
}

/* What describes the records can come after them, so a pipe is read to its end first. */
static struct error *map_input(struct perf_file *file, struct input *input, struct cursor *ret)
{
	if (input->size)
		return map_file(file, input->fd, ret);
	const char *folder = getenv("TMPDIR") ?: "/tmp";
	AUTO_FREE char *path = must_format("%s/prep-XXXXXX", folder);
	AUTO(close_fd) int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0 || unlink(path))
		return error_from_errno(errno, "cannot keep %s in %s", file->name, folder);
	for (struct cursor in; in = input_peek(input, 1), cursor_left(&in);
	     input_skip(input, cursor_left(&in)))
		if (!file_write_all(fd, in.at, cursor_left(&in)))
			return error_from_errno(errno, "cannot keep %s in %s", file->name, folder);
	TRY(input_error(input));
	return map_file(file, fd, ret);
}

const void *perf_file_next_record(struct cursor *in)
{
	const void *record = in->at;

	if (!cursor_left(in))
		return NULL;
	struct perf_event_header header = cursor_left(in) >= sizeof(header)
						  ? record_header(record)
						  : (struct perf_event_header){ 0 };

	if (header.size < sizeof(header))
		cursor_fail(in);
	cursor_bytes(in, header.size);
	if (!in->failed && (header.type == RECORD_TRACING_DATA || header.type == RECORD_AUXTRACE)) {
		struct cursor body = record_body(record);

		cursor_bytes(in, header.type == RECORD_AUXTRACE
					 ? cursor_u64(&body)
					 : roundup((uint64_t)cursor_u32(&body), 8));
	}
	return in->failed ? NULL : record;
}

/* Fields that we don't know are passed over, and those that it lacks are zero. */
static void add_stream(struct perf_file *file, const void *attr, size_t size, struct cursor ids)
{
	if (file->streams.count == MOST_STREAMS) {
		file->damage =
			"has more than the limit of events, and the samples of the rest are left out";
		return;
	}
	struct stream *stream = vector_push(&file->streams, { .routing = ROUTE_NOWHERE });

	memcpy(&stream->attr, attr, MIN(size, sizeof(stream->attr)));
	while (cursor_left(&ids) >= sizeof(uint64_t))
		vector_push(&stream->ids, cursor_u64(&ids));
	vector_push(&file->stream_names, NULL);
}

static void take_pipe_record(struct perf_file *file, const void *record)
{
	struct cursor body = record_body(record), peek = body;
	uint32_t type = record_header(record).type;
	uint64_t first = cursor_u64(&peek);

	if (type == RECORD_ATTR) {
		size_t size = MAX(first >> 32, PERF_ATTR_SIZE_VER0);
		const void *attr = cursor_bytes(&body, size);

		if (attr)
			add_stream(file, attr, size, body);
	} else if (type == RECORD_FEATURE) {
		perf_file_take_feature(file, first, peek);
	} else if (type == RECORD_BUILD_ID) {
		perf_file_take_build_id(file, record);
	} else if (type == RECORD_EVENT_UPDATE && first == EVENT_UPDATE_NAME) {
		uint64_t id = cursor_u64(&peek);

		perf_file_name_stream(file, id, cursor_string(&peek));
	}
}

/* Reads an offset and a size. The result is failed, and holds what there is, if the file is too
 * short. */
static struct cursor read_section(struct cursor *in, struct cursor whole)
{
	uint64_t offset = cursor_u64(in), size = cursor_u64(in), total = cursor_left(&whole);
	uint64_t start = MIN(offset, total);
	struct cursor section = cursor_over(whole.at + start, MIN(size, total - start));

	section.failed = in->failed || offset > total || size > total - start;
	return section;
}

static void read_features(struct perf_file *file, struct cursor whole, const uint8_t *bits,
			  const uint8_t *table)
{
	struct cursor in = cursor_over(table, whole.end - table);

	for (unsigned feature = 0; bits && feature < FEATURE_BITS; feature++) {
		if (!(bits[feature / 8] & BIT(feature % 8)))
			continue;
		struct cursor section = read_section(&in, whole);

		if (section.failed)
			file->damage =
				"is cut short: its samples are whole, but not what follows them";
		else
			perf_file_take_feature(file, feature, section);
	}
}

static struct error *read_file_form(struct perf_file *file, struct cursor whole, struct cursor in)
{
	uint64_t entry_size = cursor_u64(&in);
	struct cursor attrs = read_section(&in, whole), data = read_section(&in, whole);

	read_section(&in, whole);
	const uint8_t *feature_bits = cursor_bytes(&in, FEATURE_BITS / 8);

	if (in.failed || attrs.failed || entry_size < PERF_ATTR_SIZE_VER0 + 16)
		return error_new("%s is damaged or cut short, in its header", file->name);
	for (size_t id_bytes = 0; cursor_left(&attrs) >= entry_size;) {
		const void *attr = cursor_bytes(&attrs, entry_size - 16);
		struct cursor ids = read_section(&attrs, whole);

		/* Lists that overlap could take thousands of times the file's size. */
		id_bytes += cursor_left(&ids);
		if (id_bytes > cursor_left(&whole))
			return error_new("%s is damaged: its events have more ids than it can hold",
					 file->name);
		add_stream(file, attr, entry_size - 16, ids);
	}
	if (data.failed) {
		file->damage = "is cut short: its last samples are missing";
	} else if (!cursor_left(&data)) {
		/* perf writes the size last, so only its start is known. */
		struct cursor again = cursor_over(whole.at + 40, 8);
		uint64_t start = cursor_u64(&again);

		start = MIN(start, cursor_left(&whole));
		data = cursor_over(whole.at + start, cursor_left(&whole) - start);
		file->damage = "is unfinished: perf was killed, or is still running";
	} else {
		read_features(file, whole, feature_bits, data.end);
	}
	vector_push(&file->parts, cursor_over(data.at, cursor_left(&data)));
	return NULL;
}

/* perf record --threads writes data.0, data.1 and so on beside the file that has the header. */
static struct error *add_directory_parts(struct perf_file *file, const char *header_path)
{
	for (unsigned number = 0;; number++) {
		AUTO_FREE char *path = must_format("%s.%u", header_path, number);
		AUTO(close_fd) int fd = file_open_regular(path);

		if (fd < 0 && errno != ENOENT)
			return error_from_errno(errno, "cannot open %s", path);
		if (fd < 0 && !number && file->is_directory)
			file->damage = "is part of a folder, and the rest is missing";
		if (fd < 0)
			return NULL;
		TRY(map_file(file, fd, vector_push(&file->parts, { 0 })));
	}
}

struct error *perf_file_open(struct perf_file *file, struct input *input)
{
	struct cursor whole = { 0 };

	file->name = input->name;
	TRY(map_input(file, input, &whole));
	struct cursor in = whole;

	if (begins_with(in, "2ELIFREP"))
		return error_new(
			"%s is a big-endian perf.data, which prep can't read\nreport it with perf",
			file->name);
	if (!begins_with(in, "PERFILE2"))
		return error_new(
			"%s is a perf.data of version 1, from before 2012, which prep can't read",
			file->name);
	cursor_bytes(&in, MAGIC_BYTES);
	if (cursor_u64(&in) == PIPE_HEADER_SIZE) {
		vector_push(&file->parts, in);
		for (const void *record; (record = perf_file_next_record(&in));)
			if (record_header(record).type >= RECORD_ATTR)
				take_pipe_record(file, record);
	} else {
		TRY(read_file_form(file, whole, in));
	}
	if (file->is_directory || input->in_folder)
		TRY(add_directory_parts(file, input->in_folder ?: file->name));
	if (!file->streams.count)
		return error_new("%s is damaged or cut short: it describes no events", file->name);
	perf_file_make_events(file);
	return NULL;
}

const char *perf_file_build_id(const struct perf_file *file, const char *path)
{
	__auto_type entry =
		key_table_find(&file->build_ids, string_table_find(&file->strings, path));

	return entry ? entry->build_id : "";
}

bool perf_file_has_namesakes(const struct perf_file *file, const char *path)
{
	return key_table_find(&file->build_ids, string_table_find(&file->strings, path)) &&
	       !*perf_file_build_id(file, path);
}
