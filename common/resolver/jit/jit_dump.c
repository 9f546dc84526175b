#include "common/resolver/jit/jit_dump.h"

#include <sys/stat.h>

#include "common/base/cursor.h"
#include "common/base/files.h"
#include "common/base/text.h"

enum {
	MAGIC = 0x4a695444,
	HAS_CPU_TIMESTAMPS = 1,
	LONGEST_NAME = 8192,
	CODE_LOAD = 0,
	CODE_MOVE = 1,
	UNWINDING_INFO = 4,
};

/* CLOCK_MONOTONIC counts from boot, so a greater time is the date. */
#define TEN_YEARS (NS_PER_SECOND * 86400 * 3650)

struct file_start {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct record_start {
	uint32_t kind, size;
	uint64_t time;
};

bool jit_dump_is_name(const char *path)
{
	return text_starts_with(text_base_name(path), "jit-") &&
	       strstr(text_base_name(path), ".dump");
}

void jit_dump_init(struct jit_dump *dump, int fd, bool has_clock)
{
	*dump = (struct jit_dump){ .fd = fd, .has_clock = has_clock };
}

void jit_dump_free(struct jit_dump *dump)
{
	close_fd(&dump->fd);
	vector_free(&dump->text);
}

static bool read_file_start(struct jit_dump *dump)
{
	struct file_start start;

	if (!file_read_at(dump->fd, &start, sizeof(start), 0))
		return false;
	dump->is_spoilt = start.magic != MAGIC || start.size < sizeof(start);
	dump->has_clock &= !(start.flags & HAS_CPU_TIMESTAMPS);
	dump->position = start.size;
	return !dump->is_spoilt;
}

/* `in` has the start of the record's body, which is at `body` in the file. */
static bool take_record(struct jit_dump *dump, uint32_t kind, struct cursor in,
			struct dump_extent body, struct dumped_function *ret)
{
	if (kind == UNWINDING_INFO) {
		uint64_t size = cursor_u64(&in), index_size = cursor_u64(&in);

		cursor_u64(&in);
		if (!in.failed && index_size <= size && size <= body.size - cursor_position(&in))
			dump->next_frames =
				(struct dump_extent){ body.offset + cursor_position(&in),
						      size - index_size };
		return false;
	}
	cursor_words(&in, 2); /* the pid and the tid; and the address, which comes again */
	ret->moved_from = kind == CODE_MOVE ? cursor_u64(&in) : 0;
	ret->start = cursor_u64(&in);
	uint64_t size = cursor_u64(&in);

	cursor_u64(&in);
	if (kind == CODE_MOVE)
		return !in.failed;
	ret->name = cursor_string(&in);
	ret->code = (struct dump_extent){ body.offset + cursor_position(&in), size };
	ret->frames = dump->next_frames;
	dump->next_frames = (struct dump_extent){ 0 };
	return !in.failed && size && size <= body.size - cursor_position(&in) &&
	       ret->start + size > ret->start;
}

bool jit_dump_next(struct jit_dump *dump, struct dumped_function *ret)
{
	struct record_start start;
	struct stat file;

	if (dump->fd < 0 || dump->is_spoilt || fstat(dump->fd, &file) ||
	    (!dump->position && !read_file_start(dump)))
		return false;
	while (file_read_at(dump->fd, &start, sizeof(start), dump->position)) {
		struct dump_extent body = { dump->position + sizeof(start),
					    start.size - sizeof(start) };

		/* A file that is mapped to be written has zeros where the next record will be. */
		if (start.size < sizeof(start) ||
		    dump->position + start.size > (uint64_t)file.st_size)
			return false;
		dump->position += start.size;
		if (start.kind != CODE_LOAD && start.kind != CODE_MOVE &&
		    start.kind != UNWINDING_INFO)
			continue;
		vector_resize(&dump->text, MIN(body.size, LONGEST_NAME));
		*ret = (struct dumped_function){ .time = dump->has_clock && start.time < TEN_YEARS
								 ? start.time
								 : 0 };
		if (file_read_at(dump->fd, dump->text.at, dump->text.count, body.offset) &&
		    take_record(dump, start.kind, cursor_over(dump->text.at, dump->text.count),
				body, ret))
			return true;
	}
	return false;
}
