#include "report/views/contention/contention.h"

#include "common/base/numbers.h"
#include "common/base/text.h"

enum {
	FEWEST_CLASHES = 5,
	/* A line that changes owner now and then has a few clashes too, at the changes. */
	MOST_TOUCHES_A_CLASH = 50,
	MOST_SOURCES = 4,
};

struct source_cost {
	struct {
		const char *text;
		uint64_t member;
	} key;
	uint64_t period;
	struct location_key place;
};

typedef KEY_TABLE(struct source_cost) source_table;

/* The touches of a line that differ only in their time and CPU. */
struct line_use {
	struct {
		uint32_t line; /* among those that clash */
		uint32_t site;
		uint32_t offset;
		uint32_t loads;
	} key;
	struct touch touch; /* any of them, but it stores if any does */
	uint64_t touches;
	/* Of those that the filters keep. */
	struct cost cost;
	uint64_t hitm;
};

struct gathering {
	struct contention *contention;
	struct touches touches;
	struct clashes clashes;
	KEY_TABLE(struct line_use) uses;
	struct line_use *last; /* that of the last touch; or NULL */
};

static const char *source_of(struct workspace *workspace, const struct cell_key *cell)
{
	struct catalog *catalog = &workspace->profile.catalog;
	struct catalog_function function = catalog->functions.at[cell->function];
	struct source_line where = function.key.unread
					   ? (struct source_line){ 0 }
					   : code_line_at(workspace->code, function.key.binary,
							  cell_blamed_address(cell));
	const char *name = catalog_function_name(catalog, cell->function);
	AUTO_FREE char *text =
		where.file ? must_format("%s %s:%u", name, text_base_name(where.file), where.line)
			   : NULL;

	return text ? catalog_printable(catalog, text) : name;
}

static struct shared_member *member_for(struct touches *touches, struct contended_line *line,
					const struct touch *touch)
{
	struct workspace *workspace = touches->workspace;
	struct cell_key cell = touches->sites.at[touch->site].key;

	cell.data_address = touch->address;
	struct typed_access access = typing_with_caller(workspace->typing, &cell);
	struct shared_member wanted = {
		.offset = touch->address % CACHE_LINE,
		.size = __builtin_popcountll(touch_bytes(touches, touch)),
		.name = typing_member_label(workspace->typing, &access),
		.spot = access.spot,
	};

	vector_each(member, &line->members)
		if (member->offset == wanted.offset && member->size == wanted.size &&
		    member->name == wanted.name)
			return member;
	return vector_push(&line->members, wanted);
}

static int compare_sources(const void *left, const void *right)
{
	const struct source_cost *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: strcmp(a->key.text, b->key.text);
}

static int compare_members(const void *left, const void *right)
{
	const struct shared_member *a = left, *b = right;

	return COMPARE(a->offset, b->offset) ?: COMPARE(a->size, b->size) ?: strcmp(a->name, b->name);
}

static void add_contender(const struct catalog *catalog, struct contended_line *line,
			  const struct touch_site *site)
{
	const struct catalog_process *process = catalog_process_of(catalog, site->key.task);
	uint32_t pid = process->key.pid;
	size_t at = vector_partition_point(known, &line->processes, known->pid < pid);

	if (at == line->processes.count || line->processes.at[at].pid != pid)
		vector_insert(&line->processes, at,
			      (struct contender){ .pid = pid, .name = process->name.text });
	number_set_add(&line->processes.at[at].tids, site->tid);
}

static const char *object_of(struct catalog *catalog, const struct space *space,
			     const struct clashing_line *line)
{
	const char *name = space->key.memory == MEMORY_SHARED
				   ? catalog->binaries.at[space->key.binary].paths.at[0]
				   : line->global;

	return name && *name ? catalog_printable(catalog, name) : NULL;
}

static void describe_members(struct touches *touches, struct contended_line *line,
			     const struct line_use *first, const struct line_use *end)
{
	struct workspace *workspace = touches->workspace;
	source_table sources = { 0 };

	for (const struct line_use *use = first; use < end; use++) {
		const struct touch_site *site = &touches->sites.at[use->key.site];
		struct shared_member *member = member_for(touches, line, &use->touch);

		cost_add(&member->cost, use->cost);
		line->hitm += use->hitm;
		add_contender(&workspace->profile.catalog, line, site);
		if (use->touch.loads)
			number_set_add(&member->readers, site->tid);
		if (touch_stores(touches, &use->touch))
			number_set_add(&member->writers, site->tid);
		struct source_cost *source = key_table_get(
			&sources, { source_of(workspace, &site->key), member - line->members.at });

		if (use->cost.period >= source->period)
			source->place = (struct location_key){ cell_blamed_address(&site->key),
							       site->key.function };
		source->period += use->cost.period;
	}
	vector_sort(&sources, compare_sources);
	vector_each(source, &sources) {
		struct shared_member *member = &line->members.at[source->key.member];

		if (member->sources.count == MOST_SOURCES)
			continue;
		vector_push(&member->sources, source->key.text);
		vector_push(&member->places, source->place);
	}
	key_table_free(&sources);
	vector_sort(&line->members, compare_members);
	vector_each(process, &line->processes)
		line->threads += process->tids.count;
}

