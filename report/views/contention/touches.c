#include "report/views/contention/touches.h"

#include "common/arch/instruction.h"
#include "report/profile/data_source.h"

#define LEAST_SPAN (10 * NS_PER_MS)

enum {
	/* More samples than this in a row mean that the line was handed over, and not fought for.
	 */
	LONGEST_TURN = 2,
	MOST_BETWEEN = 512,
	SPANS_TO_A_WRITE = 5,
};

static int compare_lines(const struct touch *a, const struct touch *b)
{
	return COMPARE(a->memory, b->memory) ?: COMPARE(a->space, b->space) ?: COMPARE(a->cell->data_binary, b->cell->data_binary) ?: COMPARE(a->cell->data_address / CACHE_LINE, b->cell->data_address / CACHE_LINE);
}

bool touches_share_line(const struct touch *a, const struct touch *b)
{
	return !compare_lines(a, b);
}

static int compare_touches(const void *left, const void *right)
{
	const struct touch *a = left, *b = right;

	return compare_lines(a, b) ?: COMPARE(a->cell->time, b->cell->time) ?: COMPARE(a->tid, b->tid) ?: COMPARE(a->cell->data_address, b->cell->data_address) ?: COMPARE(a->stores, b->stores);
}

static enum memory_kind memory_of(const struct catalog *catalog, const struct cell_key *cell)
{
	if (cell_data_is_shared(cell))
		return MEMORY_SHARED;
	bool is_kernels = cell->data_binary == NO_ID
				  ? is_kernel_address(cell_data_address(cell))
				  : binary_is_kernel(catalog->binaries.at[cell->data_binary].kind);

	return is_kernels ? MEMORY_KERNEL : MEMORY_PRIVATE;
}

static uint64_t space_of(const struct catalog *catalog, uint32_t task, enum memory_kind memory)
{
	if (memory != MEMORY_PRIVATE)
		return catalog_process_of(catalog, task)->key.recording;
	return (uint64_t)catalog_thread_of(catalog, task)->key.process << 32 |
	       catalog->tasks.at[task].key.execs;
}

static struct touch touch_of(const struct catalog *catalog, const struct cell *cell)
{
	enum memory_kind memory = memory_of(catalog, &cell->key);
	bool is_store = catalog->events.at[cell->key.event].role == ROLE_STORES ||
			data_source_is_store(cell->key.data_source);

	return (struct touch){
		.cell = &cell->key,
		.memory = memory,
		.space = space_of(catalog, cell->key.task, memory),
		.tid = catalog_thread_of(catalog, cell->key.task)->key.tid,
		.loads = !is_store,
		.stores = is_store || data_source_is_locked(cell->key.data_source),
		.is_hitm = data_source_is_hitm(cell->key.data_source),
		.cost = cell->cost,
	};
}

/* The timer gives such an instruction's sample to both events. */
static bool is_load_and_store(const struct touch *a, const struct touch *b)
{
	return a->loads && b->stores && a->tid == b->tid && a->cell->time == b->cell->time &&
	       a->cell->data_address == b->cell->data_address && touches_share_line(a, b);
}

struct cost touches_collect(struct workspace *workspace, touch_vector *touches)
{
	const struct catalog *catalog = &workspace->profile.catalog;
	struct cost total = { 0 };
	size_t kept = 0;

	vector_each(cell, &workspace->profile.cells) {
		if (!event_is_about_memory(&catalog->events.at[cell->key.event]) ||
		    !workspace_shows(workspace, cell))
			continue;
		if (!cell->key.data_address) {
			cost_add(&total, cell->cost);
			continue;
		}
		struct cost *cost = &vector_push(touches, touch_of(catalog, cell))->cost;

		if (!profile_counts_as_time(&workspace->profile, cell->key.event))
			cost->time = cost->miss = cost->unknown = 0;
	}
	vector_sort(touches, compare_touches);
	vector_each(touch, touches) {
		if (kept && is_load_and_store(&touches->at[kept - 1], touch)) {
			touches->at[kept - 1].stores = true;
			continue;
		}
		cost_add(&total, touch->cost);
		touches->at[kept++] = *touch;
	}
	touches->count = kept;
	return total;
}

struct thread_use {
	uint64_t key; /* the tid */
	size_t last;  /* its latest touch, plus one */
	uint64_t used;
	uint64_t written;
};

struct clash {
	uint32_t tid;
	uint32_t rival;
};

struct search {
	struct touch *touches;
	uint64_t span;
	u64_vector write_times;
	KEY_TABLE(struct thread_use) threads;
	VECTOR(struct clash) clashes;
};

static uint64_t span_for(const struct workspace *workspace, const struct touch *touch)
{
	bool is_timer =
		workspace->profile.catalog.events.at[touch->cell->event].source == SOURCE_TIMER &&
		!workspace->load->tally.by_weight;

	return MAX(LEAST_SPAN, is_timer ? 3 * (touch->cost.period / touch->cost.samples) : 0);
}

static bool is_near_write(const struct search *s, uint64_t time)
{
	uint64_t reach = SPANS_TO_A_WRITE * s->span;
	size_t next = vector_partition_point(write, &s->write_times, *write + reach < time);

	return next < s->write_times.count && s->write_times.at[next] <= time + reach;
}

