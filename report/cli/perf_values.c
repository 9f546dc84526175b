/* The values of -g, --sort and --fields. */
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "report/cli/option_table.h"
#include "report/views/table/sort_keys.h"

enum {
	BOTH_TREES = BIT(TREE_KINDS) - 1
};

enum word_effect {
	WORD_IS_MOOT,
	WORD_PICKS_TREES,
	WORD_SHOWS_SAMPLES,
	WORD_SHOWS_PERIODS,
	WORD_PICKS_UNWINDER,
};

/*
 * perf's "callee" and "caller" are orders, and name the end that a chain starts from. In the first,
 * it lists a row's callers. In the second, the ways down to the row, and on to its callees.
 */
static const struct graph_word {
	const char *name;
	enum word_effect effect;
	unsigned trees;
	const char *refusal;
} graph_words[] = {
	{ "none", .effect = WORD_PICKS_TREES },
	{ "callers", WORD_PICKS_TREES, .trees = BIT(TREE_CALLERS) },
	{ "callees", WORD_PICKS_TREES, .trees = BIT(TREE_CALLEES) },
	{ "both", WORD_PICKS_TREES, .trees = BOTH_TREES },
	{ "callee", WORD_PICKS_TREES, .trees = BIT(TREE_CALLERS) },
	{ "caller", WORD_PICKS_TREES, .trees = BOTH_TREES },
	{ "graph", .effect = WORD_IS_MOOT },
	{ "function", .effect = WORD_IS_MOOT },
	{ "percent", .effect = WORD_IS_MOOT },
	{ "count", .effect = WORD_SHOWS_SAMPLES },
	{ "period", .effect = WORD_SHOWS_PERIODS },
	{ "fp", .effect = WORD_PICKS_UNWINDER },
	{ "dwarf", .effect = WORD_PICKS_UNWINDER },
	{ "flat", .refusal = "for a line for each stack, use --format folded" },
	{ "folded", .refusal = "use --format folded" },
	{ "fractal", .refusal = "a branch has its share of the total, as with graph" },
	{ "address", .refusal = "branches are functions; for lines, use --sort sym,srcline" },
	{ "srcline", .refusal = "branches are functions; for lines, use --sort sym,srcline" },
	{ "branch", .refusal = "branch stacks are not read" },
	{ "lbr", .refusal = "branch stacks are not recorded; use dwarf" },
};

static const struct graph_word *graph_word_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(graph_words); i++)
		if (!strcasecmp(name, graph_words[i].name))
			return &graph_words[i];
	return NULL;
}

bool is_call_graph_value(const void *context, const char *word)
{
	AUTO_FREE char *copy = must_strdup(word);

	(void)context;
	return access(word, F_OK) && (strchr(word, ',') || graph_word_named(text_trim(copy)) ||
				      parse_fraction(word, &(double){ 0 }));
}

/* `word` moves on to the size, if there is one. */
static struct error *pick_unwinder(struct report_options *options, char ***word, char **end)
{
	const char *method = **word;
	bool has_size = !strcasecmp(method, "dwarf") && *word + 1 < end &&
			parse_u64((*word)[1], &(uint64_t){ 0 });
	AUTO_FREE char *value = has_size ? must_format("%s,%s", method, *++*word) : NULL;

	return pass_to_recorder(options, "--call-graph", value ?: method);
}

struct error *apply_call_graph(void *context, const char *value)
{
	struct hist_request *table = &OPTIONS->request.table;
	AUTO(string_vector_free) string_vector words = { 0 };
	unsigned trees = 0, numbers = 0;
	bool wants_none = false;

	text_split_list(value ?: "", &words);
	vector_each(word, &words) {
		const struct graph_word *known = graph_word_named(*word);
		double number;

		if (parse_fraction(*word, &number)) {
			if (numbers++)
				return error_new(
					"perf's limit on the number of branches is not supported\nraise the percentage");
			table->tree_limit = number;
			continue;
		}
		if (!known)
			return error_new("'%s' is not one of none, callers, callees, both", *word);
		if (known->refusal)
			return error_new("perf's %s is not supported\n%s", known->name,
					 known->refusal);
		if (known->effect == WORD_PICKS_UNWINDER)
			TRY(pick_unwinder(context, &word, words.at + words.count));
		trees |= known->trees;
		wants_none |= known->effect == WORD_PICKS_TREES && !known->trees;
		OPTIONS->display.show_samples |= known->effect == WORD_SHOWS_SAMPLES;
		OPTIONS->display.show_periods |= known->effect == WORD_SHOWS_PERIODS;
	}
	table->trees = wants_none ? 0 : trees ?: BOTH_TREES;
	return NULL;
}

/* False unless `name` is a column of figures. */
static bool show_figure(struct report_options *options, const char *name)
{
	if (!strcasecmp(name, "sample") || !strcasecmp(name, "samples"))
		return options->display.show_samples = true;
	if (!strcasecmp(name, "period"))
		return options->display.show_periods = true;
	if (!strcasecmp(name, "overhead_children"))
		return options->request.table.inclusive = true;
	return !strcasecmp(name, "overhead");
}

/* A + in front adds to the default keys. */
static struct error *add_columns(struct report_options *options, const char *list,
				 sort_key_vector *keys)
{
	AUTO(string_vector_free) string_vector names = { 0 };

	list += strspn(list, " ");
	options->extends_default_keys |= *list == '+';
	text_split_list(list + (*list == '+'), &names);
	vector_each(name, &names)
		if (!show_figure(options, *name))
			TRY(sort_keys_parse(*name, keys));
	return names.count ? NULL : error_new("the list is empty");
}

struct error *apply_sort_keys(void *context, const char *value)
{
	return add_columns(context, value, &OPTIONS->keys);
}

struct error *apply_fields(void *context, const char *value)
{
	/* perf top's -F is --freq. */
	if (OPTIONS->top && (parse_u64(value, &(uint64_t){ 0 }) || !strcasecmp(value, "max")))
		return pass_to_recorder(context, "--freq", value);
	AUTO_FREE char *copy = must_strdup(value);
	char *field = text_trim(copy);

	if (!strcasecmp(text_trim(field + (*field == '+')), "addr")) {
		OPTIONS->display.show_addresses = true;
		return NULL;
	}
	OPTIONS->has_fields = true;
	return add_columns(context, value, &OPTIONS->field_keys);
}
