#include "common/base/file_privacy.h"

#include <sys/stat.h>

#include "common/base/numbers.h"

void file_give_to_sudo_caller(int fd)
{
	const char *uid_text = getenv("SUDO_UID"), *gid_text = getenv("SUDO_GID");
	uint64_t uid, gid;

	if (geteuid() || !uid_text || !parse_u64(uid_text, &uid))
		return;
	if (!gid_text || !parse_u64(gid_text, &gid))
		gid = (gid_t)-1;
	/* Some file systems have no owners, and the file is still good. */
	if (fchown(fd, uid, gid))
		return;
}

void file_make_private(int fd)
{
	fchmod(fd, 0600);
	file_give_to_sudo_caller(fd);
}

struct error *file_refuse_foreign_link(const char *path)
{
	struct stat status;
	uint64_t caller = 0;

	parse_u64(getenv("SUDO_UID") ?: "0", &caller);
	if (lstat(path, &status) || !S_ISLNK(status.st_mode) || !status.st_uid ||
	    status.st_uid == geteuid() || status.st_uid == caller)
		return NULL;
	return error_new(
		"%s is a symbolic link that another user made\nremove it, or name another file",
		path);
}
