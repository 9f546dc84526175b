#include "record/capture/live_binaries.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/text.h"

static bool is_mapped_file(const struct elf_file *file, const struct mapping_record *record)
{
	const struct stat *status = &file->status;

	if (*record->build_id)
		return elf_file_has_identity(file, record->build_id);
	/* Devices are not compared: overlayfs and btrfs give stat() another one. */
	if (status->st_ino != record->inode)
		return false;
	/* The file may have been rewritten, or its inode reused. Unlinking it changes ctime too. */
	uint64_t changed = timespec_ns(status->st_nlink ? status->st_ctim : status->st_mtim);

	return !record->time || changed <= record->time + clock_ns(CLOCK_REALTIME) - now_ns();
}

/* Frees `path`. */
static struct elf_file *try_path(const struct mapping_record *record, char *path)
{
	AUTO(elf_file_destroy_at) struct elf_file *file = elf_file_open(path, ELF_COPIED);

	free(path);
	return file && is_mapped_file(file, record) ? TAKE(file) : NULL;
}

/* Without the right to use map_files, a deleted file can be had only while it is open. */
static struct elf_file *try_descriptors(const struct mapping_record *record)
{
	AUTO_FREE char *folder = must_format("/proc/%u/fd", record->tid);
	AUTO(close_dir) DIR *entries = opendir(folder);
	struct elf_file *file = NULL;
	char target[PATH_MAX];

	for (struct dirent *entry; !file && entries && (entry = readdir(entries));) {
		ssize_t length = readlinkat(dirfd(entries), entry->d_name, target, sizeof(target));

		if (length > 0 &&
		    !strncmp(target, record->path, MIN((size_t)length, strlen(record->path))))
			file = try_path(record, must_format("%s/%s", folder, entry->d_name));
	}
	return file;
}

static struct elf_file *open_file(const struct mapping_record *record, const char *path)
{
	uint32_t tid = record->tid;

	return try_path(record, must_format("/proc/%u/root%s", tid, path))
		?: try_path(record, must_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, tid, record->start, record->start + record->size))
		?: try_path(record, must_format("/proc/%u/exe", tid))
		?: try_path(record, must_strdup(path))
		?: try_descriptors(record);
}

static struct binary *open_binary(void *context, const struct mapping_record *record,
				  enum binary_kind kind, const char *path)
{
	(void)context;
	if (kind == BINARY_VDSO)
		return binary_create(kind, path, "",
				     record->start > UINT32_MAX ? binary_own_vdso() : NULL);
	struct binary *binary =
		binary_create(kind, path, record->build_id, open_file(record, path));

	binary->root = must_format("/proc/%u/root", record->tid);
	return binary;
}

static void read_kernel(void *context, struct kernel_map *map)
{
	(void)context;
	kallsyms_read("", map);
}

const struct binary_source live_binaries = { .open = open_binary, .read_kernel = read_kernel };
