#include "record/capture/live_binaries.h"

#include <fcntl.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/proc_text.h"
#include "record/capture/host_path.h"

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

static struct elf_file *open_file(struct held_files *held, const struct mapping_record *record,
				  const char *path)
{
	AUTO(elf_file_destroy_at)
	struct elf_file *early = elf_file_from_fd(held_files_open(held, record), path, ELF_COPIED);
	AUTO(string_vector_free) string_vector ways = { 0 };
	struct elf_file *file = NULL;

	if (early && is_mapped_file(early, record))
		return TAKE(early);
	mapped_file_paths(record, path, &ways);
	vector_each(way, &ways)
		file = file ?: try_path(record, TAKE(*way));
	return file ?: try_descriptors(record);
}

static int open_memory(uint32_t pid)
{
	AUTO_FREE char *path = must_format("/proc/%u/mem", pid);

	return open(path, O_RDONLY | O_CLOEXEC);
}

/* 32-bit processes have another than ours. */
static struct elf_file *open_vdso(const struct mapping_record *record)
{
	if (record->start > UINT32_MAX)
		return binary_own_vdso();
	AUTO(close_fd) int memory = open_memory(record->tid);
	AUTO_FREE void *image = must_calloc(record->size, 1);

	if (!file_read_at(memory, image, record->size, record->start))
		return NULL;
	return elf_file_from_fd(file_from_memory(image, record->size), "[vdso]", ELF_COPIED);
}

static struct binary *open_binary(void *context, const struct mapping_record *record,
				  enum binary_kind kind, const char *path)
{
	if (kind == BINARY_VDSO)
		return binary_create(kind, path, "", open_vdso(record));
	struct binary *binary =
		binary_create(kind, path, record->build_id, open_file(context, record, path));

	binary->root = must_format("/proc/%u/root", record->tid);
	if (binary->file)
		binary->host_path = host_path_find(binary->file, record->tid, path);
	return binary;
}

/* The last number on a line of /proc/PID/status. */
static uint32_t status_number(const char *status, const char *name, uint32_t otherwise)
{
	const char *field = proc_status_field(status, name);
	const char *last = field ? memrchr(field, '\t', strcspn(field, "\n")) : NULL;

	return last ? strtoul(last, NULL, 10) : otherwise;
}

/* On the real-time clock; 0 if it is gone. */
static uint64_t start_time(uint32_t pid)
{
	AUTO_FREE char *stat = file_read_text("/proc/%u/stat", pid);
	const char *field = proc_stat_field(stat, 22);

	if (!field)
		return 0;
	return strtoull(field, NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) +
	       clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
}

static struct jit_source find_jit_map(void *context, uint32_t pid, uint64_t mapped_at)
{
	AUTO_FREE char *status = file_read_text("/proc/%u/status", pid);
	AUTO_FREE char *folder = must_format("/proc/%u/root/tmp", pid);
	struct jit_source source = {
		.folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC),
		.pid = status_number(status, "NSpid", pid),
		.owner = status_number(status, "Uid", geteuid()),
		.not_before = start_time(pid) ?: mapped_at + clock_ns(CLOCK_REALTIME) - now_ns(),
	};

	(void)context;
	if (source.folder < 0)
		source.folder = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	/* Files are stamped from a clock that runs a tick behind. */
	source.not_before -= 20 * NS_PER_MS;
	return source;
}

static struct jit_dump_file open_jit_dump(void *context, const struct mapping_record *record)
{
	AUTO(string_vector_free) string_vector ways = { 0 };
	struct stat status;

	mapped_file_paths(record, record->path, &ways);
	for (size_t way = 0; way <= ways.count; way++) {
		AUTO(close_fd)
		int fd = way ? file_open_regular(ways.at[way - 1])
			     : held_files_open(context, record);

		if (fd >= 0 && !fstat(fd, &status) && status.st_ino == record->inode)
			return (struct jit_dump_file){ .fd = take_fd(&fd) };
	}
	return (struct jit_dump_file){ .fd = -1 };
}

struct binary_source live_binaries(struct held_files *held, struct live_kernel *kernel)
{
	return (struct binary_source){ held,	     open_binary,   live_kernel_source(kernel),
				       find_jit_map, open_jit_dump, open_memory };
}
