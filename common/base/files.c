#include "common/base/files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "common/base/text.h"

int file_open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	if (S_ISREG(status.st_mode)) {
		/* The path may have been pointed at something else meanwhile. */
		AUTO(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

		if (fd < 0 || (!fstat(fd, &status) && S_ISREG(status.st_mode)))
			return take_fd(&fd);
	}
	errno = EINVAL;
	return -1;
}

bool file_read_rest(int fd, byte_buffer *contents)
{
	for (;;) {
		vector_reserve(contents, contents->count + 4096);
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, contents->at + contents->count,
						      contents->capacity - contents->count));

		if (got <= 0)
			return !got;
		contents->count += got;
	}
}

char *file_read_text(const char *path_format, ...)
{
	va_list arguments;

	va_start(arguments, path_format);
	AUTO_FREE char *path = must_vformat(path_format, arguments);

	va_end(arguments);
	AUTO(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_VECTOR byte_buffer text = { 0 };

	if (fd < 0 || !file_read_rest(fd, &text))
		return NULL;
	while (text.count && isspace((unsigned char)vector_last(&text)))
		text.count--;
	buffer_string(&text);
	return TAKE(text.at);
}

bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = TEMP_FAILURE_RETRY(
			pread(fd, (char *)bytes + done, size - done, offset + done));

		if (got <= 0)
			return false;
		done += got;
	}
	return true;
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));

		if (put < 0 && errno != EAGAIN)
			return false;
		if (put < 0)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		done += MAX(put, 0);
	}
	return true;
}

bool file_is_at(int fd, const char *path)
{
	struct stat opened, named;

	return !fstat(fd, &opened) && !stat(path, &named) && opened.st_dev == named.st_dev &&
	       opened.st_ino == named.st_ino;
}

uint64_t file_birth_time(int fd)
{
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &status))
		return 0;
	struct statx_timestamp born =
		status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime;

	return born.tv_sec * NS_PER_SECOND + born.tv_nsec;
}

bool file_contents_equal(int a, int b)
{
	struct stat one, other;
	char blocks[2][1 << 14];
	bool equal = !fstat(a, &one) && !fstat(b, &other) && one.st_size == other.st_size;

	for (off_t at = 0; equal && at < one.st_size; at += sizeof(blocks[0])) {
		size_t size = MIN(sizeof(blocks[0]), (size_t)(one.st_size - at));

		equal = file_read_at(a, blocks[0], size, at) &&
			file_read_at(b, blocks[1], size, at) && !memcmp(blocks[0], blocks[1], size);
	}
	return equal;
}

char *file_path_beside(const char *path, const char *name)
{
	return must_format("%.*s%s", (int)(text_base_name(path) - path), path, name);
}

char *file_follow_links(const char *path)
{
	char *followed = must_strdup(path), target[PATH_MAX];

	for (int links = 0; links < MAXSYMLINKS; links++) {
		ssize_t length = readlink(followed, target, sizeof(target) - 1);

		if (length < 0)
			break;
		AUTO_FREE char *link = followed;

		target[length] = '\0';
		followed = *target == '/' ? must_strdup(target) : file_path_beside(link, target);
	}
	return followed;
}

int file_from_memory(const void *bytes, size_t size)
{
	AUTO(close_fd) int fd = memfd_create("image", MFD_CLOEXEC);

	return fd >= 0 && file_write_all(fd, bytes, size) ? take_fd(&fd) : -1;
}

uint64_t file_raise_limit(void)
{
	struct rlimit limit = { 0 };

	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < limit.rlim_max) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	return limit.rlim_max;
}
