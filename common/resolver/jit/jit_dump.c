#include "common/resolver/jit/jit_dump.h"

#include <sys/stat.h>

#include "common/base/cursor.h"
#include "common/base/files.h"
#include "common/base/text.h"

enum {
	MAGIC = 0x4a695444,
	HAS_CPU_TIMESTAMPS = 1,
	LONGEST_NAME = 8192,
	LARGEST_EXTENT = 1 << 20,
	RECORD_ALIGNMENT = 8,
	SEARCH_WINDOW = 1 << 14,
	/* V8 and LLVM add this to each line's address, for the sake of an older perf inject. */
	ELF_HEADER_SIZE = 64,
};

enum record_kind {
	CODE_LOAD,
	CODE_MOVE,
	DEBUG_INFO,
	CODE_CLOSE,
	UNWINDING_INFO,
};

enum record_verdict {
	RECORD_BAD,
	RECORD_PASSED,
	RECORD_GIVES_FUNCTION,
};

/* CLOCK_MONOTONIC counts from boot, so a greater time is the date. */
#define TEN_YEARS (NS_PER_SECOND * 86400 * 3650)
#define PADDING_OF_V8 0xdeadbeef
#define SAME_FILE_AGAIN "\xff"

struct file_start {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct record_start {
	uint32_t kind, size;
	uint64_t time;
};

/* The name and the code follow. */
struct load_start {
	uint32_t pid, tid;
	uint64_t mapped_at, address, code_size, number;
};

bool jit_dump_is_name(const char *path)
{
	return text_starts_with(text_base_name(path), "jit-") &&
	       strstr(text_base_name(path), ".dump");
}

void jit_dump_init(struct jit_dump *dump, struct jit_dump_file file, bool has_clock)
{
	*dump = (struct jit_dump){ file, has_clock, .least_line_offset = UINT64_MAX };
}

void jit_dump_free(struct jit_dump *dump)
{
	close_fd(&dump->file.fd);
	vector_free(&dump->text);
}

static bool read_file_start(struct jit_dump *dump)
{
	struct file_start start;

	dump->is_unfinished = !file_read_at(dump->file.fd, &start, sizeof(start), 0);
	if (dump->is_unfinished)
		return false;
	dump->is_garbled = start.magic != MAGIC || start.size < sizeof(start);
	if (dump->is_garbled)
		return false;
	dump->has_clock &= !(start.flags & HAS_CPU_TIMESTAMPS);
	dump->is_by_v8 = start.padding == PADDING_OF_V8;
	dump->last_load.pid = start.pid;
	dump->position = start.size;
	return true;
}

/* In these, `in` has the start of the record's body, which is at `body` in the file. */
static enum record_verdict take_frames(struct jit_dump *dump, struct cursor in,
				       struct dump_extent body)
{
	uint64_t size = cursor_u64(&in), index_size = cursor_u64(&in);

	cursor_u64(&in);
	if (in.failed || index_size > size || size > body.size - cursor_position(&in))
		return RECORD_BAD;
	dump->next.frames =
		(struct dump_extent){ body.offset + cursor_position(&in), size - index_size };
	return RECORD_PASSED;
}

static enum record_verdict take_lines(struct jit_dump *dump, struct cursor in,
				      struct dump_extent body)
{
	uint64_t start = cursor_u64(&in), count = cursor_u64(&in);
	uint64_t first = count ? cursor_u64(&in) : UINT64_MAX;

