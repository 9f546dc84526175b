#include "report/binaries/source_paths.h"

#include "common/base/buffer.h"
#include "common/base/folder.h"
#include "common/base/text.h"

/*
 * "./build/../src//a.c" is "src/a.c", and "/" is "". This goes by the text alone, since a checkout
 * may have no folder "build" to come back from.
 */
static char *tidied(const char *path)
{
	AUTO_FREE char *copy = must_strdup(path);
	AUTO_VECTOR VECTOR(const char *) parts = { 0 };
	byte_buffer tidy = { 0 };

	for (char *rest = copy; rest;) {
		const char *part = strsep(&rest, "/");

		if (!strcmp(part, "..") && parts.count && strcmp(vector_last(&parts), ".."))
			parts.count--;
		else if (*part && strcmp(part, "."))
			vector_push(&parts, part);
	}
	vector_each(part, &parts)
		buffer_printf(&tidy, "%s%s", tidy.count || *path == '/' ? "/" : "", *part);
	if (!tidy.count && *path != '/')
		buffer_printf(&tidy, ".");
	return buffer_string(&tidy);
}

/* A shell leaves the ~ of OLD=~/src alone. */
static char *with_home(const char *path)
{
	const char *home = getenv("HOME");

	return home && (!strcmp(path, "~") || text_starts_with(path, "~/"))
		       ? must_format("%s%s", home, path + 1)
		       : must_strdup(path);
}

struct error *source_paths_add_map(struct source_paths *paths, const char *typed)
{
	AUTO_FREE char *copy = must_strdup(typed);
	char *rest = copy, *old = text_trim(strsep(&rest, "="));

	if (!rest || !*text_trim(rest))
		return error_new(
			"'%s' is not OLD=NEW\nOLD is a folder as the debug info names it, and NEW is where that is now",
			typed);
	AUTO_FREE char *new = with_home(text_trim(rest));

	if (!folder_exists(new))
		return error_new("%s is not a folder%s", new,
				 folder_exists(old)
					 ? "\nOLD=NEW is the reverse of -fdebug-prefix-map's order"
					 : "");
	vector_push(&paths->maps, { tidied(old), TAKE(new) });
	return NULL;
}

/* What follows `folder` in `path`, or NULL if it is not in there. */
static const char *inside(const char *folder, const char *path)
{
	if (!strcmp(folder, "."))
		return *path == '/' ? NULL : path;
	return text_starts_with(path, folder) && path[strlen(folder)] == '/'
		       ? path + strlen(folder) + 1
		       : NULL;
}

/* The file's own name always stays. */
static const char *stripped(const char *path, uint64_t levels)
{
	for (path += *path == '/'; levels && strchr(path, '/'); levels--)
		path = strchr(path, '/') + 1;
	return path;
}

void source_paths_list(const struct source_paths *paths, const char *recorded,
		       string_vector *places)
{
	AUTO_FREE char *path = tidied(recorded);

	vector_each(map, &paths->maps) {
		const char *rest = inside(map->old, path);

		if (rest)
			vector_push(places, must_format("%s/%s", map->new, rest));
	}
	if (paths->prefix)
		vector_push(places, must_format("%s/%s", paths->prefix,
						stripped(path, paths->strip_levels)));
}

void source_paths_free(struct source_paths *paths)
{
	vector_each(map, &paths->maps) {
		free(map->old);
		free(map->new);
	}
	vector_free(&paths->maps);
}
