#include "record/capture/held_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/lock.h"
#include "common/base/text.h"
#include "common/resolver/module_store.h"
#include "record/capture/new_mounts.h"

#define HOLD_FOR (5 * NS_PER_SECOND)
/* For a copy, or the next mapping would make another, while the resolver still has this one. */
#define KEPT_TO_THE_END (UINT64_MAX - 1)

enum {
	LARGEST_COPY = 64 << 20,
	MOST_COPIED = 256 << 20,
};

struct held_file {
	struct file_key key;
	int fd;
	uint64_t seen; /* or KEPT_TO_THE_END */
};

struct held_files {
	struct record_parser parser;
	uint64_t last_release;
	struct new_mounts mounts;
	uint64_t copied; /* by all of `files` */
	pthread_mutex_t
		lock; /* only the scanning thread changes `files`, so it reads without this */
	KEY_TABLE(struct held_file) files;
};

struct held_files *held_files_create(const stream_vector *streams)
{
	struct held_files *held = NEW(struct held_files);

	record_parser_init(&held->parser, streams);
	new_mounts_init(&held->mounts);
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
	new_mounts_free(&held->mounts);
	free(held);
}

void mapped_file_paths(const struct mapping_record *record, const char *path, string_vector *ways)
{
	vector_push(ways, must_format("/proc/%u/root%s", record->tid, path));
	vector_push(ways, must_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, record->tid,
				      record->start, record->start + record->size));
	vector_push(ways, must_strdup(path));
	vector_push(ways, must_format("/proc/%u/exe", record->tid));
}

static uint64_t room_for_a_copy(const struct held_files *held)
{
	return MIN(LARGEST_COPY, MOST_COPIED - held->copied);
}

static void hold(struct held_files *held, const struct mapping_record *record, uint64_t now)
{
	struct held_file file = { mapping_file_key(record), .fd = -1 };
	AUTO(string_vector_free) string_vector ways = { 0 };

	if (key_table_find(&held->files, file.key))
		return;
	mapped_file_paths(record, record->path, &ways);
	vector_each(way, &ways)
		file.fd = file.fd < 0 ? file_open_regular(*way) : file.fd;
	if (file.fd < 0)
		return;
	/* Only a build-id can show that a copy is of the mapped file. */
	uint64_t copied = *record->build_id ? new_mounts_let_go(&held->mounts, record->tid,
								&file.fd, room_for_a_copy(held))
					    : 0;

	held->copied += copied;
	file.seen = copied ? KEPT_TO_THE_END : now;
	HOLD_LOCK(&held->lock);

	*key_table_get(&held->files, file.key) = file;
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
