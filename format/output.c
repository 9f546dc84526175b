#include "format/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/base/file_privacy.h"
#include "common/base/files.h"
#include "common/base/folder.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

bool output_is_stdout(const char *path)
{
	struct stat named;

	if (!strcmp(path, "-"))
		return true;
	return !stat(path, &named) && !S_ISCHR(named.st_mode) && file_is_at(STDOUT_FILENO, path);
}

static bool read_times(const char *path, struct statx *ret)
{
	return !statx(AT_FDCWD, path, 0, STATX_MTIME | STATX_BTIME, ret);
}

static int64_t nanoseconds(struct statx_timestamp time)
{
	return time.tv_sec * (int64_t)NS_PER_SECOND + time.tv_nsec;
}

/*
 * A writer makes its file a little after it finds the name taken. Where the file system has no
 * birth times they are 0, and all files overlap.
 */
static bool overlaps(const struct statx *spare, const struct statx *first)
{
	return nanoseconds(spare->stx_mtime) >= nanoseconds(first->stx_btime) &&
	       spare->stx_btime.tv_sec <= first->stx_mtime.tv_sec + 1;
}

bool output_had_company(const char *path)
{
	AUTO(string_vector_free) string_vector names = { 0 };
	AUTO_FREE char *folder = file_path_beside(path, ".");
	AUTO_FREE char *prefix = must_format("%s.", text_base_name(path));
	struct statx own, other;

	if (!read_times(path, &own) || !folder_list(&names, "%s", folder))
		return false;
	vector_each(name, &names) {
		uint64_t number;

		/* A greater number is the time of a switch, and no pid. */
		if (!text_starts_with(*name, prefix) ||
		    !parse_u64(*name + strlen(prefix), &number) || number > UINT32_MAX)
			continue;
		AUTO_FREE char *sibling = file_path_beside(path, *name);

		if (read_times(sibling, &other) && overlaps(&other, &own))
			return true;
	}
	return false;
}

/* NFS grants an exclusive lock only to a writer. Another user's file may give no access at all. */
static int open_to_lock(const char *path)
{
	static const int ways[] = { O_RDWR, O_RDONLY, O_PATH };
	int fd = -1;

	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(ways); i++)
		fd = open(path, ways[i] | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return fd;
}

/* A file system without locks is no reason not to record. */
static bool try_lock(int fd, int kind)
{
	return !flock(fd, kind | LOCK_NB) || errno != EWOULDBLOCK;
}

void output_claim(struct output *output, const char *path)
{
	struct stat status;

	*output = (struct output){ .fd = -1, .name = path, .occupant = -1 };
	if (output_is_stdout(path) ||
	    (stat(path, &status) ? errno != ENOENT : !S_ISREG(status.st_mode)))
		return;
	output->path = file_follow_links(path);
	output->occupant = open_to_lock(output->path);
	output->may_displace_occupant = try_lock(output->occupant, LOCK_EX);
}

static struct error *create_temporary(struct output *output)
{
	AUTO_FREE char *temporary = file_path_beside(output->path, "prec-XXXXXX.data");

	output->fd = mkostemps(temporary, strlen(".data"), O_CLOEXEC);
	if (output->fd < 0)
		return error_hint(error_from_errno(errno, "cannot create %s", output->name),
				  "choose another place with -o FILE");
	output->temporary = TAKE(temporary);
	file_make_private(output->fd);
	try_lock(output->fd, LOCK_SH);
	return NULL;
}

struct error *output_open(struct output *output)
{
	struct stat status;
	bool is_stdout = output_is_stdout(output->name);

