#include "report/views/timeline/lanes.h"

#include "common/base/numbers.h"
#include "report/output/json.h"

enum {
	MOST_LANES = 32
};

struct busy_thread {
	uint32_t thread;
	uint64_t samples;
	uint64_t waits;
	uint64_t place; /* by recording, process and tid */
	uint64_t generation;
};

static int compare_places(const void *left, const void *right)
{
	const struct busy_thread *a = left, *b = right;

	return COMPARE(a->place, b->place) ?: COMPARE(a->generation, b->generation);
}

static int compare_samples(const void *left, const void *right)
{
	const struct busy_thread *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(b->waits, a->waits) ?: compare_places(a, b);
}

void lanes_choose(struct lanes *lanes)
{
	struct workspace *workspace = lanes->workspace;
	const struct catalog *catalog = &workspace->profile.catalog;
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);
	AUTO_VECTOR VECTOR(struct busy_thread) all = { 0 };
	size_t count = 0;

	vector_reserve(&all, catalog->threads.count);
	vector_each(thread, &catalog->threads) {
		__auto_type process = catalog->processes.at[thread->key.process].key;

		/* Pids have 22 bits. */
		vector_push(&all, { thread - catalog->threads.at,
				    .place = (uint64_t)process.recording << 44 ^
					     (uint64_t)process.pid << 22 ^ thread->key.tid,
				    .generation = process.generation });
	}
	vector_each(cell, &workspace->profile.cells) {
		struct busy_thread *own = &all.at[catalog->tasks.at[cell->key.task].key.thread];

		if (!workspace_counts(workspace, &paths, cell))
			continue;
		count += !own->samples && !own->waits;
		*(catalog->events.at[cell->key.event].flags & EVENT_IS_WAITING ? &own->waits
									       : &own->samples) +=
			cell->cost.samples;
	}
	vector_sort(&all, compare_samples);
	all.count = MIN(count, MOST_LANES);
	vector_sort(&all, compare_places);
	while (lanes->of_thread.count < catalog->threads.count)
		vector_push(&lanes->of_thread, all.count);
	vector_each(own, &all) {
		lanes->of_thread.at[own->thread] = lanes->threads.count;
		vector_push(&lanes->threads, own->thread);
	}
	lanes->other_threads = count - all.count;
	lanes->by_thread.width = lanes->by_cpu.width = metric_count(workspace);
}

void lanes_add(struct lanes *lanes, const struct cell_key *cell, uint32_t tick,
	       const uint64_t *values)
{
	const struct catalog *catalog = &lanes->workspace->profile.catalog;
	uint32_t thread = catalog->tasks.at[cell->task].key.thread;

	series_add(&lanes->by_thread,
		   thread < lanes->of_thread.count ? lanes->of_thread.at[thread]
						   : lanes->threads.count,
		   tick, values);
	/* A thread that waits is on no CPU. */
	if (cell->cpu < MAX_CPUS && !(catalog->events.at[cell->event].flags & EVENT_IS_WAITING))
		series_add(&lanes->by_cpu, cell->cpu, tick, values);
}

/* Takes `name`. `count` is how many threads or CPUs share the lane. */
static void add_lane(json_object *group, char *name, size_t count)
{
	json_object *lane = json_append(group, "lanes", json_object_new_object());

	json_put_text(lane, "name", name);
	json_put_number(lane, "count", count);
	free(name);
}

static void put_threads(json_object *group, const struct lanes *lanes, size_t tick_count)
{
	const struct catalog *catalog = &lanes->workspace->profile.catalog;

	vector_each(id, &lanes->threads) {
		const struct catalog_thread *thread = &catalog->threads.at[*id];

		add_lane(group, must_format("%d:%s", (int32_t)thread->key.tid, thread->name.text),
			 1);
	}
	if (lanes->other_threads)
		add_lane(group, must_format("%zu more", lanes->other_threads),
			 lanes->other_threads);
	json_put(group, "values", series_to_json(&lanes->by_thread, tick_count));
}

/* On a large machine, neighbours share a lane. */
static void put_cpus(json_object *group, const struct lanes *lanes, size_t tick_count)
{
	AUTO_FREE uint32_t *lane_of_cpu = must_calloc(MAX_CPUS, sizeof(*lane_of_cpu));
	AUTO_VECTOR u32_vector cpus = { 0 };

	vector_each(entry, &lanes->by_cpu.keys)
		number_set_add(&cpus, entry->key.node);
	size_t share = (cpus.count + MOST_LANES - 1) / MOST_LANES;

	for (size_t first = 0; first < cpus.count; first += share) {
		size_t end = MIN(first + share, cpus.count);

		for (size_t i = first; i < end; i++)
			lane_of_cpu[cpus.at[i]] = first / share;
		add_lane(group,
			 end - first > 1
				 ? must_format("CPUs %u-%u", cpus.at[first], cpus.at[end - 1])
				 : must_format("CPU %u", cpus.at[first]),
			 end - first);
	}
	AUTO(series_free) struct series merged = series_mapped(&lanes->by_cpu, lane_of_cpu);

	json_put(group, "values", series_to_json(&merged, tick_count));
}

void lanes_to_json(const struct lanes *lanes, size_t tick_count, json_object *object)
{
	put_threads(json_put(object, "threads", json_object_new_object()), lanes, tick_count);
	put_cpus(json_put(object, "cpus", json_object_new_object()), lanes, tick_count);
}

void lanes_free(struct lanes *lanes)
{
	vector_free(&lanes->threads);
	vector_free(&lanes->of_thread);
	series_free(&lanes->by_thread);
	series_free(&lanes->by_cpu);
}
