#include "common/base/folder.h"

#include <sys/stat.h>

#include "common/base/numbers.h"

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

bool folder_list(string_vector *names, const char *path_format, ...)
{
	va_list arguments;

	va_start(arguments, path_format);
	AUTO_FREE char *path = must_vformat(path_format, arguments);

	va_end(arguments);
	AUTO(close_dir) DIR *folder = opendir(path);

	if (!folder)
		return false;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			vector_push(names, must_strdup(entry->d_name));
	vector_sort(names, compare_names);
	return true;
}

bool folder_list_numbers(u32_vector *numbers, const char *path)
{
	AUTO(string_vector_free) string_vector names = { 0 };
	bool listed = folder_list(&names, "%s", path);
	uint64_t number;

	vector_each(name, &names)
		if (parse_u64(*name, &number))
			vector_push(numbers, number);
	vector_sort(numbers, compare_u32);
	return listed;
}

const char *folder_match(const string_vector *names, const char *typed)
{
	const char *match = NULL;

	vector_each(name, names)
		if (!strcmp(*name, typed) || (!match && !strcasecmp(*name, typed)))
			match = *name;
	return match;
}

bool folder_exists(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}
