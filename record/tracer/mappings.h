/*
 * mappings: reports the changes in a process's /proc/PID/maps. Nothing announces those, so the file
 * is read when a sample suggests one, and now and then.
 */
#pragma once

#include "record/tracer/outbox.h"

struct reported_mapping {
	uint64_t start, end;
	uint64_t identity; /* a hash of all else */
	uint64_t path;	   /* a hash, or 0 unless it is a file */
	bool is_code;
};

typedef VECTOR(struct reported_mapping) reported_mapping_vector;

/* A zeroed one has reported nothing. */
struct mappings {
	reported_mapping_vector reported;
	uint64_t mapped_bytes; /* of the process, when the file was read */
	uint64_t read_at;
	uint64_t reading_took;
};

bool mappings_have_code_at(const struct mappings *mappings, uint64_t ip);
/* Whether a sample at `ip` needs them to be read again, at a cost that stays small. */
bool mappings_are_stale(const struct mappings *mappings, uint32_t tid, uint64_t ip,
			uint64_t mapped_bytes);
void mappings_read(struct mappings *mappings, struct outbox *outbox, uint32_t pid, uint32_t tid,
		   uint64_t mapped_bytes);