	TRY(is_stdout ? NULL : file_refuse_foreign_link(output->name));
	if (output->path)
		return create_temporary(output);
	output->name = is_stdout ? "standard output" : output->name;
	output->fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(output->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (output->fd < 0 || fstat(output->fd, &status))
		return error_from_errno(errno, "cannot write to %s", output->name);
	if (isatty(output->fd))
		return error_new("%s is a terminal, and a recording is not text\n"
				 "pipe it to 'prep -i -', or name a file with -o",
				 output->name);
	if (!is_stdout && S_ISFIFO(status.st_mode) && !try_lock(output->fd, LOCK_EX))
		return error_new("another recording is being written to %s\ngive each its own -o",
				 output->name);
	return NULL;
}

/* Fails with EEXIST if there is a file at `to`. */
static bool rename_to_free_name(const char *from, const char *to)
{
	if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
		return true;
	if (errno != EINVAL && errno != ENOSYS)
		return false;
	/* NFS and many FUSE file systems lack that flag, so reserve the name first. */
	AUTO(close_fd) int reserved = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (reserved >= 0)
		try_lock(reserved, LOCK_SH);
	return reserved >= 0 && !rename(from, to);
}

/* To "`stem`.`number`", or the next that is free. Returns the name, or NULL. */
static char *rename_to_number(const char *from, const char *stem, uint64_t number)
{
	for (;; number++) {
		AUTO_FREE char *spare = must_format("%s.%" PRIu64, stem, number);

		if (rename_to_free_name(from, spare))
			return TAKE(spare);
		if (errno != EEXIST)
			return NULL;
	}
}

static char *rename_to_spare_name(const char *from, const char *stem)
{
	return rename_to_number(from, stem, getpid());
}

static char *displace_occupant(const struct output *output)
{
	AUTO_FREE char *old = must_format("%s.old", output->path);

	if (output_had_company(output->path))
		return rename_to_spare_name(output->path, output->path);
	if (output->spares_old && !access(old, F_OK))
		return rename_to_spare_name(output->path, old);
	return rename(output->path, old) ? NULL : TAKE(old);
}

/* Fails with EEXIST if another writer has the name. */
static bool take_name(struct output *output)
{
	struct stat status;

	if (output->may_displace_occupant && file_is_at(output->occupant, output->path)) {
		if (!fstat(output->occupant, &status) && !status.st_size)
			return !rename(output->temporary, output->path);
		output->displaced = displace_occupant(output);
		if (!output->displaced)
			return false;
	}
	return rename_to_free_name(output->temporary, output->path);
}

/* The lock keeps the name taken until the last writer that overlaps has ended. */
static char *take_spare_name(struct output *output)
{
	close_fd(&output->occupant);
	output->occupant = open_to_lock(output->path);
	try_lock(output->occupant, LOCK_SH);
	return rename_to_spare_name(output->temporary, output->path);
}

struct error *output_commit(struct output *output)
{
	if (!output->temporary || take_name(output)) {
		free(TAKE(output->temporary));
		return NULL;
	}
	bool is_taken = errno == EEXIST;
	struct error *error = is_taken ? error_new("another recording is going to %s", output->name)
				       : error_from_errno(errno, "cannot replace %s", output->name);
	char *spare = is_taken ? take_spare_name(output) : NULL;
	AUTO_FREE char *temporary = TAKE(output->temporary);

	free(output->path);
	output->name = output->path = spare ?: TAKE(temporary);
	return error_hint(error, "recording to %s instead", output->name);
}

bool output_repeats_occupant(const struct output *output)
{
	return output->temporary && file_is_at(output->occupant, output->path) &&
	       file_contents_equal(output->fd, output->occupant);
}

struct error *output_close(struct output *output)
{
	/* Closing a duplicate flushes as well, and leaves the lock. */
	int fd = output->path ? dup(output->fd) : take_fd(&output->fd);

	return fd >= 0 && close(fd) ? error_from_errno(errno, "cannot write to %s", output->name)
				    : NULL;
}

struct error *output_put_away(struct output *output, uint64_t number, char **ret)
{
	TRY(output_close(output));
	*ret = rename_to_number(output->path, output->path, number);
	return *ret ? NULL : error_from_errno(errno, "cannot rename %s", output->name);
}

void output_free(struct output *output)
{
	if (!output->name)
		return;
	if (output->temporary)
		unlink(output->temporary);
	close_fd(&output->fd);
	close_fd(&output->occupant);
	free(output->temporary);
	free(output->displaced);
	free(output->path);
}
