#include "report/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "common/base/files.h"
#include "format/prec/layout.h"

/* The first chunk still tells, if the file's header is damaged. */
static bool is_recording(int fd)
{
	char start[sizeof(struct file_header) + MAGIC_SIZE] = { 0 };

	return pread(fd, start, sizeof(start), 0) > 0 &&
	       (!memcmp(start, FILE_MAGIC, MAGIC_SIZE) || !memcmp(start, "PERFILE2", MAGIC_SIZE) ||
		!memcmp(start + sizeof(struct file_header), CHUNK_MARKER, MAGIC_SIZE));
}

static bool is_an_input(int fd, const struct report_options *options)
{
	struct stat own, other;

	vector_each(path, &options->inputs)
		if (!fstat(fd, &own) && !stat(*path, &other) && own.st_dev == other.st_dev &&
		    own.st_ino == other.st_ino)
			return true;
	return false;
}

struct error *report_file_check(const struct report_options *options)
{
	AUTO(close_fd) int fd = options->output ? file_open_regular(options->output) : -1;

	if (fd < 0 || (!is_recording(fd) && !is_an_input(fd, options)))
		return NULL;
	return error_new("%s is a recording, and -o would overwrite it\nto read it, use -i",
			 options->output);
}

static bool drop_old_text(struct report_file *file)
{
	if (file->holds_old_text && ftruncate(file->fd, 0))
		return false;
	file->holds_old_text = false;
	return true;
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
	struct report_file *file = cookie;

	return drop_old_text(file) && file_write_all(file->fd, bytes, size) ? (ssize_t)size : 0;
}

static int close_descriptor(void *cookie)
{
	return close(((struct report_file *)cookie)->fd);
}

struct error *report_file_open(struct report_file *file, const char *path)
{
	struct stat status;

	*file = (struct report_file){ stdout, .path = path };
	if (!path)
		return NULL;
	file->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
	if (file->fd < 0)
		return error_from_errno(errno, "cannot create %s", path);
	file->holds_old_text = !fstat(file->fd, &status) && S_ISREG(status.st_mode);
	file->out = must_have(fopencookie(
		file, "w",
		(cookie_io_functions_t){ .write = write_bytes, .close = close_descriptor }));
	return NULL;
}

struct error *report_file_close(struct report_file *file, bool is_whole)
{
	bool failed = ferror(file->out) || (is_whole && !drop_old_text(file));

	if ((file->path ? fclose(file->out) : fflush(file->out)) || failed)
		return error_from_errno(errno, "cannot write to %s",
					file->path ?: "standard output");
	return NULL;
}
