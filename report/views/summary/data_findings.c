/* The findings about data: members that miss, and cache lines that threads fight for. */
#include <ctype.h>

#include "common/base/text.h"
#include "report/views/advice/patterns.h"
#include "report/views/summary/ranking.h"
#include "report/views/summary/summary.h"
#include "report/workspace/counts.h"

#define LEAST_PERCENT 2.0
/* Of a type's cost: from this part on, the finding is about the one member. */
#define MOST_OF_IT 0.8

enum {
	MOST_TYPES = 4,
	MOST_LINES = 2,
};

struct typed_cell {
	const struct cell *cell;
	struct typed_access access;
	uint32_t subject;
	uint64_t value;
};

struct search {
	struct summary *summary;
	struct workspace *workspace;
	size_t metric;
	bool is_of_misses;
	bool is_of_plain_time; /* which can't tell a miss from a hit */
	uint64_t whole;
	VECTOR(struct typed_cell) cells;
};

/* By the costliest type first; the key's number is its subject. */
static void rank_types(struct search *s, ranking *types)
{
	struct workspace *workspace = s->workspace;

	vector_each(cell, &workspace->profile.cells) {
		uint64_t value = metric_of_cell(workspace, s->metric, cell);

		if (!value ||
		    workspace->profile.catalog.events.at[cell->key.event].role == ROLE_OTHER ||
		    !workspace_shows(workspace, cell))
			continue;
		struct typed_access access = typing_with_caller(workspace->typing, &cell->key);

		if (!access.spot.type)
			continue;
		const char *label = typing_type_label(workspace->typing, &access);
		uint32_t subject = typing_subject_id(workspace->typing, &access, label);

		vector_push(&s->cells, { cell, access, subject, value });
		ranking_add(types, (struct ranked_key){ label, .number = subject }, value);
	}
	ranking_sort(types);
}

/* Returns the type. */
static const struct type *rank_members(struct search *s, uint32_t subject, ranking *members)
{
	const struct type *type = NULL;

	vector_each(typed, &s->cells) {
		if (typed->subject != subject)
			continue;
		type = typed->access.spot.type;
		ranking_add(members,
			    (struct ranked_key){ .name = typing_member_label(s->workspace->typing,
									     &typed->access) },
			    typed->value);
	}
	ranking_sort(members);
	return type;
}

/* Returns its percentage. */
static double find_hottest_use(struct search *s, uint32_t subject, struct finding *finding)
{
	struct typing *typing = s->workspace->typing;
	AUTO(ranking_free) ranking uses = { 0 };

	vector_each(typed, &s->cells) {
		if (typed->subject != subject ||
		    typing_member_label(typing, &typed->access) != finding->member)
			continue;
		struct member_use use =
			member_use_of_cell(s->workspace, &typed->cell->key,
					   typing_routine_name(typing, &typed->access));

		ranking_add(&uses, (struct ranked_key){ use.function, use.file, use.line },
			    typed->value);
	}
	ranking_sort(&uses);
	finding->function = uses.at->key.name;
	finding->file = uses.at->key.file;
	finding->line = uses.at->key.number;
	return percent_of(uses.at->sum, s->whole);
}

static char *describe_member(const struct search *s, const struct finding *finding,
			     double member_percent, double use_percent)
{
	bool is_one_member = member_percent >= MOST_OF_IT * finding->percent;
	bool is_estimate = s->is_of_misses && profile_estimates_misses(&s->workspace->profile);
	const char *name = is_one_member ? finding->member : finding->type;
	byte_buffer text = { 0 };

	/* A label such as "char, via struct buffer.data" is closed as an aside. */
	buffer_printf(&text, "%s%s %s %s%.1f%% of %s", name, strstr(name, ", via ") ? "," : "",
		      s->is_of_misses	    ? "misses the cache for"
		      : s->is_of_plain_time ? "is being accessed for"
					    : "has",
		      is_estimate ? "an estimated " : "",
		      is_one_member ? member_percent : finding->percent,
		      summary_whole(s->workspace, s->metric));
	if (!is_one_member)
		buffer_printf(&text, ". Its costliest member is %s, with %.1f%%", finding->member,
			      member_percent);
	buffer_printf(&text, ", most in %s", finding->function);
	if (finding->file)
		buffer_printf(&text, " at %s:%u", text_base_name(finding->file), finding->line);
	if (use_percent < MOST_OF_IT * member_percent)
		buffer_printf(&text, " (%.1f%%)", use_percent);
	buffer_printf(&text, ".");
	return buffer_string(&text);
}

static bool is_about(const struct subject *subject, struct typed_subject type)
{
	return subject->type == type.label &&
	       (subject->binary == type.binary || type.binary == NO_ID);
}

static void add_remedy(const struct search *s, struct typed_subject type, struct finding *finding)
{
	const struct advice *advice = s->summary->advice;
	/* A pattern's remedy is for the cache. */
	bool is_of_faults = strstr(metric_name(s->workspace, s->metric), "faults");
	const proposal_vector *kinds[] = { &advice->orders, &advice->splits };
	const struct proposal *best = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		vector_each(proposal, kinds[i])
			if (is_about(&proposal->subject, type) &&
			    (!best || proposal->saved_percent > best->saved_percent))
				best = proposal;
	finding->has_advice = best;
	if (best)
		finding->remedy =
			advice_describe_gain(advice, best, "Another order of its members");
	vector_each(found, &advice->patterns) {
		if (!is_about(&found->subject, type) || finding->remedy || is_of_faults)
			continue;
		const char *remedy = strchr(found->text, '\n') + 1;

		finding->remedy = must_format("The misses are mostly in %s. %c%s.",
					      pattern_names[found->pattern].what, toupper(*remedy),
					      remedy + 1);
	}
}

