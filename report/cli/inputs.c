#include "report/cli/inputs.h"

#include <errno.h>

#include "common/base/files.h"
#include "common/base/folder.h"
#include "common/base/text.h"
#include "format/callgrind/callgrind_file.h"
#include "format/prec/layout.h"

enum contents contents_of(const char *path)
{
	AUTO(close_fd) int fd = file_open_regular(path);
	char start[512] = { 0 };

	if (fd < 0 || pread(fd, start, sizeof(start), 0) <= 0)
		return HOLDS_NO_RECORDING;
	/* The second is from a big-endian machine. */
	if (!memcmp(start, "PERFILE2", MAGIC_SIZE) || !memcmp(start, "2ELIFREP", MAGIC_SIZE) ||
	    callgrind_file_begins(cursor_over(start, sizeof(start))))
		return HOLDS_FOREIGN_DATA;
	/* The first chunk still tells, if the file's header is damaged. */
	if (!memcmp(start, FILE_MAGIC, MAGIC_SIZE) ||
	    !memcmp(start + sizeof(struct file_header), CHUNK_MARKER, MAGIC_SIZE))
		return HOLDS_PREC_DATA;
	return HOLDS_NO_RECORDING;
}

/* perf record --threads writes one recording as a folder. */
static bool is_folder_of_runs(const char *path)
{
	AUTO_FREE char *data = must_format("%s/data", path);

	return strcmp(path, "-") && folder_exists(path) && contents_of(data) != HOLDS_FOREIGN_DATA;
}

/* A run that is damaged past knowing must not go missing in silence, so its name counts too. */
static bool is_run(const char *path)
{
	if (text_ends_with(path, ".old") || strstr(text_base_name(path), ".old."))
		return false;
	if (folder_exists(path))
		return !is_folder_of_runs(path);
	return text_ends_with(path, ".data") || contents_of(path) != HOLDS_NO_RECORDING;
}

static struct error *explain_no_runs(const char *folder, const string_vector *names)
{
	struct error *error =
		error_from_errno(EISDIR, "cannot read %s, which holds no recordings", folder);

	if (folder_match(names, "base") && folder_match(names, "new"))
		return error_hint(error, "to compare its two sides: prep --diff %s/base %s/new",
				  folder, folder);
	return error;
}

static struct error *add_folder(const char *folder, path_vector *paths, string_vector *owner)
{
	AUTO(string_vector_free) string_vector names = { 0 };
	size_t before = paths->count;

	if (!folder_list(&names, "%s", folder))
		return error_from_errno(errno, "cannot open %s", folder);
	vector_each(name, &names) {
		const char *path = *vector_push(
			owner, must_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/",
					   *name));

		if (is_run(path))
			vector_push(paths, path);
	}
	return paths->count > before ? NULL : explain_no_runs(folder, &names);
}

struct error *inputs_expand_folders(path_vector *paths, string_vector *owner)
{
	AUTO_VECTOR path_vector typed = *paths;

	*paths = (path_vector){ 0 };
	vector_each(path, &typed) {
		if (is_folder_of_runs(*path))
			TRY(add_folder(*path, paths, owner));
		else
			vector_push(paths, *path);
	}
	return NULL;
}
