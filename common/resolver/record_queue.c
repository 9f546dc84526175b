#include "common/resolver/record_queue.h"

void record_queue_adopt(struct record_queue *queue, void *memory)
{
	vector_push(&queue->blocks, { memory, queue->latest });
}

static size_t run_end(const struct queued_record *records, size_t start, size_t count)
{
	if (start == count)
		return count;
	while (++start < count && records[start - 1].time <= records[start].time)
		;
	return start;
}

static void merge(const struct queued_record *from, size_t left, size_t middle, size_t end,
		  struct queued_record *to)
{
	size_t right = middle;

	for (size_t out = left; out < end; out++) {
		bool take_right =
			left == middle || (right < end && from[right].time < from[left].time);

		to[out] = from[take_right ? right++ : left++];
	}
}

/* Each ring's records are all but sorted, so merging the runs takes only a few passes. Stable. */
static void sort_waiting(struct record_queue *queue)
{
	size_t count = queue->waiting.count;

	while (run_end(queue->waiting.at, 0, count) < count) {
		__typeof__(queue->waiting) old = queue->waiting;

		vector_resize(&queue->spare, count);
		for (size_t start = 0, end; start < count; start = end) {
			size_t middle = run_end(old.at, start, count);

			end = run_end(old.at, middle, count);
			merge(old.at, start, middle, end, queue->spare.at);
		}
		memcpy(&queue->waiting, &queue->spare, sizeof(old));
		memcpy(&queue->spare, &old, sizeof(old));
	}
}

/* Moves those up to `limit` to the front, and counts them. Stable. */
static size_t split_waiting(struct record_queue *queue, uint64_t limit)
{
	size_t due = 0;

	queue->spare.count = 0;
	vector_each(record, &queue->waiting) {
		if (record->time <= limit)
			queue->waiting.at[due++] = *record;
		else
			vector_push(&queue->spare, *record);
	}
	if (queue->spare.count)
		memcpy(queue->waiting.at + due, queue->spare.at,
		       queue->spare.count * sizeof(*queue->spare.at));
	return due;
}

size_t record_queue_end_round(struct record_queue *queue, bool is_last)
{
	uint64_t limit = is_last ? UINT64_MAX : queue->latest_of_last_round;

	queue->latest_of_last_round = queue->latest;
	queue->resolved_until = limit;
	if (!queue->needs_order)
		return split_waiting(queue, limit);
	queue->needs_order = queue->needs_order_until > limit;
	sort_waiting(queue);
	return vector_partition_point(item, &queue->waiting, item->time <= limit);
}

void record_queue_drop(struct record_queue *queue, size_t count)
{
	size_t kept = 0;

	queue->waiting.count -= count;
	if (count)
		memmove(queue->waiting.at, queue->waiting.at + count,
			queue->waiting.count * sizeof(*queue->waiting.at));
	vector_each(block, &queue->blocks) {
		if (queue->waiting.count && block->latest > queue->resolved_until)
			queue->blocks.at[kept++] = *block;
		else
			free(block->memory);
	}
	queue->blocks.count = kept;
}

void record_queue_free(struct record_queue *queue)
{
	record_queue_drop(queue, queue->waiting.count);
	vector_free(&queue->waiting);
	vector_free(&queue->spare);
	vector_free(&queue->blocks);
}
