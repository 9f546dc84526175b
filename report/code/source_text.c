#include "report/code/source_text.h"

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"

enum {
	LARGEST_SOURCE = 64 << 20
};

static void read_file(struct source_file *file)
{
	AUTO(close_fd) int fd = file_open_regular(file->key);
	byte_buffer contents = { 0 };
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || !status.st_size || status.st_size > LARGEST_SOURCE)
		return;
	bool whole = file_read_rest(fd, &contents);

	file->contents = buffer_string(&contents);
	file->modified = timespec_ns(status.st_mtim);
	for (char *rest = file->contents; whole && rest;) {
		char *line = strsep(&rest, "\n");

		for (char *tab = line; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		vector_push(&file->lines, text_trim(line));
	}
}

const char *source_text(struct source_cache *cache, const struct binary *binary,
			struct source_line where)
{
	bool added;

	if (!where.file || !where.line)
		return NULL;
	AUTO_FREE char *path = *where.file != '/' && where.folder
				       ? must_format("%s/%s", where.folder, where.file)
				       : must_strdup(where.file);
	struct source_file *file =
		key_table_add(&cache->files, &added, string_table_intern(&cache->paths, path));

	/* A relative path was meant from a folder that we don't know. */
	if (added && *path == '/')
		read_file(file);
	if (where.line > file->lines.count ||
	    file->modified > timespec_ns(binary->file->status.st_mtim))
		return NULL;
	return file->lines.at[where.line - 1];
}

void source_cache_free(struct source_cache *cache)
{
	vector_each(file, &cache->files) {
		free(file->contents);
		vector_free(&file->lines);
	}
	key_table_free(&cache->files);
	string_table_free(&cache->paths);
}
