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
};

typedef KEY_TABLE(struct source_cost) source_table;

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

static struct shared_member *member_for(struct workspace *workspace, struct contended_line *line,
					const struct touch *touch)
{
	struct typed_access access = typing_with_caller(workspace->typing, touch->cell);
	struct shared_member wanted = {
		.offset = touch->cell->data_address % CACHE_LINE,
		.size = __builtin_popcountll(touch->bytes),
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
			  const struct touch *touch)
{
	const struct catalog_process *process = catalog_process_of(catalog, touch->cell->task);
	uint32_t pid = process->key.pid;
	size_t at = vector_partition_point(known, &line->processes, known->pid < pid);

	if (at == line->processes.count || line->processes.at[at].pid != pid)
		vector_insert(&line->processes, at,
			      (struct contender){ .pid = pid, .name = process->name.text });
	number_set_add(&line->processes.at[at].tids, touch->tid);
}

static const char *object_of(struct workspace *workspace, const struct touch *first, size_t count)
{
	struct catalog *catalog = &workspace->profile.catalog;
	uint32_t binary = first->cell->data_binary;
	const char *name = NULL;

	if (first->memory == MEMORY_SHARED)
		name = catalog->binaries.at[binary].paths.at[0];
	for (size_t i = 0; !name && binary != NO_ID && i < count; i++)
		if (first[i].clashes)
			name = code_global_at(workspace->code, binary, first[i].cell->data_address)
				       .name;
	return name && *name ? catalog_printable(catalog, name) : NULL;
}

static void describe_line(struct workspace *workspace, struct contended_line *line,
			  const struct touch *first, size_t count)
{
	source_table sources = { 0 };

	for (const struct touch *touch = first; touch < first + count; touch++) {
		struct shared_member *member = member_for(workspace, line, touch);

		cost_add(&line->cost, touch->cost);
		cost_add(&member->cost, touch->cost);
		line->hitm += touch->is_hitm ? touch->cost.samples : 0;
		add_contender(&workspace->profile.catalog, line, touch);
		if (touch->loads)
			number_set_add(&member->readers, touch->tid);
		if (touch->stores)
			number_set_add(&member->writers, touch->tid);
		key_table_get(&sources,
			      { source_of(workspace, touch->cell), member - line->members.at })
			->period += touch->cost.period;
	}
	vector_sort(&sources, compare_sources);
	vector_each(source, &sources)
		if (line->members.at[source->key.member].sources.count < MOST_SOURCES)
			vector_push(&line->members.at[source->key.member].sources,
				    source->key.text);
	key_table_free(&sources);
	vector_sort(&line->members, compare_members);
	vector_each(process, &line->processes)
		line->threads += process->tids.count;
	line->memory = first->memory;
	line->object = object_of(workspace, first, count);
	line->address = cell_data_address(first->cell) / CACHE_LINE * CACHE_LINE;
}

static void examine_line(struct contention *contention, struct touch *first, size_t count)
{
	struct workspace *workspace = contention->workspace;
	struct cost cost = { 0 };

	for (size_t i = 0; i < count; i++)
		cost_add(&cost, first[i].cost);
	contention->with_address += cost.samples;
	double share = MAX(percent_of(cost.period, contention->total.period),
			   percent_of(cost.time, contention->whole_time));

	if (count < FEWEST_CLASHES || share < workspace->display.percent_limit)
		return;
	struct clash_counts clashes = touches_find_clashes(workspace, first, count);

	if (clashes.all < FEWEST_CLASHES || clashes.all * MOST_TOUCHES_A_CLASH < count)
		return;
	describe_line(workspace,
		      vector_push(&contention->lines,
				  { .is_true_sharing = 2 * clashes.overlapping >= clashes.all }),
		      first, count);
}

static int compare_lines(const void *left, const void *right)
{
	const struct contended_line *a = left, *b = right;

	return COMPARE(b->cost.time, a->cost.time) ?: COMPARE(b->cost.period, a->cost.period) ?: COMPARE(a->processes.at->pid, b->processes.at->pid) ?: COMPARE(a->address, b->address) ?: strcmp(a->object ?: "", b->object ?: "");
}

void contention_find(struct contention *contention, struct workspace *workspace)
{
	AUTO_VECTOR touch_vector touches = { 0 };

	contention->workspace = workspace;
	contention->whole_time = profile_busy(&workspace->profile, workspace->profile.totals).time;
	contention->total = touches_collect(workspace, &touches);
	for (size_t first = 0, end; first < touches.count; first = end) {
		for (end = first + 1; end < touches.count &&
				      touches_share_line(&touches.at[first], &touches.at[end]);)
			end++;
		examine_line(contention, &touches.at[first], end - first);
	}
	vector_sort(&contention->lines, compare_lines);
}

void contention_free(struct contention *contention)
{
	vector_each(line, &contention->lines) {
		vector_each(member, &line->members) {
			vector_free(&member->readers);
			vector_free(&member->writers);
			vector_free(&member->sources);
		}
		vector_free(&line->members);
		vector_each(process, &line->processes)
			vector_free(&process->tids);
		vector_free(&line->processes);
	}
	vector_free(&contention->lines);
}