static void add_type(struct search *s, const struct ranked *ranked)
{
	AUTO(ranking_free) ranking members = { 0 };
	const struct type *type = rank_members(s, ranked->key.number, &members);
	struct finding finding = { FINDING_MEMBER, percent_of(ranked->sum, s->whole),
				   .is_gain = !counts_are_all(s->workspace) && !s->is_of_plain_time,
				   .type = ranked->key.name, .member = members.at->key.name };

	if (s->is_of_misses &&
	    2 * contention_miss_time(s->summary->advice->contention, type) > ranked->sum)
		return;
	double use_percent = find_hottest_use(s, ranked->key.number, &finding);
	double member_percent = percent_of(members.at->sum, s->whole);

	finding.text = describe_member(s, &finding, member_percent, use_percent);
	if (member_percent >= MOST_OF_IT * finding.percent)
		finding.percent = member_percent;
	add_remedy(s, typing_subject(s->workspace->typing, ranked->key.number), &finding);
	vector_push(&s->summary->findings, finding);
}

void summary_find_members(struct summary *summary)
{
	struct workspace *workspace = summary->workspace;
	struct search s = { summary, workspace, .is_of_misses = metrics_have_time(workspace) };
	AUTO(ranking_free) ranking types = { 0 };

	s.metric = s.is_of_misses || workspace->deepest_name ? metric_miss(workspace)
							     : metric_of_run(workspace);
	s.is_of_plain_time = !s.is_of_misses && metric_is_duration(workspace, s.metric);
	s.whole = metric_whole(workspace, s.metric, workspace->profile.totals);
	rank_types(&s, &types);
	for (size_t i = 0; i < MIN(types.count, MOST_TYPES); i++)
		if (percent_of(types.at[i].sum, s.whole) >= LEAST_PERCENT)
			add_type(&s, &types.at[i]);
	vector_free(&s.cells);
}

static const char *name_members(struct catalog *catalog, const struct contended_line *line)
{
	AUTO(ranking_free) ranking members = { 0 };

	/* The elements of an array all have one name. */
	vector_each(member, &line->members)
		ranking_add(&members,
			    (struct ranked_key){
				    .name = string_table_intern(&catalog->strings, member->name) },
			    1);
	AUTO_FREE char *text = ranking_list(&members);

	return string_table_intern(&catalog->strings, text);
}

static struct finding describe_lines(struct summary *summary, struct ranked_key members,
				     double percent)
{
	struct workspace *workspace = summary->workspace;
	const struct contention *contention = summary->advice->contention;
	const struct contended_line *first = contention->lines.at;
	byte_buffer text = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < contention->lines.count; i++) {
		const struct contended_line *line = &contention->lines.at[i];

		if (line->is_true_sharing == members.number &&
		    name_members(&workspace->profile.catalog, line) == members.name && !count++)
			first = line;
	}
	const struct shared_member *hottest = first->members.at;

	vector_each(member, &first->members) {
		hottest = member->cost.period > hottest->cost.period ? member : hottest;
		key_table_get(
			&summary->contended,
			string_table_intern(&workspace->profile.catalog.strings, member->name));
	}
	if (count == 1)
		buffer_printf(&text, "%u threads take one cache line", first->threads);
	else
		buffer_printf(&text, "Threads take %zu cache lines", count);
	buffer_printf(&text, " from each other, for %.1f%% of %s: %s sharing of %s.", percent,
		      contention->whole_time ? summary_whole(workspace, metric_time(workspace))
					     : "the samples",
		      members.number ? "true" : "false", members.name);
	return (struct finding){
		FINDING_CONTENTION,
		percent,
		true,
		buffer_string(&text),
		must_strdup(
			members.number
				? "They use the same bytes, so give each thread its own copy, or write less often."
				: "They use different bytes, so give each thread's a cache line of its own."),
		.member = hottest->spot.type ? hottest->name : NULL
	};
}

/* Lines with the same members, as those of an array of structs, are one finding. */
void summary_find_contention(struct summary *summary)
{
	const struct contention *contention = summary->advice->contention;
	uint64_t whole = contention->whole_time ?: contention->total.period;
	AUTO(ranking_free) ranking groups = { 0 };

	vector_each(line, &contention->lines)
		ranking_add(&groups,
			    (struct ranked_key){
				    name_members(&summary->workspace->profile.catalog, line),
				    .number = line->is_true_sharing },
			    contention->whole_time ? line->cost.time : line->cost.period);
	ranking_sort(&groups);
	for (size_t i = 0; i < MIN(groups.count, MOST_LINES); i++) {
		double percent = percent_of(groups.at[i].sum, whole);

		if (percent >= LEAST_PERCENT / 2)
			vector_push(&summary->findings,
				    describe_lines(summary, groups.at[i].key, percent));
	}
}
