#include "report/views/contention/clashes.h"

#include "common/base/radix_sort.h"

#define LEAST_SPAN (10 * NS_PER_MS)

enum {
	WINDOW_TOUCHES = 1 << 18,
	/* More samples than this in a row mean that the line was handed over, and not fought for.
	 */
	LONGEST_TURN = 2,
	MOST_BETWEEN = 512,
	SPANS_TO_A_WRITE = 5,
};

/* What a thread does while it sets up or sums up says nothing, so only clashes count here. */
struct thread_use {
	struct {
		uint32_t line;
		uint32_t tid;
	} key;
	uint64_t used;
	uint64_t written;
};

struct rivalry {
	struct {
		uint32_t line;
		uint32_t tid;
		uint32_t rival;
	} key;
	uint64_t clashes;
};

/* A touch of the line that is being searched. */
struct turn {
	struct touch touch;
	uint32_t tid;
	bool clashes;
};

struct search {
	struct clashes *found;
	struct touches *touches;
	KEY_TABLE(struct thread_use) uses;
	KEY_TABLE(struct rivalry) rivalries;
	/* Of one window. */
	VECTOR(struct touch) window;
	bool has_last; /* it ends with the last touch that was read */
	KEY_TABLE(struct window_line {
		struct line_key key;
		uint32_t tid;
		bool has_company;
	}) lines;
	u32_vector line_of;
	keyed_index_vector order;
	/* Of one line in that. */
	VECTOR(struct turn) turns;
	uint64_t span;
	u64_vector write_times;
};

static uint64_t span_for(const struct touches *touches, const struct touch *touch)
{
	const struct workspace *workspace = touches->workspace;
	const struct touch_site *site = &touches->sites.at[touch->site];
	bool is_timer =
		workspace->profile.catalog.events.at[site->key.event].source == SOURCE_TIMER &&
		!workspace->load->tally.by_weight;

	return MAX(LEAST_SPAN, is_timer ? 3 * site->period : 0);
}

static bool is_near_write(const struct search *s, uint64_t time)
{
	uint64_t reach = SPANS_TO_A_WRITE * s->span;
	size_t next = vector_partition_point(write, &s->write_times, *write + reach < time);

	return next < s->write_times.count && s->write_times.at[next] <= time + reach;
}

/* Between two touches of one thread: that of another, if it came and went on another CPU. */
static struct turn *find_rival(const struct search *s, struct turn *before,
			       const struct turn *after)
{
	struct turn *rival = NULL;
	size_t in_a_row = 0;

	if (after->touch.time - before->touch.time > s->span || after - before > MOST_BETWEEN)
		return NULL;
	for (struct turn *other = before + 1; other < after; other++) {
		in_a_row = other[-1].tid == other->tid ? in_a_row + 1 : 1;
		if (in_a_row > LONGEST_TURN)
			return NULL;
		if ((other->touch.cpu != after->touch.cpu || other->touch.cpu == MAX_CPUS) &&
		    (!rival || other->touch.stores))
			rival = other;
	}
	return rival && (after->touch.stores || is_near_write(s, after->touch.time)) ? rival : NULL;
}

/* The hardware saw the line come from another core, so the nearest other thread stands for that. */
static struct turn *find_owner(const struct search *s, size_t at)
{
	struct turn *turns = s->turns.at;

	for (size_t distance = 1; distance < MOST_BETWEEN; distance++) {
		if (distance <= at && turns[at - distance].tid != turns[at].tid)
			return &turns[at - distance];
		if (at + distance < s->turns.count && turns[at + distance].tid != turns[at].tid)
			return &turns[at + distance];
	}
	return NULL;
}

/* Marks the turns that took part. Returns the line's id among those that clash, or NO_ID. */
static uint32_t mark_clashes(struct search *s)
{
	KEY_TABLE(struct {
		uint32_t key; /* the tid */
		struct turn *last;
	}) threads = { 0 };
	uint32_t line = NO_ID;

	vector_each(turn, &s->turns) {
		struct turn **last = &key_table_get(&threads, turn->tid)->last;
		struct turn *rival = *last ? find_rival(s, *last, turn) : NULL;

		*last = turn;
		if (!rival && turn->touch.is_hitm)
			rival = find_owner(s, turn - s->turns.at);
		if (!rival)
			continue;
		turn->clashes = rival->clashes = true;
		if (line == NO_ID)
			line = key_table_intern(&s->found->lines, touch_line(&turn->touch));
		key_table_get(&s->rivalries, { line, turn->tid, rival->tid })->clashes++;
	}
	key_table_free(&threads);
	return line;
}

static void note_use(struct search *s, uint32_t id, const struct turn *turn)
{
	struct clashing_line *line = &s->found->lines.at[id];
	struct thread_use *use = key_table_get(&s->uses, { id, turn->tid });
	uint32_t binary = s->touches->spaces.at[line->key.space].key.binary;
	uint64_t bytes = touch_bytes(s->touches, &turn->touch),
		 offset = BIT(turn->touch.address % CACHE_LINE);

	use->used |= bytes;
	use->written |= turn->touch.stores ? bytes : 0;
	if (!line->global && binary != NO_ID && !(line->named_offsets & offset) &&
	    s->touches->spaces.at[line->key.space].key.memory != MEMORY_SHARED)
		line->global =
			code_global_at(s->touches->workspace->code, binary, turn->touch.address)
				.name;
	line->named_offsets |= offset;
}