/* Between two touches of one thread: that of another, if it came and went on another CPU. */
static struct touch *find_rival(const struct search *s, struct touch *before,
				const struct touch *after)
{
	struct touch *rival = NULL;
	size_t turn = 0;

	if (after->cell->time - before->cell->time > s->span || after - before > MOST_BETWEEN)
		return NULL;
	for (struct touch *other = before + 1; other < after; other++) {
		turn = other[-1].tid == other->tid ? turn + 1 : 1;
		if (turn > LONGEST_TURN)
			return NULL;
		if ((other->cell->cpu != after->cell->cpu || other->cell->cpu == MAX_CPUS) &&
		    (!rival || other->stores))
			rival = other;
	}
	return rival && is_near_write(s, after->cell->time) ? rival : NULL;
}

/* The hardware saw the line come from another core, so the nearest other thread stands for that. */
static struct touch *find_owner(const struct search *s, struct touch *touch, size_t count)
{
	size_t at = touch - s->touches;

	for (size_t distance = 1; distance < MOST_BETWEEN; distance++) {
		if (distance <= at && s->touches[at - distance].tid != touch->tid)
			return &s->touches[at - distance];
		if (at + distance < count && s->touches[at + distance].tid != touch->tid)
			return &s->touches[at + distance];
	}
	return NULL;
}

/* Zeroed if the instruction or its code is not known. */
static struct recovered_access access_of(struct workspace *workspace, const struct touch *touch)
{
	const struct cell_key *cell = touch->cell;
	const struct catalog_function *function =
		&workspace->profile.catalog.functions.at[cell->function];

	if (!blame_names_instruction(cell->blame) || function->key.unread)
		return (struct recovered_access){ 0 };
	return code_access_at(workspace->code, function->key.binary, cell_blamed_address(cell),
			      touch->loads ? ACCESS_LOAD : ACCESS_STORE);
}

static bool timer_has_stores(const event_vector *events)
{
	vector_each(event, events)
		if (event->role == ROLE_STORES && event->source == SOURCE_TIMER)
			return true;
	return false;
}

/*
 * PEBS and IBS report `incq (%rdi)` as a load, and so does a timer that is asked for loads alone.
 * One thread's line isn't worth the analysis.
 */
static void find_updates(struct workspace *workspace, struct touch *first, size_t count)
{
	const struct event *events = workspace->profile.catalog.events.at;
	bool lacks_stores = !timer_has_stores(&workspace->profile.catalog.events);
	size_t alone = 1;

	while (alone < count && first[alone].tid == first->tid)
		alone++;
	for (struct touch *touch = first; alone < count && touch < first + count; touch++)
		if (!touch->stores &&
		    (lacks_stores || event_has_levels(&events[touch->cell->event])))
			touch->stores = access_of(workspace, touch).stores;
}

static uint64_t bytes_touched(struct workspace *workspace, const struct touch *touch)
{
	uint32_t size = access_of(workspace, touch).shape.size;

	return (size >= CACHE_LINE ? UINT64_MAX : BIT(MAX(size, 1)) - 1)
	       << touch->cell->data_address % CACHE_LINE;
}

/* What a thread does while it sets up or sums up says nothing about the fight. */
static uint64_t count_overlapping(struct workspace *workspace, struct search *s, size_t count)
{
	uint64_t overlapping = 0;

	for (struct touch *touch = s->touches; touch < s->touches + count; touch++) {
		struct thread_use *thread = key_table_get(&s->threads, touch->tid);

		touch->bytes = bytes_touched(workspace, touch);
		thread->used |= touch->clashes ? touch->bytes : 0;
		thread->written |= touch->clashes && (touch->stores || !s->write_times.count)
					   ? touch->bytes
					   : 0;
	}
	vector_each(clash, &s->clashes) {
		struct thread_use one = *key_table_get(&s->threads, clash->tid),
				  other = *key_table_get(&s->threads, clash->rival);

		overlapping += one.written & other.used || other.written & one.used;
	}
	return overlapping;
}

struct clash_counts touches_find_clashes(struct workspace *workspace, struct touch *first,
					 size_t count)
{
	struct search s = { .touches = first, .span = span_for(workspace, first) };

	find_updates(workspace, first, count);
	for (size_t i = 0; i < count; i++)
		if (first[i].stores)
			vector_push(&s.write_times, first[i].cell->time);
	for (size_t i = 0; i < count; i++) {
		struct thread_use *thread = key_table_get(&s.threads, first[i].tid);
		struct touch *rival =
			thread->last ? find_rival(&s, &first[thread->last - 1], &first[i]) : NULL;

		thread->last = i + 1;
		if (!rival && first[i].is_hitm)
			rival = find_owner(&s, &first[i], count);
		if (!rival)
			continue;
		first[i].clashes = rival->clashes = true;
		vector_push(&s.clashes, { first[i].tid, rival->tid });
	}
	struct clash_counts counts = { s.clashes.count,
				       s.clashes.count ? count_overlapping(workspace, &s, count)
						       : 0 };

	vector_free(&s.write_times);
	key_table_free(&s.threads);
	vector_free(&s.clashes);
	return counts;
}
