#include "record/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "common/base/files.h"
#include "common/base/options.h"
#include "common/base/text.h"

enum {
	LONGEST_LINE = 256
};

/* For reading and writing, so that neither waits for the other end, nor fails when that closes. */
static struct error *open_fifo(const char *path, int *ret)
{
	struct stat status;

	if (stat(path, &status) || !S_ISFIFO(status.st_mode))
		return error_new("there is no FIFO at '%s'\nmake one with mkfifo", path);
	*ret = open(path, O_RDWR | O_CLOEXEC);
	return *ret < 0 ? error_from_errno(errno, "cannot open %s", path) : NULL;
}

/* The original stays, for the command to inherit. */
static struct error *open_descriptor(const char *text, int wrong_mode, int *ret)
{
	struct stat status;
	uint64_t number;

	TRY(option_number(text, 0, INT32_MAX, &number));
	int fd = number;

	if (fstat(fd, &status) || (fcntl(fd, F_GETFL) & O_ACCMODE) == wrong_mode)
		return error_new("descriptor %d is not open for %s", fd,
				 wrong_mode == O_WRONLY ? "reading" : "writing");
	if (wrong_mode == O_WRONLY && S_ISREG(status.st_mode))
		return error_new("descriptor %d is a file, and orders need a pipe or a socket", fd);
	*ret = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return *ret < 0 ? error_from_errno(errno, "cannot use descriptor %d", fd) : NULL;
}

struct error *control_open(struct control *control, const char *how)
{
	static const char *const kinds[] = { "fd", "fifo", NULL };
	AUTO_FREE char *copy = must_strdup(how);
	char *acks = copy;
	const char *kind = strsep(&acks, ":");
	int is_fifo = 0;

	if (error_discard(option_choice(kind, kinds, &is_fifo)) || !acks)
		return error_new("'%s' is not fifo:ORDERS[,ACKS] or fd:ORDERS[,ACKS]", how);
	const char *orders = text_trim(strsep(&acks, ","));

	*control = (struct control){ .is_open = true, .orders = -1, .acks = -1 };
	TRY(is_fifo ? open_fifo(orders, &control->orders)
		    : open_descriptor(orders, O_WRONLY, &control->orders));
	if (!acks || !*(acks = text_trim(acks)))
		return NULL;
	if (is_fifo && !strcmp(acks, orders))
		return error_new("the orders and the acknowledgements need a FIFO each");
	return is_fifo ? open_fifo(acks, &control->acks)
		       : open_descriptor(acks, O_RDONLY, &control->acks);
}

bool control_read(struct control *control)
{
	char bytes[LONGEST_LINE];
	ssize_t size = read(control->orders, bytes, sizeof(bytes));

	if (size < 0)
		return errno == EAGAIN || errno == EINTR;
	/* Some programs end an order with a zero byte, as perf allows, and some with nothing. */
	for (ssize_t i = 0; i < size; i++)
		vector_push(&control->unread, bytes[i] ?: '\n');
	if (size < LONGEST_LINE || control->unread.count >= (size_t)2 * LONGEST_LINE)
		vector_push(&control->unread, '\n');
	return size;
}

char *control_next_line(struct control *control)
{
	byte_buffer *unread = &control->unread;

	for (char *end; (end = strchr(buffer_string(unread), '\n'));) {
		AUTO_FREE char *line = must_strndup(unread->at, end - unread->at);

		unread->count -= end + 1 - unread->at;
		memmove(unread->at, end + 1, unread->count);
		if (*text_trim(line))
			return TAKE(line);
	}
	return NULL;
}

struct error *control_parse(const char *line, const char *only_event, enum control_order *ret)
{
	static const char *const names[] = { [CONTROL_ENABLE] = "enable",
					     [CONTROL_DISABLE] = "disable",
					     [CONTROL_STOP] = "stop",
					     [CONTROL_PING] = "ping",
					     NULL };
	int choice = CONTROL_PING;
	AUTO_FREE char *copy = must_strdup(line);
	char *event = text_trim(copy);
	const char *verb = strsep(&event, " \t");
	struct error *error =
		event && (!only_event || strcasecmp(text_trim(event), only_event) != 0)
			? error_new("'%s' names an event, but orders apply to all", line)
			: option_choice(verb, names, &choice);

	*ret = choice;
	return error;
}

/* With its zero byte, as programs that were written for perf read five. Nobody need be reading. */
void control_acknowledge(const struct control *control)
{
	static const char ack[] = "ack\n";

	if (poll(&(struct pollfd){ control->acks, POLLOUT, 0 }, 1, 0) > 0)
		file_write_all(control->acks, ack, sizeof(ack));
}

void control_close(struct control *control)
{
	if (!control->is_open)
		return;
	close_fd(&control->orders);
	close_fd(&control->acks);
	vector_free(&control->unread);
	control->is_open = false;
}
