#include "format/prec/batch_order.h"

#include "common/base/radix_sort.h"

struct rank {
	uint64_t major;
	uint64_t minor;
	uint32_t row;
};

typedef VECTOR(struct rank) rank_vector;

/* Ranks that tie keep their order. */
static void sort_ranks(rank_vector *ranks)
{
	size_t count = ranks->count;
	AUTO_FREE struct keyed_index *order = must_realloc(NULL, 2 * count, sizeof(*order));
	AUTO_FREE struct rank *unsorted = must_copy(ranks->at, count * sizeof(*unsorted));

	for (size_t i = 0; i < count; i++)
		order[i] = (struct keyed_index){ unsorted[i].minor, i };
	radix_sort(order, order + count, count);
	for (size_t i = 0; i < count; i++)
		order[i].key = unsorted[order[i].index].major;
	radix_sort(order, order + count, count);
	for (size_t i = 0; i < count; i++)
		ranks->at[i] = unsorted[order[i].index];
}

/* Moves the rows to the order of `ranks`, empties that, and returns each old row's new number. */
static uint32_t *rearrange_rows(void *rows, size_t size, rank_vector *ranks)
{
	AUTO_FREE char *old = must_copy(rows, ranks->count * size);
	uint32_t *renumbered = must_calloc(ranks->count, sizeof(*renumbered));

	for (size_t i = 0; i < ranks->count; i++) {
		memcpy((char *)rows + i * size, old + ranks->at[i].row * size, size);
		renumbered[ranks->at[i].row] = i;
	}
	ranks->count = 0;
	return renumbered;
}

#define rearrange(table, ranks) rearrange_rows((table)->at, sizeof(*(table)->at), ranks)

static void order_code(struct batch *batch, rank_vector *ranks)
{
	vector_each(function, &batch->functions)
		vector_push(ranks, { function->binary, function->start, ranks->count });
	sort_ranks(ranks);
	AUTO_FREE uint32_t *functions = rearrange(&batch->functions, ranks);

	vector_each(location, &batch->locations) {
		location->function = functions[location->function];
		vector_push(ranks, { location->function, location->offset, ranks->count });
	}
	sort_ranks(ranks);
	AUTO_FREE uint32_t *locations = rearrange(&batch->locations, ranks);

	vector_each(frame, &batch->frames)
		frame->location = locations[frame->location];
	vector_each(site, &batch->sites) {
		site->location = locations[site->location];
		if (site->caller != NO_ID)
			site->caller = locations[site->caller];
	}
}

/* Breadth first, so that the column of parents only ever rises. */
static void order_frames(struct batch *batch, rank_vector *ranks)
{
	AUTO_VECTOR rank_vector by_parent = { 0 };

	vector_each(frame, &batch->frames)
		vector_push(&by_parent,
			    { (uint32_t)(frame->parent + 1), frame->location, by_parent.count });
	sort_ranks(&by_parent);
	for (size_t done = 0; done <= ranks->count; done++) {
		uint64_t parent = done ? ranks->at[done - 1].row + 1 : 0;
		size_t child = vector_partition_point(rank, &by_parent, rank->major < parent);

		for (; child < by_parent.count && by_parent.at[child].major == parent; child++)
			vector_push(ranks, by_parent.at[child]);
	}
	AUTO_FREE uint32_t *frames = rearrange(&batch->frames, ranks);

	vector_each(frame, &batch->frames)
		if (frame->parent != NO_ID)
			frame->parent = frames[frame->parent];
	vector_each(site, &batch->sites)
		if (site->stack != NO_ID)
			site->stack = frames[site->stack];
}

/* The fewest samples that a site must have, for those that have them to fit in one byte. */
static uint32_t least_of_the_hottest(const uint32_t *counts, size_t sites)
{
	uint32_t with_count[UINT8_MAX + 1] = { 0 }, least = UINT8_MAX + 1;

	for (size_t i = 0; i < sites; i++)
		with_count[MIN(counts[i], UINT8_MAX)]++;
	for (size_t hot = 0; least && (hot += with_count[least - 1]) <= UINT8_MAX + 1;)
		least--;
	return least;
}

/* Numbers are compressed a byte at a time, so the hottest sites share a high byte of zero. */
static void order_sites(struct batch *batch, rank_vector *ranks)
{
	AUTO_FREE uint32_t *counts = must_calloc(batch->sites.count, sizeof(*counts));

	vector_each(site, &batch->columns[COLUMN_SITE])
		counts[*site]++;
	uint32_t least = least_of_the_hottest(counts, batch->sites.count);

	vector_each(site, &batch->sites) {
		uint64_t is_cold = counts[ranks->count] < least;
		uint64_t who = (uint64_t)site->task << 8 | site->event;
		uint64_t stack = (uint32_t)(site->stack + 1);

		vector_push(ranks,
			    { is_cold << 63 | stack << 32 | who, site->location, ranks->count });
	}
	sort_ranks(ranks);
	AUTO_FREE uint32_t *sites = rearrange(&batch->sites, ranks);

	vector_each(site, &batch->columns[COLUMN_SITE])
		*site = sites[*site];
}

/* One CPU's ticks are evenly spaced; those of several, interleaved, are not. */
static void order_samples(struct batch *batch)
{
	const u64_vector *cpus = &batch->columns[COLUMN_CPU];
	uint64_t last_cpu = 0;
	bool in_order = true;

	vector_each(cpu, cpus) {
		in_order &= *cpu >= last_cpu;
		last_cpu = MAX(last_cpu, *cpu);
	}
	if (in_order)
		return;
	AUTO_FREE uint32_t *next = must_calloc(last_cpu + 2, sizeof(*next));
	AUTO_FREE uint32_t *places = must_calloc(cpus->count, sizeof(*places));
	AUTO_VECTOR u64_vector spare = { 0 };

	vector_each(cpu, cpus)
		next[*cpu + 1]++;
	for (size_t cpu = 1; cpu <= last_cpu; cpu++)
		next[cpu] += next[cpu - 1];
	for (size_t i = 0; i < cpus->count; i++)
		places[i] = next[cpus->at[i]]++;
	for (int column = 0; column < COLUMN_COUNT; column++) {
		u64_vector old = batch->columns[column];

		vector_resize(&spare, old.count);
		for (size_t i = 0; i < old.count; i++)
			spare.at[places[i]] = old.at[i];
		batch->columns[column] = spare;
		spare = old;
	}
}

void batch_order(struct batch *batch)
{
	AUTO_VECTOR rank_vector ranks = { 0 };

	order_code(batch, &ranks);
	order_frames(batch, &ranks);
	order_sites(batch, &ranks);
	order_samples(batch);
}
