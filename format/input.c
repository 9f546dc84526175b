#include "format/input.h"

#include <errno.h>
#include <fcntl.h>

enum {
	READ_SIZE = 128 << 10
};

struct error *input_open(struct input *input, const char *path)
{
	bool standard = !strcmp(path, "-");

	*input = (struct input){
		.fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(path, O_RDONLY | O_CLOEXEC),
		.name = standard ? "standard input" : path,
	};
	return input->fd < 0 ? error_from_errno(errno, "cannot open %s", input->name) : NULL;
}

void input_close(struct input *input)
{
	close_fd(&input->fd);
	input->fd = -1;
	vector_free(&input->buffer);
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
	ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, buffer->at + buffer->count, READ_SIZE));

	if (got > 0)
		buffer->count += got;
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