static void examine_line(struct gathering *g, const struct line_use *first,
			 const struct line_use *end)
{
	struct contention *contention = g->contention;
	struct workspace *workspace = contention->workspace;
	const struct clashing_line *clashing = &g->clashes.lines.at[first->key.line];
	const struct space *space = &g->touches.spaces.at[clashing->key.space];
	struct cost cost = { 0 };
	uint64_t touches = 0;

	for (const struct line_use *use = first; use < end; use++) {
		cost_add(&cost, use->cost);
		touches += use->touches;
	}
	double share = MAX(percent_of(cost.period, contention->total.period),
			   percent_of(cost.time, contention->whole_time));

	if (!cost.samples || share < workspace->display.percent_limit ||
	    clashing->clashes * MOST_TOUCHES_A_CLASH < touches)
		return;
	struct contended_line line = {
		.memory = space->key.memory,
		.address = cell_data_address(
			&(struct cell_key){ .data_address = clashing->key.address }),
		.object = object_of(&workspace->profile.catalog, space, clashing),
		.is_true_sharing = 2 * clashing->overlapping >= clashing->clashes,
		.cost = cost,
	};

	workspace->shows_kernel_data |= line.memory == MEMORY_KERNEL;
	describe_members(&g->touches, vector_push(&contention->lines, line), first, end);
}

static void gather_sample(void *context, struct replayed_sample sample)
{
	struct gathering *g = context;
	const struct touch *touch = &g->touches.last;
	enum touch_verdict verdict = touches_read(&g->touches, sample);

	if (verdict == TOUCH_STORES_TOO && g->last)
		g->last->touch.stores = true;
	if (verdict != TOUCH_NEW)
		return;
	const struct clashing_line *line = key_table_find(&g->clashes.lines, touch_line(touch));
	struct cost cost = sample.cell->cost;

	g->last = line ? key_table_get(&g->uses, { line - g->clashes.lines.at, touch->site,
						   touch->address % CACHE_LINE, touch->loads })
		       : NULL;
	if (!g->last)
		return;
	bool stores = g->last->touch.stores || touch->stores;

	if (!profile_counts_as_time(&g->contention->workspace->profile, sample.cell->key.event))
		cost.time = cost.miss = cost.unknown = 0;
	g->last->touch = *touch;
	g->last->touch.stores = stores;
	g->last->touches++;
	if (!sample.is_shown)
		return;
	g->last->hitm += touch->is_hitm;
	cost_add(&g->last->cost, cost);
}

static void add_up(struct contention *contention, struct cost repeats)
{
	struct workspace *workspace = contention->workspace;
	const struct profile *profile = &workspace->profile;

	contention->whole_time = profile_busy(profile, profile->totals).time;
	vector_each(cell, &profile->cells)
		if (event_is_about_memory(&profile->catalog.events.at[cell->key.event]) &&
		    workspace_shows(workspace, cell))
			cost_add(&contention->total, cell->cost);
	contention->total.period -= MIN(repeats.period, contention->total.period);
	contention->total.samples -= MIN(repeats.samples, contention->total.samples);
}

static int compare_uses(const void *left, const void *right)
{
	return COMPARE(((const struct line_use *)left)->key.line,
		       ((const struct line_use *)right)->key.line);
}

static int compare_lines(const void *left, const void *right)
{
	const struct contended_line *a = left, *b = right;

	return COMPARE(b->cost.time, a->cost.time) ?: COMPARE(b->cost.period, a->cost.period) ?: COMPARE(a->processes.at->pid, b->processes.at->pid) ?: COMPARE(a->address, b->address) ?: strcmp(a->object ?: "", b->object ?: "");
}

static void gathering_free(struct gathering *g)
{
	touches_free(&g->touches);
	key_table_free(&g->clashes.lines);
	key_table_free(&g->uses);
}

/*
 * One replay finds the lines. Only then can another add up all that touched them. Both see past
 * the filters, which may hide a thread's rivals.
 */
struct error *contention_find(struct contention *contention, struct workspace *workspace)
{
	AUTO(gathering_free) struct gathering g = { contention, .touches.workspace = workspace };

	contention->workspace = workspace;
	TRY(clashes_find(&g.clashes, &g.touches));
	contention->first_time = g.clashes.first_time;
	contention->last_time = g.clashes.last_time;
	contention->with_address = g.clashes.touches;
	add_up(contention, g.clashes.repeats);
	key_table_retain(line, &g.clashes.lines, line->clashes >= FEWEST_CLASHES);
	if (!g.clashes.lines.count)
		return NULL;
	touches_rewind(&g.touches);
	TRY(workspace_replay(workspace, (struct replay){ &g, gather_sample, .sees_all = true }));
	vector_sort(&g.uses, compare_uses);
	for (size_t first = 0, end = 0; first < g.uses.count; first = end) {
		while (end < g.uses.count && g.uses.at[end].key.line == g.uses.at[first].key.line)
			end++;
		examine_line(&g, g.uses.at + first, g.uses.at + end);
	}
	vector_sort(&contention->lines, compare_lines);
	return NULL;
}

void contention_free(struct contention *contention)
{
	vector_each(line, &contention->lines) {
		vector_each(member, &line->members) {
			vector_free(&member->readers);
			vector_free(&member->writers);
			vector_free(&member->sources);
			vector_free(&member->places);
		}
		vector_free(&line->members);
		vector_each(process, &line->processes)
			vector_free(&process->tids);
		vector_free(&line->processes);
	}
	vector_free(&contention->lines);
}

uint64_t contention_miss_time(const struct contention *contention, const struct type *type)
{
	uint64_t time = 0;

	vector_each(line, &contention->lines)
		vector_each(member, &line->members)
			if (member->spot.type && type_same_with_name(member->spot.type, type))
				time += member->cost.miss;
	return time;
}
