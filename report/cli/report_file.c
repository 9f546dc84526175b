#include "report/cli/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "common/base/file_privacy.h"
#include "common/base/files.h"
#include "common/base/text.h"

static struct error *cannot_write(const struct report_file *file)
{
	return error_from_errno(errno, "cannot write to %s", file->name ?: "standard output");
}

/* Beside its destination if it can be, so that it needs no copying. */
static FILE *open_draft(const char *path)
{
	AUTO_FREE char *folder = file_path_beside(path, ".");
	bool exists = !access(path, F_OK);

	if (faccessat(AT_FDCWD, exists ? path : folder, W_OK, AT_EACCESS))
		return NULL;
	int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);

	return fd >= 0 ? fdopen(fd, "w") : tmpfile();
}

struct error *report_file_open(struct report_file *file, const char *name)
{
	struct stat status;

	*file = (struct report_file){ stdout, name, NULL };
	if (!name)
		return NULL;
	TRY(file_refuse_foreign_link(name));
	if (!stat(name, &status) && !S_ISREG(status.st_mode)) {
		file->out = fopen(name, "we");
	} else {
		/* /dev/stdout and /dev/fd/N stand for a file that someone holds open. */
		bool is_descriptor = text_starts_with(name, "/dev/std") ||
				     text_starts_with(name, "/dev/fd/") ||
				     text_starts_with(name, "/proc/");

		file->path = is_descriptor ? must_strdup(name) : file_follow_links(name);
		file->out = open_draft(file->path);
	}
	if (file->out)
		return NULL;
	struct error *error = error_from_errno(errno, "cannot create %s", name);

	free(TAKE(file->path));
	return error;
}

/* False if a new file can't stand in for the old one, as for a bind mount or one of several links.
 */
static bool replace_by_draft(int draft, const char *path, bool is_private)
{
	AUTO_FREE char *unnamed = must_format("/proc/self/fd/%d", draft);
	AUTO_FREE char *name = must_format(".prep-%d", getpid());
	AUTO_FREE char *temporary = file_path_beside(path, name);
	struct stat old;

	if (!lstat(path, &old) &&
	    (!S_ISREG(old.st_mode) || old.st_nlink > 1 || fchown(draft, old.st_uid, old.st_gid) ||
	     fchmod(draft, old.st_mode & ACCESSPERMS)))
		return false;
	if (is_private)
		file_make_private(draft);
	if (linkat(AT_FDCWD, unnamed, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW))
		return false;
	if (!rename(temporary, path))
		return true;
	unlink(temporary);
	return false;
}

/* Reserves the room first, so that a full disk leaves the old contents. `draft` becomes the file.
 */
static bool overwrite_with_draft(int draft, const char *path, bool is_private)
{
	AUTO(close_fd)
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, is_private ? 0600 : 0666);
	off_t size = lseek(draft, 0, SEEK_END);

	if (fd < 0 || (size && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size) && errno != EOPNOTSUPP))
		return false;
	if (is_private)
		file_make_private(fd);
	for (off_t done = 0; done < size;)
		if (sendfile(fd, draft, &done, size - done) <= 0)
			return false;
	return !ftruncate(fd, size) && dup3(fd, draft, O_CLOEXEC) >= 0;
}

struct error *report_file_publish(struct report_file *file, bool is_private)
{
	AUTO_FREE char *path = TAKE(file->path);
	int draft = fileno(file->out);

	/* NFS tells of a full disk only at a close. */
	if (fflush(file->out) || ferror(file->out) || (path && close(dup(draft))))
		return cannot_write(file);
	if (!path || replace_by_draft(draft, path, is_private) ||
	    overwrite_with_draft(draft, path, is_private))
		return NULL;
	return cannot_write(file);
}

struct error *report_file_close(struct report_file *file)
{
	bool failed = ferror(file->out);

	free(TAKE(file->path));
	return (file->name ? fclose(file->out) : fflush(file->out)) || failed ? cannot_write(file)
									      : NULL;
}
