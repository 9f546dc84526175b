#include "format/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "common/base/numbers.h"
#include "common/base/text.h"

bool output_is_stdout(const char *path)
{
	struct stat named, standard;

	if (!strcmp(path, "-"))
		return true;
	return !stat(path, &named) && !fstat(STDOUT_FILENO, &standard) && !S_ISCHR(named.st_mode) &&
	       named.st_dev == standard.st_dev && named.st_ino == standard.st_ino;
}

/* Or the user who typed sudo could not read their own recording. */
static void give_to_sudo_caller(int fd)
{
	const char *uid_text = getenv("SUDO_UID"), *gid_text = getenv("SUDO_GID");
	uint64_t uid, gid;

	if (geteuid() || !uid_text || !parse_u64(uid_text, &uid))
		return;
	if (!gid_text || !parse_u64(gid_text, &gid))
		gid = (gid_t)-1;
	/* Some file systems have no owners, and the recording is still good. */
	if (fchown(fd, uid, gid))
		return;
}

static struct error *create_temporary(struct output *output, const char *path)
{
	output->path = realpath(path, NULL) ?: must_strdup(path);
	AUTO_FREE char *temporary =
		must_format("%.*sprec-XXXXXX.data",
			    (int)(text_base_name(output->path) - output->path), output->path);

	output->fd = mkostemps(temporary, strlen(".data"), O_CLOEXEC);
	if (output->fd < 0)
		return error_hint(error_from_errno(errno, "cannot create %s", path),
				  "choose another place with -o FILE");
	output->temporary = TAKE(temporary);
	fchmod(output->fd, 0600);
	give_to_sudo_caller(output->fd);
	return NULL;
}

/* Whoever can plant a link in the folder could otherwise have root replace any file. */
static bool is_foreign_link(const char *path)
{
	struct stat status;
	uint64_t caller = 0;

	parse_u64(getenv("SUDO_UID") ?: "0", &caller);
	return !lstat(path, &status) && S_ISLNK(status.st_mode) && status.st_uid &&
	       status.st_uid != geteuid() && status.st_uid != caller;
}

struct error *output_open(struct output *output, const char *path)
{
	struct stat status;

	*output = (struct output){ .fd = -1, .name = path };
	if (output_is_stdout(path)) {
		output->name = "standard output";
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (is_foreign_link(path)) {
		return error_new(
			"%s is a symbolic link that another user made\nremove it, or name another file with -o",
			path);
	} else if (stat(path, &status) ? errno == ENOENT : S_ISREG(status.st_mode)) {
		return create_temporary(output, path);
	} else {
		output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	}
	if (output->fd < 0)
		return error_from_errno(errno, "cannot write to %s", output->name);
	if (isatty(output->fd))
		return error_new("%s is a terminal, and a recording is not text\n"
				 "pipe it to 'prep -i -', or name a file with -o",
				 output->name);
	return NULL;
}

struct error *output_commit(struct output *output)
{
	if (!output->temporary)
		return NULL;
	AUTO_FREE char *old = must_format("%s.old", output->path);
	AUTO_FREE char *temporary = TAKE(output->temporary);
	struct stat status;
	bool keep = !stat(output->path, &status) && status.st_size;

	if (!(keep && rename(output->path, old)) && !rename(temporary, output->path))
		return NULL;
	struct error *error = error_from_errno(errno, "cannot replace %s", output->name);

	free(output->path);
	output->name = output->path = TAKE(temporary);
	return error_hint(error, "recording to %s instead", output->name);
}

struct error *output_close(struct output *output)
{
	return close(take_fd(&output->fd))
		       ? error_from_errno(errno, "cannot write to %s", output->name)
		       : NULL;
}

void output_free(struct output *output)
{
	if (!output->name)
		return;
	if (output->temporary)
		unlink(output->temporary);
	close_fd(&output->fd);
	free(output->temporary);
	free(output->path);
}
