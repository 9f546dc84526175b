#include "record/filter/cgroups.h"

#include <errno.h>
#include <fts.h>
#include <mntent.h>
#include <sys/stat.h>

#include "common/base/files.h"
#include "common/base/text.h"

/* NULL if there is none. */
static char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *folder = NULL, strings[2 * PATH_MAX];
	struct mntent mount;

	if (!mounts)
		return NULL;
	while (!folder && getmntent_r(mounts, &mount, strings, sizeof(strings)))
		if (!strcmp(mount.mnt_type, "cgroup2"))
			folder = must_strdup(mount.mnt_dir);
	endmntent(mounts);
	return folder;
}

struct error *cgroup_find(const char *path, uint64_t *id)
{
	AUTO_FREE char *mount = find_mount();
	struct stat status;

	if (!mount)
		return error_new("cgroup2 is not mounted");
	if (text_starts_with(path, mount))
		path += strlen(mount);
	AUTO_FREE char *folder = must_format("%s/%s", mount, path + strspn(path, "/"));

	if (stat(folder, &status) || !S_ISDIR(status.st_mode))
		return error_new("there is no cgroup at %s", folder);
	*id = status.st_ino;
	return NULL;
}

uint64_t cgroup_of_thread(uint32_t tid)
{
	AUTO_FREE char *lines = file_read_text("/proc/%u/cgroup", tid);
	uint64_t id = 0;

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
		if (text_starts_with(line, "0::"))
			error_discard(cgroup_find(line + strlen("0::"), &id));
	return id;
}

bool cgroups_are_sampled(void)
{
	AUTO_FREE char *lines = file_read_text("/proc/self/cgroup");

	return lines && !strstr(lines, "perf_event:") && !strstr(lines, "perf_event,");
}

static void read_tree(struct cgroup_tree *tree)
{
	AUTO_FREE char *mount = find_mount();
	FTS *walk = mount ? fts_open((char *[]){ mount, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL)
			  : NULL;

	if (!walk)
		return;
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info == FTS_D && entry->fts_level)
			key_table_get(&tree->groups, entry->fts_statp->st_ino)->parent =
				entry->fts_parent->fts_statp->st_ino;
	fts_close(walk);
}

uint64_t cgroup_tree_parent(struct cgroup_tree *tree, uint64_t id)
{
	if (!key_table_find(&tree->groups, id))
		read_tree(tree);
	return key_table_get(&tree->groups, id)->parent;
}

void cgroup_tree_free(struct cgroup_tree *tree)
{
	key_table_free(&tree->groups);
}
