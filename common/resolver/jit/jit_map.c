#include "common/resolver/jit/jit_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"

enum {
	LONGEST_LINE = 1 << 16,
	TAIL_SIZE = 64,
};

struct jit_map {
	struct jit_source source;
	int fd;
	uint64_t position;    /* up to which the file has been read */
	char tail[TAIL_SIZE]; /* what lay just before that */
	byte_buffer line;     /* unfinished */
	struct jit_space *space;
};

struct jit_map *jit_map_create(struct jit_source source, struct jit_space *space)
{
	struct jit_map *map = NEW(struct jit_map);

	map->source = source;
	map->space = space;
	map->fd = -1;
	return map;
}

void jit_map_destroy(struct jit_map *map)
{
	if (!map)
		return;
	close_fd(&map->source.folder);
	close_fd(&map->fd);
	vector_free(&map->line);
	free(map);
}

static bool read_hex(char **text, uint64_t *ret)
{
	char *start = *text + strspn(*text, " \t");

	*ret = strtoull(start, text, 16);
	return isxdigit((unsigned char)*start) && isblank((unsigned char)**text);
}

static void parse_line(struct jit_map *map, char *line)
{
	struct symbol symbol = { .sized = true };
	uint64_t size;

	if (text_starts_with(line, "\xef\xbb\xbf")) /* a byte order mark */
		line += 3;
	if (!read_hex(&line, &symbol.start) || !read_hex(&line, &size) ||
	    !*(line = text_trim(line)))
		return;
	symbol.end = symbol.start + size;
	symbol.name = line;
	if (symbol.start < symbol.end)
		jit_space_add(map->space, (struct jit_function){ .symbol = symbol });
}

void jit_map_parse(struct jit_map *map, const char *text, size_t size, bool is_last)
{
	for (size_t i = 0; i < size + is_last; i++) {
		if (i < size && text[i] != '\n' && text[i] != '\r') {
			if (map->line.count < LONGEST_LINE)
				vector_push(&map->line, text[i]);
			continue;
		}
		parse_line(map, buffer_string(&map->line));
		map->line.count = 0;
	}
}

/* Anyone can write to /tmp. */
static int open_if_trusted(const struct jit_source *source)
{
	AUTO_FREE char *path =
		must_format("/proc/self/fd/%d/perf-%u.map", source->folder, source->pid);
	struct stat named, opened;

	if (source->folder < 0 || lstat(path, &named) || !S_ISREG(named.st_mode))
		return -1;
	AUTO(close_fd) int fd = file_open_regular(path);

	if (fd < 0 || fstat(fd, &opened) || opened.st_ino != named.st_ino ||
	    timespec_ns(opened.st_mtim) < source->not_before ||
	    (source->born_by && file_birth_time(fd) > source->born_by))
		return -1;
	return opened.st_uid == source->owner || !opened.st_uid ? take_fd(&fd) : -1;
}

static void read_tail(const struct jit_map *map, char tail[TAIL_SIZE])
{
	size_t size = MIN(map->position, TAIL_SIZE);

	memset(tail, 0, TAIL_SIZE);
	file_read_at(map->fd, tail, size, map->position - size);
}

static void read_new_text(struct jit_map *map)
{
	char text[1 << 16];

	/* Compilers that write their map on request write all of it afresh each time. */
	read_tail(map, text);
	if (memcmp(text, map->tail, TAIL_SIZE))
		map->position = map->line.count = 0;
	for (ssize_t got; (got = pread(map->fd, text, sizeof(text), map->position)) > 0;
	     map->position += got)
		jit_map_parse(map, text, got, false);
	read_tail(map, map->tail);
}

void jit_map_update(struct jit_map *map, bool is_last)
{
	if (map->fd < 0)
		map->fd = open_if_trusted(&map->source);
	if (map->fd >= 0 && map->source.folder >= 0)
		close(take_fd(&map->source.folder));
	if (map->fd >= 0)
		read_new_text(map);
	jit_map_parse(map, "", 0, is_last);
}