	if (in.failed || count > body.size)
		return RECORD_BAD;
	dump->least_line_offset = MIN(dump->least_line_offset, first - start);
	dump->next_lines_for = start;
	dump->next.lines = body;
	return RECORD_PASSED;
}

static enum record_verdict take_move(struct cursor in, struct dumped_function *ret)
{
	cursor_words(&in, 2); /* the pid and the tid; and the address, which comes again */
	ret->moved_from = cursor_u64(&in);
	ret->start = cursor_u64(&in);
	cursor_words(&in, 2);
	return in.failed ? RECORD_BAD : RECORD_GIVES_FUNCTION;
}

/* Compilers number their functions, so a gap tells whether a bad record took any with it. */
static enum record_verdict place_in_sequence(struct jit_dump *dump, struct dump_load load)
{
	if (dump->is_catching_up && load.time && load.time <= dump->last_load.time)
		return RECORD_PASSED;
	dump->has_lost_records |= dump->is_catching_up && load.number != dump->last_load.number + 1;
	dump->is_catching_up = false;
	dump->last_load = load;
	return RECORD_GIVES_FUNCTION;
}

static enum record_verdict take_load(struct jit_dump *dump, struct cursor in,
				     struct dump_extent body, uint64_t time,
				     struct dumped_function *ret)
{
	const void *bytes = cursor_bytes(&in, sizeof(struct load_start));
	struct load_start load;

	if (!bytes)
		return RECORD_BAD;
	memcpy(&load, bytes, sizeof(load));
	ret->name = cursor_string(&in);
	ret->start = load.address;
	ret->parts = dump->next;
	ret->parts.code =
		(struct dump_extent){ body.offset + cursor_position(&in), load.code_size };
	if (dump->next_lines_for != load.address)
		ret->parts.lines.size = 0;
	dump->next = (struct dumped_parts){ 0 };
	/* Only padding may be left, or else other bytes have been spliced into the name. */
	uint64_t rest = body.size - cursor_position(&in);

	dump->is_unpadded |= body.size % RECORD_ALIGNMENT;
	if (in.failed || load.code_size > rest ||
	    rest - load.code_size > (dump->is_unpadded ? 0 : RECORD_ALIGNMENT))
		return RECORD_BAD;
	return place_in_sequence(dump, (struct dump_load){ time, load.number, load.pid });
}

static enum record_verdict take_record(struct jit_dump *dump, struct record_start start,
				       struct dumped_function *ret)
{
	struct dump_extent body = { dump->position + sizeof(start), start.size - sizeof(start) };

	vector_resize(&dump->text, MIN(body.size, LONGEST_NAME));
	if (!file_read_at(dump->file.fd, dump->text.at, dump->text.count, body.offset))
		return RECORD_BAD;
	struct cursor in = cursor_over(dump->text.at, dump->text.count);

