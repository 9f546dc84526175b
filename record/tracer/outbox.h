/* outbox: writes the records that the kernel would, into the ring that prec drains. */
#pragma once

#include "common/base/buffer.h"
#include "common/resolver/records.h"
#include "record/tracer/link.h"

struct outbox {
	struct link *link;
	byte_buffer record;
};

struct traced_sample {
	uint32_t pid, tid, cpu;
	uint64_t period;
	const uint64_t *registers; /* as ptrace has them */
	struct cursor stack;
};

/* Samples leave some room, so that the records that explain later ones are not lost. */
bool outbox_takes_samples(const struct outbox *outbox);
/* One record for each stream. */
void outbox_add_sample(struct outbox *outbox, const struct traced_sample *sample);
void outbox_add_mapping(struct outbox *outbox, const struct mapping_record *mapping);
void outbox_add_name(struct outbox *outbox, uint32_t pid, uint32_t tid, const char *comm,
		     bool is_exec);
void outbox_add_birth(struct outbox *outbox, uint32_t pid, uint32_t tid, uint32_t parent_pid);
void outbox_add_exit(struct outbox *outbox, uint32_t pid, uint32_t tid);
