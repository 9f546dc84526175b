#include "record/tracer/mappings.h"

#include <inttypes.h>
#include <xxhash.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/resolver/module_store.h"
#include "common/resolver/proc_maps.h"

enum {
	/* Pauses between readings, in the time that one takes. */
	PAUSE_AFTER_CHANGE = 20,
	PAUSE_OTHERWISE = 500,
};

static const struct reported_mapping *mapping_at(const struct mappings *mappings, uint64_t address)
{
	const reported_mapping_vector *all = &mappings->reported;
	size_t index = vector_partition_point(each, all, each->end <= address);

	return index < all->count && all->at[index].start <= address ? &all->at[index] : NULL;
}

bool mappings_have_code_at(const struct mappings *mappings, uint64_t ip)
{
	const struct reported_mapping *mapping = mapping_at(mappings, ip);

	return mapping && mapping->is_code;
}

/* dlclose() and dlopen() can put another library at the same address, and of the same size. */
static bool is_still_there(const struct reported_mapping *mapping, uint32_t tid)
{
	AUTO_FREE char *link = must_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, tid,
					   mapping->start, mapping->end);
	char path[PATH_MAX];
	ssize_t length = readlink(link, path, sizeof(path));

	return length < 0 ? !mapping->path : XXH3_64bits(path, length) == mapping->path;
}

bool mappings_are_stale(const struct mappings *mappings, uint32_t tid, uint64_t ip,
			uint64_t mapped_bytes)
{
	const struct reported_mapping *code = mapping_at(mappings, ip);
	uint64_t pause =
		mapped_bytes == mappings->mapped_bytes ? PAUSE_OTHERWISE : PAUSE_AFTER_CHANGE;

	return now_ns() >= mappings->read_at + pause * mappings->reading_took ||
	       (code && !is_still_there(code, tid));
}

static struct reported_mapping summary_of(const struct mapping_record *record)
{
	uint64_t path = XXH3_64bits(record->path, strlen(record->path));
	uint64_t facts[] = { path, record->offset, record->inode, record->is_shared };

	return (struct reported_mapping){ record->start, record->start + record->size,
					  XXH3_64bits(facts, sizeof(facts)),
					  record->inode ? path : 0, record->executable };
}

static bool is_same(const struct reported_mapping *old, const struct reported_mapping *new)
{
	return old && old->start == new->start && old->end == new->end &&
	       old->identity == new->identity && old->is_code == new->is_code;
}

void mappings_read(struct mappings *mappings, struct outbox *outbox, uint32_t pid, uint32_t tid,
		   uint64_t mapped_bytes)
{
	uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID), lost = outbox->link->lost;
	AUTO_FREE char *text = file_read_text("/proc/%u/task/%u/maps", pid, tid);
	struct mapping_record record = { .pid = pid, .tid = tid };
	reported_mapping_vector present = { 0 };

	for (char *rest = text; proc_maps_next(&rest, &record);) {
		if (!record.executable && !outbox->link->wants_data_mappings)
			continue;
		if (!is_same(mapping_at(mappings, record.start),
			     vector_push(&present, summary_of(&record))))
			outbox_add_mapping(outbox, &record);
	}
	/* If the ring dropped any, all are reported again. */
	present.count = outbox->link->lost == lost ? present.count : 0;
	vector_free(&mappings->reported);
	*mappings = (struct mappings){ present, mapped_bytes, now_ns(),
				       clock_ns(CLOCK_THREAD_CPUTIME_ID) - began };
}
