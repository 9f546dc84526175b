#include "record/capture/held_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/resolver/module_store.h"

#define HOLD_FOR (5 * NS_PER_SECOND)

struct held_file {
	struct file_key key;
	int fd;
	uint64_t seen;
};

struct held_files {
	struct record_parser parser;
	uint64_t last_release;
	pthread_mutex_t
		lock; /* only the scanning thread changes `files`, so it reads without this */
	KEY_TABLE(struct held_file) files;
};

struct held_files *held_files_create(const stream_vector *streams)
{
	struct held_files *held = NEW(struct held_files);

	record_parser_init(&held->parser, streams);
	pthread_mutex_init(&held->lock, NULL);
	return held;
}

static void release_seen_before(struct held_files *held, uint64_t time)
{
	pthread_mutex_lock(&held->lock);
	vector_each(file, &held->files)
		if (file->seen < time)
			close_fd(&file->fd);
	key_table_retain(file, &held->files, file->seen >= time);
	pthread_mutex_unlock(&held->lock);
}

void held_files_destroy(struct held_files *held)
{
	if (!held)
		return;
	release_seen_before(held, UINT64_MAX);
	record_parser_free(&held->parser);
	free(held);
}

/* Frees `path`. */
static int open_path(char *path)
{
	int fd = file_open_regular(path);

	free(path);
	return fd;
}

static int open_mapped(const struct mapping_record *record)
{
	int fd = open_path(must_format("/proc/%u/root%s", record->tid, record->path));

	if (fd < 0)
		fd = open_path(must_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, record->tid,
					   record->start, record->start + record->size));
	if (fd < 0)
		fd = file_open_regular(record->path);
	return fd < 0 ? open_path(must_format("/proc/%u/exe", record->tid)) : fd;
}

static void hold(struct held_files *held, const struct mapping_record *record, uint64_t now)
{
	if (key_table_find(&held->files, mapping_file_key(record)))
		return;
	int fd = open_mapped(record);

	if (fd < 0)
		return;
	pthread_mutex_lock(&held->lock);
	*key_table_get(&held->files, mapping_file_key(record)) =
		(struct held_file){ mapping_file_key(record), fd, now };
	pthread_mutex_unlock(&held->lock);
}

bool held_files_scan(struct held_files *held, const char *records, size_t size)
{
	struct mapping_record mapping;
	uint64_t now = now_ns();
	bool starting = false;

	if (now > held->last_release + HOLD_FOR) {
		release_seen_before(held, held->last_release);
		held->last_release = now;
	}
	for (size_t at = 0; at < size; at += record_header(records + at).size) {
		struct perf_event_header header = record_header(records + at);

		starting |=
			header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC;
		if (header.type == PERF_RECORD_MMAP2 &&
		    !(header.misc & PERF_RECORD_MISC_MMAP_DATA) &&
		    record_parse_mapping(&held->parser, records + at, &mapping) && mapping.pid &&
		    mapping_is_file(mapping.path))
			hold(held, &mapping, now);
	}
	return starting;
}

int held_files_open(struct held_files *held, const struct mapping_record *record)
{
	pthread_mutex_lock(&held->lock);
	const struct held_file *file = key_table_find(&held->files, mapping_file_key(record));
	int fd = file ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;

	pthread_mutex_unlock(&held->lock);
	return fd;
}
