/*
 * resolver: turns the kernel's records into batches of final samples. It alone knows about time
 * order, forks, execs and mappings. Registers and stack bytes are used up here. Not thread-safe.
 */
#pragma once

#include "common/binary/excerpt.h"
#include "common/resolver/module_store.h"

struct batch_sink {
	void *context;
	/* May reorder the batch, which lasts only for the call. */
	struct error *(*take)(void *context, struct batch *batch, bool is_last);
	/* Called before the batch that needs it. Only for a source that reads /proc/kcore. */
	struct error *(*take_excerpt)(void *context, const struct excerpt *excerpt);
};

/* Work to leave out, for a reader that would not look at the results. */
struct resolver_savings {
	bool only_functions; /* no addresses in them, and so no blame */
	bool no_stacks;
};

/* All that it points to must outlive the resolver. */
struct resolver_setup {
	const event_vector *events;
	const stream_vector *streams;
	const property_vector *properties;
	struct binary_source binaries;
	struct batch_sink sink;
	struct resolver_savings savings;
};

struct resolver_counts {
	uint64_t samples;
	uint64_t lost;
	uint64_t throttles;
	uint64_t cut_stacks;
	uint64_t malformed; /* records that could not be parsed */
};

struct resolver;

struct resolver *resolver_create(const struct resolver_setup *setup);
void resolver_destroy(struct resolver *resolver);
DEFINE_CLEANUP(struct resolver, resolver_destroy)

/* For what was there before the first record. */
void resolver_add_thread(struct resolver *resolver, uint32_t pid, uint32_t tid, const char *comm);
void resolver_add_mapping(struct resolver *resolver, const struct mapping_record *record);

/* `record` is whole, and stays in place until its memory has been given to resolver_adopt(). */
void resolver_add_record(struct resolver *resolver, const void *record);
/* Frees `memory` once the records added so far are done with. */
void resolver_adopt(struct resolver *resolver, void *memory);
/* Call after each pass over all rings. Resolves the records that nothing can now come before. */
struct error *resolver_end_round(struct resolver *resolver);

/* The kernel's own count of lost records, which includes those that it never got to report. */
void resolver_set_lost(struct resolver *resolver, uint64_t lost);
/* Passes on the batch, however small. */
struct error *resolver_flush(struct resolver *resolver);
/* Resolves all that is left, and passes on the last batch. */
struct error *resolver_finish(struct resolver *resolver);
struct resolver_counts resolver_counts(const struct resolver *resolver);
