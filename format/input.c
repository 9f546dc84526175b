#include "format/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "common/base/files.h"

enum {
	READ_SIZE = 128 << 10
};

static const char *name_of(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

struct error *input_open(struct input *input, const char *path)
{
	bool standard = !strcmp(path, "-");

	*input = (struct input){
		.fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(path, O_RDONLY | O_CLOEXEC),
		.name = name_of(path),
	};
	struct stat status;

	if (input->fd < 0 || fstat(input->fd, &status))
		return error_from_errno(errno, "cannot open %s", input->name);
	if (S_ISDIR(status.st_mode)) {
		AUTO(close_fd) int folder = input->fd;

		input->in_folder = must_format("%s/data", path);
		input->fd = openat(folder, "data", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (input->fd < 0 || fstat(input->fd, &status) || !S_ISREG(status.st_mode))
			return error_from_errno(EISDIR, "cannot read %s", path);
	}
	input->size = S_ISREG(status.st_mode) ? status.st_size : 0;
	return NULL;
}

struct error *input_open_repeatable(struct input *input, const char *path, int *copy)
{
	if (*copy >= 0) {
		*input = (struct input){ .fd = fcntl(*copy, F_DUPFD_CLOEXEC, 0),
					 .name = name_of(path),
					 .size = lseek(*copy, 0, SEEK_END) };
		return lseek(input->fd, 0, SEEK_SET)
			       ? error_from_errno(errno, "cannot read %s again", input->name)
			       : NULL;
	}
	TRY(input_open(input, path));
	if (input->size && strcmp(path, "-"))
		return NULL;
	*copy = input->size ? fcntl(input->fd, F_DUPFD_CLOEXEC, 0) : file_from_memory(NULL, 0);
	input->copy = input->size ? 0 : *copy;
	return *copy < 0 ? error_from_errno(errno, "cannot keep a copy of %s", input->name) : NULL;
}

void input_close(struct input *input)
{
	close_fd(&input->fd);
	input->fd = -1;
	if (input->interruption > 0)
		close(take_fd(&input->interruption));
	vector_free(&input->buffer);
	free(TAKE(input->in_folder));
}

void input_allow_interruption(struct input *input)
{
	input->interruption = eventfd(0, EFD_CLOEXEC);
}

void input_interrupt(struct input *input)
{
	eventfd_write(input->interruption, 1);
}

/* False if interrupted. A pipe may have been left non-blocking by whoever made it. */
static bool wait_for_more(const struct input *input)
{
	struct pollfd watched[] = { { .fd = input->interruption ?: -1, .events = POLLIN },
				    { .fd = input->fd, .events = POLLIN } };

	TEMP_FAILURE_RETRY(poll(watched, ARRAY_SIZE(watched), -1));
	return !watched[0].revents;
}

static void read_more(struct input *input)
{
	byte_buffer *buffer = &input->buffer;

	if (input->used) {
		buffer->count -= input->used;
		memmove(buffer->at, buffer->at + input->used, buffer->count);
		input->used = 0;
	}
	vector_reserve(buffer, buffer->count + READ_SIZE);
	ssize_t got =
		wait_for_more(input)
			? TEMP_FAILURE_RETRY(read(input->fd, buffer->at + buffer->count, READ_SIZE))
			: 0;

	if (got > 0 && input->copy && !file_write_all(input->copy, buffer->at + buffer->count, got))
		got = -1;
	buffer->count += MAX(got, 0);
	input->bytes_read += MAX(got, 0);
	input->ended = got <= 0;
	input->failure = got < 0 ? errno : 0;
}

struct cursor input_peek(struct input *input, size_t size)
{
	while (!input->ended && input->buffer.count - input->used < size)
		read_more(input);
	return cursor_over(input->buffer.at + input->used, input->buffer.count - input->used);
}

void input_skip(struct input *input, size_t size)
{
	input->used += size;
}

struct error *input_error(const struct input *input)
{
	return input->failure ? error_from_errno(input->failure, "cannot read %s", input->name)
			      : NULL;
}
