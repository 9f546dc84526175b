/*
 * setup: settles what to open. Tries each group once, disabled, on the calling thread or on one
 * CPU, and gives way where the user left room: in precision, memory source and default event.
 * Keeps no descriptor open.
 */
#pragma once

#include "common/base/arena.h"
#include "record/counters/counters.h"
#include "record/counters/machine.h"

/* Streams that are opened together, the first as their leader. */
struct setup_group {
	uint32_t first;
	uint32_t count;
	u32_vector cpus;
	bool on_whole_cpus; /* though the scope is a command: `tree` keeps the rest out */
};

struct setup {
	struct arena names; /* holds the events' names and the labels */
	event_vector events;
	stream_vector streams;	      /* the first is the tracking stream; none has ids yet */
	VECTOR(const char *) labels;  /* what messages call each stream */
	stream_filter_vector filters; /* for each stream too */
	VECTOR(struct setup_group) groups;
	/* As in struct counters. */
	struct gate *tree;
	struct error *why_no_tree;
	string_vector notes;
	const char *silent; /* the label of a stream whose PMU never interrupts, or NULL */
};

/* Fills a zeroed setup, which needs freeing even after a failure. */
struct error *setup_settle(const struct machine *machine, const struct sampling_request *request,
			   const struct sampling_scope *scope, struct setup *setup);
/* Leaves it zeroed. */
void setup_free(struct setup *setup);