	*ret = (struct dumped_function){ .time = dump->has_clock && start.time < TEN_YEARS
							 ? start.time
							 : 0 };
	switch (start.kind) {
	case CODE_LOAD:
		return take_load(dump, in, body, start.time, ret);
	case CODE_MOVE:
		return dump->is_catching_up && start.time <= dump->last_load.time
			       ? RECORD_PASSED
			       : take_move(in, ret);
	case DEBUG_INFO:
		return take_lines(dump, in, body);
	case UNWINDING_INFO:
		return take_frames(dump, in, body);
	default:
		return body.size ? RECORD_BAD : RECORD_PASSED;
	}
}

static bool looks_like_load(const struct jit_dump *dump, const char *bytes)
{
	struct record_start start;
	struct load_start load;

	memcpy(&start, bytes, sizeof(start));
	memcpy(&load, bytes + sizeof(start), sizeof(load));
	return start.kind == CODE_LOAD && load.pid == dump->last_load.pid && load.address &&
	       load.address == load.mapped_at && load.code_size < start.size &&
	       start.size - load.code_size - sizeof(start) - sizeof(load) < LONGEST_NAME;
}

/*
 * A child of a fork may flush its copy of its parent's buffer, as CPython's does. The file then has
 * those bytes twice, and the repeat starts and ends anywhere in a record.
 */
static bool skip_to_next_load(struct jit_dump *dump, uint64_t file_size)
{
	const size_t needed = sizeof(struct record_start) + sizeof(struct load_start);
	uint64_t *from = &dump->searched_until;
	char window[SEARCH_WINDOW];

	*from = MAX(*from, dump->position + 1);
	/* What has been appended since may only have completed the record. */
	while (*from + needed <= file_size) {
		size_t size = MIN(sizeof(window), file_size - *from);

		if (!file_read_at(dump->file.fd, window, size, *from))
			return false;
		for (const char *at = window; at + needed <= window + size; at++, ++*from) {
			if (!looks_like_load(dump, at))
				continue;
			dump->position = *from;
			dump->is_catching_up = true;
			dump->next = (struct dumped_parts){ 0 };
			return true;
		}
	}
	return false;
}

/* A file that is mapped to be written has zeros where the next records will be. */
static bool is_blank_ahead(const struct jit_dump *dump)
{
	static const char zeros[1024];
	char ahead[sizeof(zeros)];
	ssize_t got = pread(dump->file.fd, ahead, sizeof(ahead), dump->position);

	return got >= 0 && !memcmp(ahead, zeros, got);
}

bool jit_dump_next(struct jit_dump *dump, struct dumped_function *ret)
{
	struct stat file;

	if (dump->file.fd < 0 || fstat(dump->file.fd, &file) ||
	    (!dump->position && !read_file_start(dump)))
		return false;
	for (struct record_start start;;) {
		dump->is_garbled = false;
		dump->is_unfinished = dump->position < (uint64_t)file.st_size;
		if (!file_read_at(dump->file.fd, &start, sizeof(start), dump->position))
			return false;
		bool is_sound = start.kind <= UNWINDING_INFO && start.size >= sizeof(start);
		bool is_whole = dump->position + start.size <= (uint64_t)file.st_size;
		enum record_verdict verdict =
			is_sound && is_whole ? take_record(dump, start, ret) : RECORD_BAD;

		if ((!start.size && is_blank_ahead(dump)) ||
		    (verdict == RECORD_GIVES_FUNCTION && dump->file.ends_by &&
		     start.time > dump->file.ends_by))
			return dump->is_unfinished = false;
		if (verdict == RECORD_BAD) {
			dump->is_garbled = !is_sound || is_whole;
			if (!skip_to_next_load(dump, file.st_size))
				return false;
			continue;
		}
		dump->position += start.size;
		if (verdict == RECORD_GIVES_FUNCTION)
			return true;
	}
}

bool jit_dump_read(const struct jit_dump *dump, struct dump_extent extent, byte_buffer *bytes)
{
	return extent.size && extent.size <= LARGEST_EXTENT &&
	       file_read_at(dump->file.fd, buffer_extend(bytes, extent.size), extent.size,
			    extent.offset);
}

/* Some function's first line is at its very start, which shows what has been added to all. */
void jit_dump_read_lines(const struct jit_dump *dump, struct dump_extent extent, size_t file_length,
			 byte_buffer *bytes, dumped_line_vector *lines)
{
	bytes->count = lines->count = 0;
	if (dump->least_line_offset > ELF_HEADER_SIZE || !jit_dump_read(dump, extent, bytes))
		return;
	struct cursor in = cursor_over(bytes->at, bytes->count);
	uint64_t start = cursor_u64(&in), count = cursor_u64(&in);
	struct dumped_line last = { .file = "" };

	start += dump->least_line_offset == ELF_HEADER_SIZE ? ELF_HEADER_SIZE : 0;
	while (count--) {
		struct dumped_line line = { .offset = cursor_u64(&in) - start };

		line.line = cursor_u32(&in);
		line.column = cursor_u32(&in);
		line.file = file_length ? cursor_bytes(&in, file_length + 1) : cursor_string(&in);
		if (in.failed || (file_length && line.file[file_length]) ||
		    line.offset < last.offset || (!count && cursor_left(&in) > RECORD_ALIGNMENT)) {
			lines->count = 0;
			return;
		}
		if (!file_length && !strcmp(line.file, SAME_FILE_AGAIN))
			line.file = last.file;
		vector_push(lines, last = line);
	}
}

const char *jit_dump_fault(const struct jit_dump *dump)
{
	if (dump->has_lost_records || dump->is_garbled)
		return "is damaged";
	return dump->is_unfinished ? "was not all written out" : NULL;
}
