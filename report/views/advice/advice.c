#include "report/views/advice/advice.h"

#include "report/debuginfo/languages/language.h"
#include "report/views/advice/false_sharing.h"
#include "report/views/advice/patterns.h"
#include "report/views/advice/reordering.h"
#include "report/views/advice/search.h"
#include "report/views/advice/write_up.h"

enum {
	FEWEST_SAMPLES = 100,
	LEAST_PERCENT = 2,
	LARGEST_TYPE = 1 << 20,
	MOST_MEMBERS = 4096,
};

#define LEAST_SHARE 0.1

/* What is gathered only once some type has something to gain, since that is slow. */
struct adviser {
	struct advice *advice;
	bool may_share;
	tie_vector ties;
	struct thread_uses *threads;
};

static uint64_t period_of(const struct type_report *types, const struct cost *costs)
{
	uint64_t period = 0;

	vector_each(event, &types->events)
		if (event_is_about_memory(&types->workspace->profile.catalog.events.at[*event]))
			period += costs[*event].period;
	return period;
}

/* rustc names no file for a struct, so it is known by the code that uses it. */
static bool is_ordered_by_compiler(const struct type_usage *usage)
{
	const char *file = usage->entry->root.type->declared_in ?: usage->file;

	return file && language_of_file(file)->orders_members_itself;
}

static bool can_be_changed(const struct workspace *workspace, const struct type_entry *entry,
			   bool is_compilers)
{
	const struct type *type = entry->root.type;
	bool is_own = is_compilers ? type->kind == TYPE_STRUCT &&
					     !language_is_of_library(&language_rust, type->name)
				   : type_can_be_reordered(type);

	return is_own && entry->root.members && type->size <= LARGEST_TYPE &&
	       type->member_count <= MOST_MEMBERS &&
	       !path_is_of_system(
		       workspace->profile.catalog.binaries.at[entry->binary].paths.at[0]);
}

/* A struct can be declared in one binary, and cleared in another. */
static void gather_evidence(struct adviser *adviser)
{
	struct workspace *workspace = adviser->advice->workspace;
	const struct catalog *catalog = &workspace->profile.catalog;
	AUTO_FREE bool *is_sampled = must_calloc(catalog->binaries.count, sizeof(*is_sampled));

	vector_each(cell, &workspace->profile.cells) {
		is_sampled[catalog->functions.at[cell->key.function].key.binary] = true;
		if (cell->key.data_binary != NO_ID)
			is_sampled[cell->key.data_binary] = true;
	}
	for (uint32_t id = 0; id < catalog->binaries.count; id++) {
		/* The kernel knows no struct of a program's, and always has threads. */
		if (!is_sampled[id] || binary_is_kernel(catalog->binaries.at[id].kind))
			continue;
		const struct order_evidence *evidence = code_order_evidence(workspace->code, id);

		adviser->may_share |= evidence->may_share;
		vector_each(tie, &evidence->ties)
			vector_push(&adviser->ties, *tie);
	}
	adviser->threads = thread_uses_create(workspace);
}

/* A layout must save this share of the type's waiting, or it may be noise that chose it. */
static double least_saving(const struct adviser *adviser, const struct type_usage *usage)
{
	const struct advice *advice = adviser->advice;

	return MAX(LEAST_SHARE * usage->wait,
		   advice->types->wanted ? 0 : LEAST_PERCENT * advice->usages.whole / 100);
}

/* Whether an order or a split pays. */
static bool find_layouts(const struct adviser *adviser, struct candidate *it,
			 const struct separation *separation)
{
	struct layout_search search = { it->usage, it->model, &it->declared, separation };
	struct cost shared = false_sharing_mark(&it->declared, adviser->advice->contention);
	double least = least_saving(adviser, it->usage);

	new_layout_free(&it->split);
	if (!it->declared.is_compilers && arrangement_parts_threads(&it->declared)) {
		search_order(&search, &it->order);
		it->order.saving = cost_model_gain(
			it->usage,
			MIN((double)(shared.time ? shared.miss : shared.period), it->usage->wait));
		return it->order.count;
	}
	if (!it->declared.is_compilers)
		search_order(&search, &it->order);
	if (it->order.saving < least)
		new_layout_free(&it->order);
	if (!arrangement_parts_threads(&it->declared))
		search_split(&search, &it->order, least, &it->split);
	return it->order.count || it->split.count;
}

/* Returns why the better layouts would be unsafe, or NULL if they are now safe ones. */
static const char *make_safe(struct adviser *adviser, struct candidate *it)
{
	const struct order_evidence *own =
		code_order_evidence(adviser->advice->workspace->code, it->usage->entry->binary);
	AUTO(separation_free) struct separation separation = { 0 };

	if (!own->is_known)
		return "its code can't be checked for a dependence on the order; "
		       "if this is an older pack, pack the recording again";
	if (!adviser->threads)
		gather_evidence(adviser);
	reordering_tie(&it->declared, &own->ties);
	reordering_tie(&it->declared, &adviser->ties);
	if (!find_layouts(adviser, it, NULL))
		return "the code may depend on the order of its members, as by a memset(), a cast or an initialiser";
	separation_init(&separation, adviser->threads, it->declared.type,
			own->may_share || adviser->may_share);
	if (separation.is_threaded && workspace_drops_threads(adviser->advice->workspace))
		return "-C or --percentage relative hides what other threads do with it; filter without those";
	if (!find_layouts(adviser, it, &separation))
		return "what different threads use could come to share a cache line";
	return NULL;
}

