/*
 * record_queue: puts the records of several rings into time order. A record is held until a whole
 * round over the rings has passed since a later one was seen. A zeroed queue is empty.
 */
#pragma once

#include "common/base/vector.h"

struct queued_record {
	uint64_t time;
	const void *record;
};

struct record_block {
	void *memory;
	uint64_t latest; /* none of its records is later */
};

struct record_queue {
	VECTOR(struct queued_record) waiting;
	VECTOR(struct queued_record) spare;
	VECTOR(struct record_block) blocks;
	uint64_t latest;
	uint64_t latest_of_last_round;
	uint64_t resolved_until; /* all that waits is later, once those that were due have gone */
	bool needs_order;
	uint64_t needs_order_until;
};

/* Unless `needs_order`, it may change places with others that don't. */
static inline void record_queue_add(struct record_queue *queue, uint64_t time, const void *record,
				    bool needs_order)
{
	vector_push(&queue->waiting, { time, record });
	queue->latest = MAX(queue->latest, time);
	if (needs_order) {
		queue->needs_order = true;
		queue->needs_order_until = MAX(queue->needs_order_until, time);
	}
}

/* Has `memory` freed once all the records added so far have gone. */
void record_queue_adopt(struct record_queue *queue, void *memory);
/* Sorts `waiting`, and returns how many at its front are due. */
size_t record_queue_end_round(struct record_queue *queue, bool is_last);
/* Forgets those that were due. */
void record_queue_drop(struct record_queue *queue, size_t count);
void record_queue_free(struct record_queue *queue);
