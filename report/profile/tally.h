/*
 * tally: one thread's share of the counting. It counts a batch by site number, and only then
 * looks at what the sites mean, so most samples cost two additions.
 */
#pragma once

#include "report/profile/profile.h"
#include "report/profile/progress.h"
#include "report/profile/time_ranges.h"

struct site_group;

/* Takes each sample in place of the cells, under the intake's lock. Waits are left out. */
struct sample_sink {
	struct catalog *catalog; /* takes the place of the profile's */
	uint32_t recording;	 /* the number that it has there */
	void *context;
	void (*take)(void *context, struct site_group *group, struct cell *sample);
	/* In place of `take`, for the cells of each batch, waits too. It is much the quicker. */
	void (*take_cell)(void *context, struct cell *cell);
};

/* Which samples to count, and how finely. Samples left out here are left out of the totals too. */
struct tally_request {
	unsigned details;	  /* enum detail */
	uint64_t time_slice;	  /* for DETAIL_TIME */
	u32_vector cpus;	  /* none means all */
	struct time_ranges times; /* none means all */
	bool reads_times;	  /* even if nothing else needs them, for the first and the last */
	bool by_weight;		  /* a sample's latency stands in for its period */
	const char *symfs;	  /* where the binaries of a perf.data are sought first, or NULL */
	const char *vmlinux;	  /* the same for its kernel */
	bool tries_symfs_last;	  /* for callgrind's files: it has the base's binaries */
	const struct sample_sink *sink; /* or NULL; its `take` needs DETAIL_MOMENT */
	struct progress *progress;	/* or NULL */
};

/* Sites that are the same in the details that were asked for. */
struct site_group {
	struct cell_key key;
	uint64_t data_bias;
	const struct event *event; /* if its samples have a time; else NULL */
	uint64_t note;		   /* the sink's; 0 in each new batch */
};

/* Zero it but for `request`. */
struct tally {
	const struct tally_request *request;
	cell_table cells;
	struct batch_ids ids;
	uint32_t host;
	uint32_t recording;
	bool has_time; /* the batch has memory events, and their levels */
	uint64_t last_line;
	size_t run_on_line; /* how many samples in a row were on that */
	VECTOR(struct site_group) groups;
	VECTOR(struct cost) group_costs;
	u32_vector group_of_site;
	u32_vector touched_groups;
};

void tally_free(struct tally *tally);
/* The BIT() of each sample column that the request needs. */
unsigned tally_columns(const struct tally_request *request);
/* Whether cells have the call that led to an access, which may tell its type. */
bool tally_notes_callers(const struct tally_request *request);
/* Those that memory events need besides, for their time and their misses. */
unsigned tally_columns_for_events(const event_vector *events);
/* The part that needs the catalog to itself. False if there are too many events. */
bool tally_import(struct tally *tally, struct catalog *catalog, const struct batch *batch,
		  uint32_t recording, uint32_t sequence);
/* Counts the batch that was just imported. */
void tally_count(struct tally *tally, const struct batch *batch);
/* Moves the cells into the profile. */
void tally_hand_over(struct tally *tally, struct profile *profile);
