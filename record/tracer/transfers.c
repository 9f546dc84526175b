#include "record/tracer/transfers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "common/base/files.h"
#include "common/base/proc_text.h"
#include "record/tracer/probes.h"

enum {
	LONGEST_TRANSFER = 0x7ffff000, /* the kernel's own limit for one call */
	LAST_ENDLESS_MINOR =
		9, /* /dev/urandom; /dev/zero and its kin come before, /dev/kmsg after */
	NONE = -1,
};

/* Where a call that has moved some bytes waits to move the rest. Files never see a signal. */
enum habit {
	ALWAYS,
	WRITES,
	READS,
	RECEIVES,
	SENDS_FILE,
	SENDS_DATAGRAMS,
	RECEIVES_MESSAGES,
};

enum buffers {
	ONE_BUFFER,
	IO_VECTOR,
	MESSAGE,
	MESSAGE_ARRAY, /* it counts messages, and not bytes */
};

/* The numbers are those of arguments. */
static const struct kind {
	long call;
	enum habit habit;
	enum buffers buffers;
	int8_t buffer, count, flags;
	long call_for_rest; /* with the descriptor first, then one buffer, its size and the flags */
} kinds[] = {
	{ SYS_write, WRITES, ONE_BUFFER, 1, 2, NONE, NONE },
	{ SYS_writev, WRITES, IO_VECTOR, 1, 2, NONE, SYS_write },
	{ SYS_pwritev2, WRITES, IO_VECTOR, 1, 2, 5, SYS_write },
	{ SYS_sendmmsg, SENDS_DATAGRAMS, MESSAGE_ARRAY, 1, 2, 3, NONE },
	{ SYS_recvmmsg, RECEIVES_MESSAGES, MESSAGE_ARRAY, 1, 2, 3, NONE },
	{ SYS_sendto, WRITES, ONE_BUFFER, 1, 2, 3, SYS_sendto },
	{ SYS_sendmsg, WRITES, MESSAGE, 1, NONE, 2, SYS_sendto },
	{ SYS_read, READS, ONE_BUFFER, 1, 2, NONE, NONE },
	{ SYS_pread64, READS, ONE_BUFFER, 1, 2, NONE, NONE },
	{ SYS_readv, READS, IO_VECTOR, 1, 2, NONE, SYS_read },
	{ SYS_recvfrom, RECEIVES, ONE_BUFFER, 1, 2, 3, SYS_recvfrom },
	{ SYS_recvmsg, RECEIVES, MESSAGE, 1, NONE, 2, SYS_recvfrom },
	{ SYS_getrandom, ALWAYS, ONE_BUFFER, 0, 1, NONE, NONE },
	{ SYS_sendfile, SENDS_FILE, ONE_BUFFER, NONE, 3, NONE, NONE },
	{ SYS_copy_file_range, ALWAYS, ONE_BUFFER, NONE, 4, NONE, NONE },
};

struct transfer {
	const struct kind *kind; /* NULL if the call is only to be made again */
	struct tracee first;	 /* as the program's own call left it */
	size_t done;
	bool is_in_call;
	size_t buffer_count;
	struct iovec buffers[IOV_MAX];
};

static uint64_t argument(const struct system_call *call, int8_t index)
{
	return index == NONE ? 0 : call->arguments[index];
}

static bool blocks(uint32_t tid, int fd)
{
	AUTO_FREE char *info = file_read_text("/proc/%u/fdinfo/%d", tid, fd);
	const char *flags = proc_status_field(info, "flags");

	return flags && !(strtoul(flags, NULL, 8) & O_NONBLOCK);
}

/* A datagram ends where it ends, even with MSG_WAITALL. */
static bool is_stream(const char *path)
{
	char protocol[32] = "";

	getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
	return strstr(protocol, "TCP") || !strcmp(protocol, "UNIX-STREAM");
}

static bool is_terminal(unsigned major)
{
	return major == TTY_MAJOR || major == TTYAUX_MAJOR ||
	       major - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT;
}

static bool would_go_on(const struct kind *kind, const struct system_call *call, uint32_t tid)
{
	uint32_t flags = argument(call, kind->flags);
	int fd = call->arguments[0];
	AUTO_FREE char *path = must_format("/proc/%u/fd/%d", tid, fd);
	struct stat file;

	if (kind->habit == ALWAYS)
		return true;
	/* A seccomp filter of the program's own may allow its call, and not the other. */
	if (kind->call_for_rest != NONE && kind->call_for_rest != kind->call &&
	    probe_status_number(tid, "Seccomp_filters", 10) >
		    probe_status_number(getpid(), "Seccomp_filters", 10))
		return false;
	if (flags & ~(MSG_NOSIGNAL | MSG_MORE | MSG_WAITALL) || stat(path, &file))
		return false;
	unsigned device = S_ISCHR(file.st_mode) ? major(file.st_rdev) : 0;

	switch (kind->habit) {
	case READS:
		return device == MEM_MAJOR && minor(file.st_rdev) <= LAST_ENDLESS_MINOR;
	case SENDS_DATAGRAMS:
		return !is_stream(path) && blocks(tid, fd);
	case RECEIVES_MESSAGES: /* unless it has a timeout */
		return !call->arguments[4] && blocks(tid, fd);
	case RECEIVES:
		return flags & MSG_WAITALL && is_stream(path) && blocks(tid, fd);
	case SENDS_FILE:
		return !S_ISFIFO(file.st_mode) && blocks(tid, fd);
	default:
		return (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode) || is_terminal(device)) &&
		       blocks(tid, fd);
	}
}

