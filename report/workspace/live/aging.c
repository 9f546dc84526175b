#include "report/workspace/live/aging.h"

static int compare_cells(const void *left, const void *right)
{
	const struct cell_key *a = left, *b = right;

	return COMPARE(a->task, b->task) ?: COMPARE(a->event, b->event) ?: COMPARE(a->function, b->function) ?: COMPARE(a->address, b->address);
}

/*
 * Most cells hold a sample or two, so rounding each one down would empty them at once. The
 * remainder is carried on to the thread's next cell instead, and only the thread's sum is rounded.
 */
static void decay(cell_table *cells, unsigned eighths)
{
	uint64_t carried = 0;

	vector_sort(cells, compare_cells);
	vector_each(cell, cells) {
		struct cost *cost = &cell->cost;

		if (cell > cells->at &&
		    (cell[-1].key.task != cell->key.task || cell[-1].key.event != cell->key.event))
			carried = 0;
		carried += cost->samples * eighths;
		uint64_t *sums[] = { &cost->period, &cost->weight, &cost->time, &cost->miss,
				     &cost->unknown };

		for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
			*sums[i] = (unsigned __int128)*sums[i] * (carried / 8) / cost->samples;
		cost->samples = carried / 8;
		carried %= 8;
	}
}

/* The tables that cells refer to, as they were. */
struct old_tables {
	struct catalog catalog;
	uint32_t *frames; /* the new id of each, plus one */
};

static uint32_t keep_task(struct catalog *catalog, const struct catalog *old, uint32_t id)
{
	struct task_key task = old->tasks.at[id].key;
	struct catalog_thread thread = *catalog_thread_of(old, id);
	const struct catalog_process *process = catalog_process_of(old, id);

	thread.key.process = key_table_intern(&catalog->processes, process->key);
	catalog->processes.at[thread.key.process] = *process;
	task.thread = key_table_intern(&catalog->threads, thread.key);
	catalog->threads.at[task.thread] = thread;
	return key_table_intern(&catalog->tasks, task);
}

static uint32_t keep_stack(struct catalog *catalog, struct old_tables *old, uint32_t id)
{
	AUTO_VECTOR u32_vector unseen = { 0 };

	for (; id != NO_ID && !old->frames[id]; id = old->catalog.frames.nodes.at[id].parent)
		vector_push(&unseen, id);
	uint32_t kept = id == NO_ID ? NO_ID : old->frames[id] - 1;

	while (unseen.count) {
		id = unseen.at[--unseen.count];
		uint32_t location = key_table_intern(
			&catalog->locations,
			old->catalog.locations.at[old->catalog.frames.nodes.at[id].label].key);

		kept = prefix_tree_extend(&catalog->frames, kept, location);
		old->frames[id] = kept + 1;
	}
	return kept;
}

#define MOVE_TABLE(to, from, table)                                                                \
	do {                                                                                       \
		memcpy(&(to)->table, &(from)->table, sizeof((to)->table));                         \
		memset(&(from)->table, 0, sizeof((from)->table));                                  \
	} while (0)

void profile_age(struct profile *profile, unsigned eighths)
{
	struct catalog *catalog = &profile->catalog;
	struct old_tables old = { .frames = must_calloc(catalog->frames.nodes.count,
							sizeof(*old.frames)) };
	cell_table cells = profile->cells;
	struct miss_support support = profile->miss_support;

	MOVE_TABLE(&old.catalog, catalog, processes);
	MOVE_TABLE(&old.catalog, catalog, threads);
	MOVE_TABLE(&old.catalog, catalog, tasks);
	MOVE_TABLE(&old.catalog, catalog, locations);
	MOVE_TABLE(&old.catalog, catalog, frames);
	profile->cells = (cell_table){ 0 };
	profile->cut_stacks = 0;
	profile->miss_support = (struct miss_support){ 0 };
	miss_support_add(&profile->miss_support, support, eighths);
	memset(profile->totals, 0, sizeof(profile->totals));
	decay(&cells, eighths);
	vector_each(cell, &cells) {
		if (!cell->cost.samples)
			continue;
		if (old.catalog.tasks.count)
			cell->key.task = keep_task(catalog, &old.catalog, cell->key.task);
		cell->key.stack = keep_stack(catalog, &old, cell->key.stack);
		cells_merge(&profile->cells, cell);
		profile_add_to_totals(profile, cell);
	}
	cells_free(&cells);
	catalog_free(&old.catalog);
	free(old.frames);
}
