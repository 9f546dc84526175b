#include "record/capture/new_mounts.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "common/base/files.h"
#include "common/base/numbers.h"

static void list_own_mounts(u32_vector *ids)
{
	AUTO_FREE char *text = file_read_text("/proc/self/mountinfo");

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		number_set_add(ids, strtoul(line, NULL, 10));
}

void new_mounts_init(struct new_mounts *mounts)
{
	*mounts = (struct new_mounts){ 0 };
	list_own_mounts(&mounts->at_start);
}

void new_mounts_free(struct new_mounts *mounts)
{
	vector_free(&mounts->at_start);
}

/* A container's root goes with its namespace, whoever has files open there. */
static bool is_root_of_container(uint32_t mount, uint32_t tid)
{
	AUTO_FREE char *path = must_format("/proc/%u/root", tid);
	AUTO_VECTOR u32_vector own = { 0 };
	struct statx root;

	if (statx(AT_FDCWD, path, 0, STATX_MNT_ID, &root) || root.stx_mnt_id != mount)
		return false;
	list_own_mounts(&own);
	return !number_set_has(&own, mount);
}

uint64_t new_mounts_let_go(const struct new_mounts *mounts, uint32_t tid, int *fd, uint64_t room)
{
	struct statx file;

	if (statx(*fd, "", AT_EMPTY_PATH, STATX_MNT_ID | STATX_SIZE, &file) ||
	    !(file.stx_mask & STATX_MNT_ID) || file.stx_size > room ||
	    number_set_has(&mounts->at_start, file.stx_mnt_id) ||
	    is_root_of_container(file.stx_mnt_id, tid))
		return 0;
	AUTO(close_fd) int copy = memfd_create("binary", MFD_CLOEXEC);

	if (copy < 0 || sendfile(copy, *fd, &(off_t){ 0 }, file.stx_size) != (ssize_t)file.stx_size)
		return 0;
	close_fd(fd);
	*fd = take_fd(&copy);
	return file.stx_size;
}