/* Leaves none if they can't be read, or if control messages might come with the rest. */
static void read_buffers(struct transfer *transfer, const struct system_call *call)
{
	const struct kind *kind = transfer->kind;
	uint64_t start = argument(call, kind->buffer), count = argument(call, kind->count);
	struct msghdr message = { 0 };

	if (kind->buffers == ONE_BUFFER || kind->buffers == MESSAGE_ARRAY) {
		transfer->buffers[transfer->buffer_count++] =
			(struct iovec){ (void *)start, count };
		return;
	}
	if (kind->buffers == MESSAGE) {
		tracee_read_memory(&transfer->first, start, &message, sizeof(message));
		start = (uintptr_t)message.msg_iov;
		count = kind->habit == RECEIVES && message.msg_control ? 0 : message.msg_iovlen;
	}
	transfer->buffer_count = tracee_read_memory(&transfer->first, start, transfer->buffers,
						    MIN(count, IOV_MAX) * sizeof(struct iovec)) /
				 sizeof(struct iovec);
}

/* The rest of the first buffer that is not done. False if there is none. */
static bool find_next_call(const struct transfer *transfer, struct system_call *ret)
{
	const struct kind *kind = transfer->kind;
	const struct iovec *buffer = transfer->buffers, *end = buffer + transfer->buffer_count;
	struct system_call first = transfer->first.call;
	size_t skipped = transfer->done;

	for (; buffer < end && skipped >= buffer->iov_len; buffer++)
		skipped -= buffer->iov_len;
	if (buffer == end || transfer->done >= LONGEST_TRANSFER)
		return false;
	uint64_t start = (uintptr_t)buffer->iov_base +
			 skipped * (kind->buffers == MESSAGE_ARRAY ? sizeof(struct mmsghdr) : 1);
	uint64_t size = MIN(buffer->iov_len - skipped, LONGEST_TRANSFER - transfer->done);

	if (kind->call_for_rest != NONE) {
		*ret = (struct system_call){ kind->call_for_rest,
					     { first.arguments[0], start, size,
					       argument(&first, kind->flags) } };
		return true;
	}
	*ret = first;
	ret->arguments[kind->count] = size;
	if (kind->buffer != NONE)
		ret->arguments[kind->buffer] = start;
	return true;
}

static void set_up(const struct transfer *transfer, struct system_call call)
{
	const struct tracee *first = &transfer->first;

	tracee_set_next_call(*first, tracee_ip(first) - first->places->call_length, call);
}

static const struct kind *kind_of(int64_t call)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].call == call)
			return &kinds[i];
	return NULL;
}

struct transfer *transfer_begin(const struct tracee *tracee)
{
	const struct kind *kind = tracee->result > 0 ? kind_of(tracee->call.number) : NULL;

	if (!kind && tracee->result != -EINTR)
		return NULL;
	AUTO_FREE struct transfer *transfer = NEW(struct transfer);
	const struct system_call *call = &transfer->first.call;

	transfer->kind = kind;
	transfer->first = *tracee;
	transfer->done = tracee->result;
	if (!tracee_recall_call(&transfer->first))
		return NULL;
	struct system_call next = *call;

	if (kind) {
		read_buffers(transfer, call);
		if (!find_next_call(transfer, &next) || !would_go_on(kind, call, tracee->tid))
			return NULL;
	}
	set_up(transfer, next);
	return TAKE(transfer);
}

bool transfer_continue(struct transfer *transfer)
{
	struct system_call next;
	struct tracee tracee;

	/* From its entry on, a signal interrupts it in the usual way. */
	if (!transfer->kind)
		return false;
	transfer->is_in_call = !transfer->is_in_call;
	if (transfer->is_in_call || !tracee_read(transfer->first.tid, &tracee))
		return true;
	int64_t result = tracee.result;
	/* If a signal did that, its own stop comes next, and settles whether to go on. */
	bool was_interrupted = result == -EINTR || tracee_restarts(&tracee);

	transfer->done += MAX(result, 0);
	if ((result <= 0 && !was_interrupted) || !find_next_call(transfer, &next)) {
		transfer_end(transfer);
		return false;
	}
	set_up(transfer, next);
	return true;
}

void transfer_end(const struct transfer *transfer)
{
	tracee_set_result(transfer->first, transfer->done);
}
