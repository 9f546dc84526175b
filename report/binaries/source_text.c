#include "report/binaries/source_text.h"

#include <ctype.h>
#include <md5.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"

enum {
	LARGEST_SOURCE = 64 << 20
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void read_file(struct source_file *file, const char *path)
{
	AUTO(close_fd) int fd = file_open_regular(path);
	byte_buffer contents = { 0 };
	struct stat status;
	MD5_CTX digest;

	if (fd < 0 || fstat(fd, &status) || !status.st_size || status.st_size > LARGEST_SOURCE)
		return;
	bool whole = file_read_rest(fd, &contents);
	char *rest = file->contents = buffer_string(&contents);

	file->modified = timespec_ns(status.st_mtim);
	MD5Init(&digest);
	MD5Update(&digest, (const uint8_t *)contents.at, contents.count);
	MD5Final(file->md5, &digest);
	rest += text_starts_with(rest, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	while (whole && rest)
		vector_push(&file->lines, strsep(&rest, "\n"));
}

static bool is_word_part(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

/* A compiler points at a token, or just behind one: never into a word, or into white space. */
static bool is_plausible(const struct source_file *file, struct source_position position)
{
	if (position.line > file->lines.count)
		return false;
	const char *line = file->lines.at[position.line - 1];

	if (position.column <= 1)
		return true;
	/* Compilers differ on whether columns count bytes or characters. */
	for (const char *at = line; at < line + position.column - 1; at++)
		if (!*at || !isascii(*at))
			return *at;
	char before = line[position.column - 2], at = line[position.column - 1];

	if (isspace((unsigned char)before))
		return at && !isspace((unsigned char)at);
	return !is_word_part(before) || !is_word_part(at);
}

/*
 * gcc gives no digest, and a binary that was copied is newer than any edit. But most edits move
 * some token away from where the line table has it.
 */
static bool is_as_compiled(const struct source_file *file, uint64_t built,
			   const struct source_trace *trace)
{
	if (trace->md5)
		return !memcmp(trace->md5, file->md5, sizeof(file->md5));
	/* A checkout or a copy is newer than the build, whatever it holds. */
	if (file->modified > built && !file->has_moved)
		return false;
	vector_each(position, &trace->positions)
		if (!is_plausible(file, *position))
			return false;
	return true;
}

static uint64_t latest_build_time(const struct source_cache *cache, uint64_t written)
{
	/* That time is cut to seconds, and read from a clock that may be a tick behind. */
	return cache->recorded ? MIN(written, (cache->recorded + 2) * NS_PER_SECOND) : written;
}

static const char *trimmed(struct source_cache *cache, const char *line)
{
	AUTO_FREE char *copy = must_strdup(line);

	for (char *tab = copy; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return string_table_intern(&cache->strings, text_trim(copy));
}

/* NULL if the line is not known, or its file can't be read. */
static struct source_file *file_of(struct source_cache *cache, struct source_line where,
				   bool only_if_moved)
{
	AUTO(string_vector_free) string_vector places = { 0 };
	bool added;

	if (!where.file || !where.line)
		return NULL;
	AUTO_FREE char *path = *where.file != '/' && where.folder
				       ? must_format("%s/%s", where.folder, where.file)
				       : must_strdup(where.file);
	struct source_file *file =
		key_table_add(&cache->files, &added, string_table_intern(&cache->strings, path));

	if (added)
		source_paths_list(cache->paths, path, &places);
	/* Reports leave out the unit's folder, so the user may not know it. */
	if (added && strcmp(path, where.file))
		source_paths_list(cache->paths, where.file, &places);
	for (size_t i = 0; i < places.count && !file->contents; i++) {
		read_file(file, places.at[i]);
		file->has_moved = file->contents;
	}
	if (only_if_moved && !file->has_moved)
		return NULL;
	/* A relative path was meant from a folder that we don't know. */
	if (!file->was_sought && !file->contents && *path == '/')
		read_file(file, path);
	file->was_sought = true;
	return file->lines.count ? file : NULL;
}

static const char *line_of(struct source_cache *cache, const struct source_file *file,
			   uint32_t line)
{
	return line <= file->lines.count ? trimmed(cache, file->lines.at[line - 1]) : NULL;
}

const char *source_text_for_pack(struct source_cache *cache, struct source_line where)
{
	const struct source_file *file =
		source_paths_move_any(cache->paths) ? file_of(cache, where, true) : NULL;

	cache->has_unchecked_text |= file != NULL;
	return file ? line_of(cache, file, where.line) : NULL;
}

const char *source_text(struct source_cache *cache, uint64_t built, struct debug_info *info,
			uint64_t address, struct source_line where)
{
	struct source_file *file = file_of(cache, where, false);
	bool added;

	if (!file)
		return NULL;
	__auto_type verdict = key_table_add(&cache->verdicts, &added, { where.unit, file->key });

	if (added) {
		struct source_trace trace = { 0 };

		if (info)
			debug_info_trace_file(info, address, &trace);
		verdict->is_as_compiled =
			is_as_compiled(file, latest_build_time(cache, built), &trace);
		file->was_refused |= !verdict->is_as_compiled;
		vector_free(&trace.positions);
	}
	return verdict->is_as_compiled ? line_of(cache, file, where.line) : NULL;
}

static void explain_paths(const struct source_cache *cache, string_vector *notes)
{
	AUTO(string_vector_free) string_vector places = { 0 };
	const char *missing = NULL;

	if (cache->has_unchecked_text)
		vector_push(notes, must_strdup("source text from outside a pack can't be checked"));
	vector_each(file, &cache->files) {
		if (file->has_moved)
			return;
		if (!missing && !file->contents)
			missing = file->key;
	}
	if (!missing || !source_paths_move_any(cache->paths))
		return;
	source_paths_list(cache->paths, missing, &places);
	vector_push(notes,
		    must_format("--source-map or --prefix led to no source file\n%s %s%s", missing,
				places.count ? "was looked for at " : "is in no OLD folder",
				places.count ? places.at[0] : ""));
}

void source_cache_explain(const struct source_cache *cache, string_vector *notes)
{
	const char *first = NULL;
	size_t count = 0;

	explain_paths(cache, notes);
	vector_each(file, &cache->files) {
		count += file->was_refused;
		first = first ?: file->was_refused ? file->key : NULL;
	}
	if (count)
		vector_push(notes,
			    must_format("no source text from %s%s changed since the build", first,
					count > 1 ? " and others, which seem to have"
						  : ", which seems to have"));
}

void source_cache_free(struct source_cache *cache)
{
	vector_each(file, &cache->files) {
		free(file->contents);
		vector_free(&file->lines);
	}
	key_table_free(&cache->files);
	key_table_free(&cache->verdicts);
	string_table_free(&cache->strings);
}