static int compare_turns(const void *left, const void *right)
{
	const struct turn *a = left, *b = right;

	return COMPARE(a->touch.time, b->touch.time) ?: COMPARE(a->tid, b->tid) ?: COMPARE(a->touch.address, b->touch.address) ?: COMPARE(a->touch.stores, b->touch.stores);
}

/* They are in order of time, but for ties. */
static void search_line(struct search *s, const struct keyed_index *order, size_t count)
{
	s->turns.count = s->write_times.count = 0;
	for (size_t i = 0, tie = 0; i < count; i++) {
		const struct touch *touch = &s->window.at[order[i].index];

		vector_push(&s->turns, { *touch, .tid = s->touches->sites.at[touch->site].tid });
		if (i + 1 < count && s->window.at[order[i + 1].index].time == touch->time)
			continue;
		if (tie < i)
			qsort(s->turns.at + tie, i + 1 - tie, sizeof(struct turn), compare_turns);
		tie = i + 1;
	}
	vector_each(turn, &s->turns) {
		turn->touch.stores = touch_stores(s->touches, &turn->touch);
		if (turn->touch.stores)
			vector_push(&s->write_times, turn->touch.time);
	}
	s->span = span_for(s->touches, &s->window.at[order->index]);
	uint32_t line = mark_clashes(s);

	if (line == NO_ID)
		return;
	s->found->lines.at[line].has_writes |= s->write_times.count > 0;
	vector_each(turn, &s->turns)
		if (turn->clashes)
			note_use(s, line, turn);
}

/* Lists the touches of the lines that several threads touched, by line and then by time. */
static void order_window(struct search *s)
{
	bool added;

	key_table_clear(&s->lines);
	s->line_of.count = s->order.count = 0;
	vector_each(touch, &s->window) {
		struct window_line *line = key_table_add(&s->lines, &added, touch_line(touch));
		uint32_t tid = s->touches->sites.at[touch->site].tid;

		line->has_company |= !added && line->tid != tid;
		line->tid = tid;
		vector_push(&s->line_of, line - s->lines.at);
	}
	for (size_t i = 0; i < s->window.count; i++)
		if (s->lines.at[s->line_of.at[i]].has_company)
			vector_push(&s->order, { s->window.at[i].time, i });
	vector_reserve(&s->order, 2 * s->order.count);
	radix_sort(s->order.at, s->order.at + s->order.count, s->order.count);
	vector_each(place, &s->order)
		place->key = s->line_of.at[place->index];
	radix_sort(s->order.at, s->order.at + s->order.count, s->order.count);
}

static void search_window(struct search *s)
{
	order_window(s);
	for (size_t first = 0, end; first < s->order.count; first = end) {
		end = keyed_run_end(s->order.at, first, s->order.count);
		search_line(s, s->order.at + first, end - first);
	}
	s->window.count = 0;
	s->has_last = false;
}

static void see_sample(void *context, struct replayed_sample sample)
{
	struct search *s = context;
	const struct touch *touch = &s->touches->last;

	if (sample.cell->key.data_address) {
		s->found->first_time = MIN(s->found->first_time, sample.cell->key.time);
		s->found->last_time = MAX(s->found->last_time, sample.cell->key.time);
	}
	enum touch_verdict verdict = touches_read(s->touches, sample);

	if (verdict == TOUCH_STORES_TOO) {
		if (sample.is_shown)
			cost_add(&s->found->repeats, sample.cell->cost);
		if (s->has_last)
			vector_last(&s->window).stores = true;
	} else if (verdict == TOUCH_NEW) {
		s->found->touches += sample.is_shown;
		s->has_last = !s->touches->spaces.at[touch->space].has_one_thread;
		if (s->has_last)
			vector_push(&s->window, *touch);
	}
}

static void end_batch(void *context)
{
	struct search *s = context;

	if (s->window.count >= WINDOW_TOUCHES)
		search_window(s);
}

/* If only HITMs tell of writes, any byte that was used may have been written. */
static void count_clashes(struct search *s)
{
	vector_each(rivalry, &s->rivalries) {
		struct clashing_line *line = &s->found->lines.at[rivalry->key.line];
		struct thread_use one = *key_table_get(&s->uses,
						       { rivalry->key.line, rivalry->key.tid }),
				  other = *key_table_get(&s->uses,
							 { rivalry->key.line, rivalry->key.rival });
		uint64_t written = line->has_writes ? one.written | other.written : UINT64_MAX;

		line->clashes += rivalry->clashes;
		line->overlapping += one.used & other.used & written ? rivalry->clashes : 0;
	}
}

static void search_free(struct search *s)
{
	key_table_free(&s->uses);
	key_table_free(&s->rivalries);
	vector_free(&s->window);
	key_table_free(&s->lines);
	vector_free(&s->line_of);
	vector_free(&s->order);
	vector_free(&s->turns);
	vector_free(&s->write_times);
}

struct error *clashes_find(struct clashes *clashes, struct touches *touches)
{
	AUTO(search_free) struct search s = { .found = clashes, .touches = touches };

	clashes->first_time = UINT64_MAX;
	TRY(workspace_replay(touches->workspace,
			     (struct replay){ &s, see_sample, end_batch, .sees_all = true }));
	search_window(&s);
	count_clashes(&s);
	return NULL;
}
