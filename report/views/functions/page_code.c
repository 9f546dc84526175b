#include "report/views/functions/page_code.h"

#include "report/output/cutoff.h"
#include "report/output/sums.h"

#define LEAST_PERCENT 0.5 /* of the function, for a line to be shown with its neighbours */

enum {
	NEIGHBOURS = 3,
	MOST_INSTRUCTIONS = 1000,
	LONGEST_SOURCE = 300,
};

struct coded_line {
	struct line_key {
		const char *file;
		uint64_t number;
	} key;
	const char *source;
	struct cost *costs;
	bool is_shown;
	uint32_t place; /* on the page */
};

struct accessed {
	uint64_t key;	    /* the address */
	const char *member; /* NULL unless all of its samples agree */
};

struct listing_for_page {
	struct workspace *workspace;
	struct annotation *annotation;
	KEY_TABLE(struct coded_line) lines;
	KEY_TABLE(struct accessed) members;
};

/* Not the greatest share, or whatever has one sample of a rare event would come first. */
double page_code_claim(const struct workspace *workspace, const struct cost *costs)
{
	return MAX(metric_percent(workspace, metric_of_run(workspace), costs),
		   metric_percent(workspace, metric_for_order(workspace, true), costs));
}

/* An interpreter's loop is warm throughout, and would leave no room for any other function. */
static void fold_to_fit(const struct workspace *workspace, struct annotation *annotation)
{
	struct annotated_instruction *all = annotation->instructions.at;
	size_t count = annotation->instructions.count, shown = 0;
	struct cutoff cutoff = { 0 };

	vector_each(at, &annotation->instructions)
		shown += !at->is_cold;
	if (shown <= MOST_INSTRUCTIONS)
		return;
	vector_each(at, &annotation->instructions) {
		cutoff_add(&cutoff, page_code_claim(workspace, at->costs), 1 + 2 * NEIGHBOURS);
		at->is_cold = true;
	}
	double least = cutoff_least(&cutoff, MOST_INSTRUCTIONS);

	for (size_t i = 0; i < count; i++)
		if (page_code_claim(workspace, all[i].costs) >= least)
			for (size_t near = i - MIN(i, NEIGHBOURS);
			     near < MIN(i + NEIGHBOURS + 1, count); near++)
				all[near].is_cold = false;
}

static void add_costs(const struct workspace *workspace, struct cost *sums, const struct cost *more)
{
	for (size_t event = 0; event < workspace_event_count(workspace); event++)
		cost_add(&sums[event], more[event]);
}

const char *sampled_member(struct workspace *workspace, const struct cell_key *cell)
{
	if (workspace->profile.catalog.events.at[cell->event].role == ROLE_OTHER)
		return NULL;
	struct typed_access access = typing_with_caller(workspace->typing, cell);

	return access.spot.type ? typing_member_label(workspace->typing, &access) : NULL;
}

static void find_members(struct listing_for_page *l, const struct sampled_function *sampled)
{
	struct workspace *workspace = l->workspace;

	vector_each(id, &sampled->cells) {
		const struct cell *cell = &workspace->profile.cells.at[*id];

		if (!blame_names_instruction(cell->key.blame) ||
		    workspace->profile.catalog.events.at[cell->key.event].role == ROLE_OTHER)
			continue;
		const char *member = sampled_member(workspace, &cell->key);
		bool added;
		struct accessed *known =
			key_table_add(&l->members, &added, cell_blamed_address(&cell->key));

		known->member = added || known->member == member ? member : NULL;
	}
}

static void find_lines(struct listing_for_page *l)
{
	struct annotation *annotation = l->annotation;

	vector_each(at, &annotation->instructions) {
		if (!at->file)
			continue;
		struct coded_line *line = key_table_get(&l->lines, { at->file, at->line });

		line->source = at->source;
		line->costs = line->costs
				      ?: arena_alloc(&annotation->arena,
						     workspace_event_count(l->workspace) *
							     sizeof(struct cost));
		line->is_shown |= !at->is_cold;
		add_costs(l->workspace, line->costs, at->costs);
	}
	vector_each(line, &l->lines) {
		if (!workspace_reaches(l->workspace, line->costs, annotation->costs, LEAST_PERCENT))
			continue;
		for (int step = -NEIGHBOURS; step <= NEIGHBOURS; step++) {
			struct coded_line *near = key_table_find(
				&l->lines, { line->key.file, line->key.number + step });

			if (near)
				near->is_shown = true;
		}
	}
}

/* A generated file may be all one line. */
static void put_source(json_object *entry, const char *source)
{
	size_t length = strnlen(source, LONGEST_SOURCE);

	while ((source[length] & 0xc0) == 0x80)
		length--;
	json_put(entry, "source", json_object_new_string_len(source, (int)length));
}

static void put_lines(json_object *code, struct listing_for_page *l)
{
	json_object *list = json_put(code, "lines", json_object_new_array());
	KEY_SET(const char *) files = { 0 };

	vector_each(line, &l->lines) {
		if (!line->is_shown)
			continue;
		line->place = json_object_array_length(list);
		json_object *entry = json_append_object(list);

		json_put_number(entry, "file", key_table_intern(&files, line->key.file));
		json_put_number(entry, "line", line->key.number);
		if (line->source)
			put_source(entry, line->source);
		json_put_sums(entry, "sums", l->workspace, line->costs);
	}
	json_put_strings(code, "files", &files);
	key_table_free(&files);
}

static void put_instruction(json_object *entry, struct listing_for_page *l,
			    const struct annotated_instruction *at)
{
	const struct accessed *access = key_table_find(&l->members, at->address);

	json_put_address(entry, "address", at->address);
	json_put_text(entry, "text", at->text);
	if (at->file)
		json_put_number(entry, "line",
				key_table_get(&l->lines, { at->file, at->line })->place);
	if (access && access->member)
		json_put_text(entry, "member", access->member);
	json_put_sums(entry, "sums", l->workspace, at->costs);
}

static void put_instructions(json_object *code, struct listing_for_page *l)
{
	const struct annotated_instruction *at = l->annotation->instructions.at,
					   *end = at + l->annotation->instructions.count;

	while (at < end) {
		json_object *entry = json_append(code, "instructions", json_object_new_object());
		const struct annotated_instruction *first = at;
		struct cost folded[MAX_EVENTS] = { 0 };

		if (!at->is_cold) {
			put_instruction(entry, l, at++);
			continue;
		}
		for (; at < end && at->is_cold; at++)
			add_costs(l->workspace, folded, at->costs);
		json_put_number(entry, "folded", at - first);
		json_put_sums(entry, "sums", l->workspace, folded);
	}
}

json_object *page_code(struct annotator *annotator, uint32_t function)
{
	AUTO(annotation_destroy_at)
	struct annotation *annotation = annotation_build(annotator, function);
	struct listing_for_page l = { annotator->workspace, .annotation = annotation };
	const struct sampled_function *sampled = key_table_find(&annotator->functions, function);

	if (!sampled || !annotation->instructions.count)
		return NULL;
	json_object *code = json_object_new_object();

	vector_each(at, &annotation->instructions)
		at->is_cold &= !annotator->shows_cold;
	fold_to_fit(l.workspace, annotation);
	find_members(&l, sampled);
	find_lines(&l);
	put_lines(code, &l);
	put_instructions(code, &l);
	json_put_sums(code, "unattributed", l.workspace, annotation->unattributed);
	key_table_free(&l.lines);
	key_table_free(&l.members);
	return code;
}
