#include "report/cli/options.h"

#include <sys/stat.h>

#include "common/base/clock.h"
#include "report/cli/inputs.h"
#include "report/cli/option_table.h"
#include "report/tui/terminal.h"
#include "report/views/table/sort_keys.h"

static bool browses_by_default(const struct report_options *options)
{
	if (options->stdio || options->output || options->request.explains || options->copy.path ||
	    options->display.header || report_options_need_whole_run(options) ||
	    options->display.format != FORMAT_TEXT || getenv("CI"))
		return false;
	/* A live stream is expected to come on standard input. */
	return (options->top || isatty(STDIN_FILENO)) && terminal_is_available();
}

static const char *default_input(void)
{
	struct stat own, perfs;

	if (stat("perf.data", &perfs))
		return "prec.data";
	if (stat("prec.data", &own))
		return "perf.data";
	/* A perf that fails to start leaves an empty file. */
	return perfs.st_size && timespec_ns(perfs.st_mtim) > timespec_ns(own.st_mtim) ? "perf.data"
										      : "prec.data";
}

/* With --top, all that follows -- is prec's. Returns how many words are prep's own. */
static int split_off_recorder_options(int argc, char **argv, struct report_options *options)
{
	for (int i = 1; i < argc; i++) {
		/* Set early, since some of perf top's letters are not perf report's. */
		options->top |= !strcmp(argv[i], "--top");
		if (options->top && !strcmp(argv[i], "--")) {
			options->live.recorder_options = argv + i + 1;
			argv[i] = NULL;
			return i;
		}
	}
	return argc;
}

static struct error *choose_view(struct report_options *options)
{
	for (size_t i = 0; i < MOST_VIEWS && all_views[i]; i++) {
		if (!options->view_subjects[i])
			continue;
		if (options->view != &table_view)
			return error_new("only one view can be shown at a time");
		options->view = all_views[i];
		options->request.subject =
			*options->view_subjects[i] ? options->view_subjects[i] : NULL;
	}
	return NULL;
}

static void add_missing_keys(sort_key_vector *keys, const sort_key_vector *more)
{
	vector_each(key, more) {
		bool is_missing = true;

		vector_each(earlier, keys)
			is_missing &= *earlier != *key;
		if (is_missing)
			vector_push(keys, *key);
	}
}

/* As in perf, --fields adds its keys to those of --sort, and makes the table flat. */
static struct error *merge_keys(struct report_options *options)
{
	AUTO_VECTOR sort_key_vector sorted = options->keys;

	options->keys = (sort_key_vector){ 0 };
	if (options->extends_default_keys)
		TRY(sort_keys_parse(DEFAULT_KEYS, &options->keys));
	add_missing_keys(&options->keys, &sorted);
	add_missing_keys(&options->keys, &options->field_keys);
	options->flat |= options->has_fields && !options->hierarchy;
	return NULL;
}

static void record_only(struct report_options *options, const char *option, u32_vector *ids)
{
	vector_each(id, ids)
		vector_push(&options->recorder_words, must_format("%s=%u", option, *id));
	vector_free(ids);
}

/* Those of prep's own options that tell prec what to record go before the ones behind --. */
static void list_recorder_options(struct report_options *options)
{
	char **rest = options->live.recorder_options;
	string_vector *words = &options->recorder_words;

	if (!rest || !*rest) {
		record_only(options, "--pid", &options->display.filter.pids);
		record_only(options, "--tid", &options->display.filter.tids);
	}
	if (options->request.table.trees || options->request.table.inclusive)
		vector_push(words, must_strdup("-g"));
	for (; rest && *rest; rest++)
		vector_push(words, must_strdup(*rest));
	vector_push(words, NULL);
	options->live.recorder_options = words->at;
}

static struct error *fill_in_defaults(struct report_options *options)
{
	struct hist_request *table = &options->request.table;
	enum output_format format = options->display.format;

	options->has_default_input = !options->load.inputs.count && !options->top;
	if (options->has_default_input)
		vector_push(&options->load.inputs, default_input());
	if (options->top && !options->load.inputs.count)
		list_recorder_options(options);
	/* perf top has no -i, so this may not be what was meant. */
	if (options->took_d_for_delay && options->load.inputs.count)
		tell_user("prep", "with --top, -d and a number is --delay\n"
				  "to filter by a binary of that name, put a comma after it");
	options->display.header |= options->header_only;
	options->live.delay = options->live.delay ?: 2 * NS_PER_SECOND;
	options->browses = options->tui || browses_by_default(options);
	options->display.counts_callers = table->inclusive;
	options->request.comparison.by_types = options->view->traits & VIEW_IS_ABOUT_TYPES;
	options->request.comparison.is_flat =
		options->keys.count ? options->flat : !options->hierarchy;
	options->request.comparison.is_flat |= format == FORMAT_CSV;
	table->flat = options->request.comparison.is_flat;
	table->with_trees = table->trees;
	table->keys = &options->keys;
	return options->keys.count ? NULL : sort_keys_parse(DEFAULT_KEYS, &options->keys);
}

struct error *report_options_parse(int argc, char **argv, struct report_options *options)
{
	AUTO_VECTOR spec_vector all = { 0 };
	struct option_table table = option_table_make(&all);
	int first;

	*options = (struct report_options){ .load.tally.time_slice = 100 * NS_PER_MS,
					    .request.table.tree_limit = 0.5,
					    .view = &table_view };
	/* First, since the options behind such a word may be bad too. */
	TRY(report_options_check_command(argv[argc > 0]));
	argc = split_off_recorder_options(argc, argv, options);
	TRY(options_parse(&table, argc, argv, options, &first));
	TRY(choose_view(options));
	TRY(merge_keys(options));
	TRY(report_options_check_operands(options, argv + first));
	while (first < argc)
		vector_push(&options->load.inputs, argv[first++]);
	TRY(inputs_expand_folders(&options->request.comparison.bases, &options->found_paths));
	TRY(inputs_expand_folders(&options->load.inputs, &options->found_paths));
	TRY(report_options_check(options));
	TRY(fill_in_defaults(options));
	report_options_derive_needs(options);
	return NULL;
}

void report_options_free(struct report_options *options)
{
	vector_free(&options->load.inputs);
	source_paths_free(&options->load.sources);
	vector_free(&options->request.comparison.bases);
	string_vector_free(&options->found_paths);
	vector_free(&options->keys);
	vector_free(&options->field_keys);
	string_vector_free(&options->recorder_words);
	vector_each(gate, &options->request.comparison.gates)
		string_vector_free(&gate->names);
	vector_free(&options->request.comparison.gates);
	filter_free(&options->display.filter);
	vector_free(&options->load.tally.cpus);
	vector_free(&options->load.tally.times.ranges);
}