/* In C++, members may begin inside the base class before them. */
static void lend_padding(struct arrangement *arrangement)
{
	for (size_t i = 1; i < arrangement->members.count; i++) {
		struct placed_member *base = &arrangement->members.at[i - 1];
		uint64_t end = base->member->offset + base->member->size,
			 next = base[1].member->offset;

		base->lent_bytes = base->member->is_base && next < end ? end - next : 0;
	}
}

/* False if its members can't be placed as the compiler did, as in a packed struct. */
static bool read_declared(const struct type_report *types, const struct member_node *root,
			  struct arrangement *declared)
{
	declared->type = root->type;
	for (size_t i = 0; i < root->member_count; i++)
		vector_push(&declared->members,
			    { .member = root->members[i].member,
			      .period = period_of(types, root->members[i].costs) });
	lend_padding(declared);
	arrangement_place(declared);
	return declared->members.count && arrangement_matches_type(declared);
}

static void candidate_free(struct candidate *it)
{
	cost_model_destroy(it->model);
	arrangement_free(&it->declared);
	new_layout_free(&it->order);
	new_layout_free(&it->split);
}

/* Whether it made a proposal. */
static bool consider(struct adviser *adviser, const struct type_usage *usage,
		     struct subject subject)
{
	struct advice *advice = adviser->advice;
	const struct type_entry *entry = usage->entry;
	AUTO(candidate_free) struct candidate it = { .usage = usage };

	it.declared.is_compilers = is_ordered_by_compiler(usage);
	if (!can_be_changed(advice->workspace, entry, it.declared.is_compilers) ||
	    !read_declared(advice->types, &entry->root, &it.declared))
		return false;
	it.model = cost_model_create(usage, &it.declared);
	if (!find_layouts(adviser, &it, NULL))
		return false;
	double saving = MAX(it.order.saving, it.split.saving);
	const char *danger = make_safe(adviser, &it);

	if (danger) {
		vector_push(
			&advice->withheld,
			must_format(
				"no advice for %s: %s\na layout might otherwise save about %.0f%% of %s",
				entry->root.name, danger, 100 * saving / advice->usages.whole,
				patterns_whole(adviser->advice)));
		return false;
	}
	if (it.order.count)
		vector_push(&advice->orders, write_up(advice, &it, &it.order, subject));
	if (it.split.count)
		vector_push(&advice->splits, write_up(advice, &it, &it.split, subject));
	return true;
}

static struct subject subject_of(const struct advice *advice, const struct type_usage *usage)
{
	const struct type_report *types = advice->types;
	const struct member_node *root = &usage->entry->root;

	return (struct subject){
		.type = root->name,
		.binary = usage->entry->binary,
		.percent = percent_of(period_of(types, root->costs),
				      period_of(types, types->workspace->profile.totals)),
		.miss_percent = 100 * usage->wait / advice->usages.whole,
	};
}

struct error *advice_work_out(struct advice *advice, const struct type_report *types,
			      const struct contention *contention)
{
	struct adviser adviser = { .advice = advice };

	advice->workspace = types->workspace;
	advice->types = types;
	advice->contention = contention;
	TRY(usages_find(&advice->usages, types, contention));
	vector_each(usage, &advice->usages.types) {
		struct subject subject = subject_of(advice, usage);

		if (!types->wanted && subject.miss_percent < LEAST_PERCENT)
			continue;
		if (usage->samples < FEWEST_SAMPLES)
			vector_push(&advice->withheld,
				    must_format("no advice for %s: too few samples missed\n"
						"record for longer, or with a higher -F",
						subject.type));
		else if (!consider(&adviser, usage, subject))
			patterns_describe(advice, usage, subject);
	}
	vector_free(&adviser.ties);
	thread_uses_destroy(adviser.threads);
	return NULL;
}

char *advice_describe_gain(const struct advice *advice, const struct proposal *proposal,
			   const char *order)
{
	enum wait_measure measure = advice->usages.measure;

	return must_format("%s %s about %.0f%% of %s%s.",
			   proposal->part_count > 1 ? "A split" : order,
			   measure == MEASURE_TIME ? "is expected to gain" : "may save",
			   proposal->saved_percent, patterns_whole(advice),
			   measure == MEASURE_TIME ? "" : "; the gain in time is not known");
}

static void free_proposals(proposal_vector *proposals)
{
	vector_each(proposal, proposals) {
		string_vector_free(&proposal->reasons);
		string_vector_free(&proposal->checks);
		string_vector_free(&proposal->declaration);
		for (size_t i = 0; i < proposal->part_count; i++) {
			free(proposal->parts[i].name);
			string_vector_free(&proposal->parts[i].order);
		}
	}
	vector_free(proposals);
}

void advice_free(struct advice *advice)
{
	free_proposals(&advice->orders);
	free_proposals(&advice->splits);
	vector_each(pattern, &advice->patterns)
		free(pattern->text);
	vector_free(&advice->patterns);
	string_vector_free(&advice->withheld);
	usages_free(&advice->usages);
}
