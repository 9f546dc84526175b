#include "record/capture/host_path.h"

#include "common/base/files.h"
#include "common/base/text.h"

/* A line of /proc/PID/mountinfo. */
struct mount {
	const char *device;
	const char *root; /* the folder of the file system that is mounted */
	const char *point;
	char *options; /* the file system's own */
};

/* Cuts up `*text`. False at its end. */
static bool next_mount(char **text, struct mount *ret)
{
	char *line = strsep(text, "\n"), *fields[5], *last = line ? strrchr(line, ' ') : NULL;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&line, " ");
	if (line)
		*ret = (struct mount){ fields[2], fields[3], fields[4], last + 1 };
	return line;
}

/* What `path` has after `folder`, from the slash on; NULL if it lies elsewhere. */
static const char *below(const char *folder, const char *path)
{
	size_t length = strcmp(folder, "/") ? strlen(folder) : 0;

	return !strncmp(path, folder, length) && strchr("/", path[length]) ? path + length : NULL;
}

static char *joined(const char *folder, const char *rest)
{
	return must_format("%s%s", strcmp(folder, "/") ? folder : "", rest);
}

/* An image's layers outlast the container whose overlay joined them. */
static void add_layers(char *options, const char *inner, string_vector *paths)
{
	for (char *option; (option = strsep(&options, ","));) {
		char *name = strsep(&option, "=");

		while (option && (text_starts_with(name, "lowerdir") || !strcmp(name, "upperdir")))
			vector_push(paths, joined(strsep(&option, ":"), inner));
	}
}

/* Where the file system that holds the file may be seen from here. */
static void add_mounted_paths(uint32_t tid, const char *path, string_vector *paths)
{
	AUTO_FREE char *theirs = file_read_text("/proc/%u/mountinfo", tid);
	AUTO_FREE char *ours = file_read_text("/proc/self/mountinfo");
	struct mount mount, holder = { .point = "" };

	for (char *rest = theirs; next_mount(&rest, &mount);)
		if (below(mount.point, path) && strlen(mount.point) >= strlen(holder.point))
			holder = mount;
	if (!holder.device)
		return;
	AUTO_FREE char *inner = joined(holder.root, below(holder.point, path));

	add_layers(holder.options, inner, paths);
	for (char *rest = ours; next_mount(&rest, &mount);)
		if (!strcmp(mount.device, holder.device) && below(mount.root, inner))
			vector_push(paths, joined(mount.point, below(mount.root, inner)));
}

static bool has_contents_of(const struct elf_file *file, const char *path)
{
	if (file_is_at(file->fd, path))
		return true;
	AUTO(elf_file_destroy_at) struct elf_file *other = elf_file_open(path, ELF_COPIED);
	AUTO_FREE char *identity = other ? elf_file_identity(file) : NULL;

	return other && *identity && elf_file_has_identity(other, identity);
}

char *host_path_find(const struct elf_file *file, uint32_t tid, const char *path)
{
	AUTO(string_vector_free) string_vector paths = { 0 };

	if (has_contents_of(file, path))
		return NULL;
	AUTO_FREE char *link = must_format("/proc/self/fd/%d", file->fd);

	add_mounted_paths(tid, path, &paths);
	/* This is enough for a chroot, even after its processes have ended. */
	vector_push(&paths, file_follow_links(link));
	vector_each(candidate, &paths)
		if (**candidate == '/' && has_contents_of(file, *candidate))
			return TAKE(*candidate);
	return NULL;
}
