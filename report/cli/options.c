#include "report/cli/options.h"

#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/numbers.h"
#include "common/base/options.h"
#include "common/base/text.h"
#include "common/binary/kernel/vmlinux.h"
#include "report/profile/names.h"
#include "report/tui/terminal.h"
#include "report/views/annotation/annotation.h"
#include "report/views/comparison/share_gate.h"

#define SETTER(name) static struct error *name(void *context, const char *value)
#define OPTIONS ((struct report_options *)context)

SETTER(add_input)
{
	vector_push(&OPTIONS->load.inputs, value);
	return NULL;
}

SETTER(set_output)
{
	OPTIONS->output = strcmp(value, "-") ? value : NULL;
	return NULL;
}

SETTER(set_symfs)
{
	struct stat status;

	OPTIONS->load.tally.symfs = value;
	return !stat(value, &status) && S_ISDIR(status.st_mode)
		       ? NULL
		       : error_new("%s is not a folder", value);
}

SETTER(set_vmlinux)
{
	AUTO(elf_file_destroy_at) struct elf_file *file = NULL;

	OPTIONS->load.tally.vmlinux = value;
	return vmlinux_open(value, &file);
}

SETTER(set_format)
{
	const char *names[FORMAT_COUNT + 1] = { 0 };
	int choice = 0;

	for (size_t i = 0; i < FORMAT_COUNT; i++)
		names[i] = formats[i].name;
	TRY(option_choice(value, names, &choice));
	OPTIONS->display.format = choice;
	return NULL;
}

SETTER(set_copy)
{
	if (OPTIONS->copy.path)
		return error_new("only one copy can be written at a time");
	OPTIONS->copy.path = value;
	return *value ? NULL : error_new("the file name is empty");
}

SETTER(set_pack)
{
	OPTIONS->copy.with_code = true;
	return set_copy(context, value);
}

SETTER(set_trees)
{
	static const char *const names[] = { "none", "callers", "callees", "both", NULL };
	AUTO(string_vector_free) string_vector words = { 0 };
	int choice = BIT(TREE_KINDS) - 1, chosen = 0;

	text_split_list(value ?: "", &words);
	vector_each(word, &words) {
		if (parse_fraction(*word, &(double){ 0 }) &&
		    parse_fraction(*word, &OPTIONS->request.table.tree_limit))
			continue;
		TRY(option_choice(*word, names, &choice));
		chosen |= choice;
	}
	OPTIONS->request.table.trees = chosen ?: choice;
	return NULL;
}

SETTER(add_sort_keys)
{
	return sort_keys_parse(value, &OPTIONS->keys);
}

SETTER(set_percent_of)
{
	static const char *const names[] = { "parent", "total", NULL };
	int choice = 0;

	TRY(option_choice(value, names, &choice));
	OPTIONS->request.table.percent_of_total = choice;
	return NULL;
}

SETTER(set_order)
{
	static const char *const names[] = { "time", "miss", NULL };
	int choice = 0;

	TRY(option_choice(value, names, &choice));
	OPTIONS->display.order = choice ? ORDER_BY_MISS : ORDER_BY_TIME;
	return NULL;
}

SETTER(set_percent_type)
{
	int choice = 0;

	TRY(option_choice(value, percent_type_names, &choice));
	OPTIONS->display.percent_type = choice;
	return NULL;
}

SETTER(set_percent_limit)
{
	return percentage_parse(value, &OPTIONS->display.percent_limit);
}

SETTER(set_growth_limit)
{
	OPTIONS->request.comparison.limits_growth = true;
	return percentage_parse(value, &OPTIONS->request.comparison.growth_limit);
}

SETTER(add_gate)
{
	return share_gate_parse(value, vector_push(&OPTIONS->request.comparison.gates, { 0 }));
}

SETTER(set_delay)
{
	double seconds;

	if (!parse_fraction(value, &seconds) || seconds < 0.05 || seconds > 86400)
		return error_new("'%s' is not a number of seconds from 0.05 to 86400", value);
	OPTIONS->live.delay = seconds * NS_PER_SECOND;
	return NULL;
}

SETTER(set_sort_event)
{
	OPTIONS->display.picks_event = true;
	return option_number(value, 0, MAX_EVENTS - 1, &OPTIONS->display.sort_event);
}

SETTER(set_time_slice)
{
	return time_length_parse(value, &OPTIONS->load.tally.time_slice);
}

static struct error *add_names(const char *list, string_vector *names)
{
	size_t before = names->count;

	names_parse(list, names);
	return names->count > before ? NULL : error_new("the list is empty");
}

SETTER(add_comms)
{
	return add_names(value, &OPTIONS->display.filter.comms);
}

SETTER(add_dsos)
{
	return add_names(value, &OPTIONS->display.filter.dsos);
}

SETTER(add_symbols)
{
	return add_names(value, &OPTIONS->display.filter.symbols);
}

SETTER(add_pids)
{
	return parse_number_set(value, &OPTIONS->display.filter.pids);
}

SETTER(add_tids)
{
	return parse_number_set(value, &OPTIONS->display.filter.tids);
}

SETTER(add_cpus)
{
	return parse_number_set(value, &OPTIONS->load.tally.cpus);
}

SETTER(set_times)
{
	return time_ranges_parse(value, &OPTIONS->load.tally.times);
}

#define FLAG(member) .offset = offsetof(struct report_options, member)
#define STRING(member) FLAG(member), .keeps_text = true
#define CALL(function) .apply = function

/* The views' own options come before these. */
static const struct option_spec specs[] = {
	{ "explain", 0, NULL, "with --annotate: why each access has its type, or none",
	  FLAG(request.explains) },
	{ .help = "Comparisons and gates" },
	{ "diff", 0, "BASE", "compare the table or the data types with those of BASE",
	  STRING(request.comparison.base) },
	{ "fail-on-growth", 0, "POINTS", "exit 1 if a row's share and cost grew by more than that",
	  CALL(set_growth_limit) },
	{ "fail-if", 0, "'KEY=NAMES>PERCENT'", "exit 1 if what matches has more than that",
	  CALL(add_gate) },
	{ .help = "Tables" },
	{ "sort", 's', "KEYS", "a level for each key (default: comm,dso,sym, flat)",
	  CALL(add_sort_keys) },
	{ "flat", 0, NULL, "one row for each combination of keys", FLAG(flat) },
	{ "hierarchy", 'H', NULL, "nest the default keys too", FLAG(hierarchy) },
	{ "percent-of", 0, "parent|total", "what a nested row is a share of (default: parent)",
	  CALL(set_percent_of) },
	{ "time-quantum", 0, "LENGTH", "the slice for the key time (default: 100ms)",
	  CALL(set_time_slice) },
	{ .help = "Stacks (recorded with prec -g)" },
	{ "children", 0, NULL, "count what a row calls too, beside its own cost",
	  FLAG(request.table.inclusive) },
	{ "call-graph", 'g', "[=callers|callees,PERCENT]",
	  "show call trees under each row (default: both, to 0.5%)", CALL(set_trees) },
	{ "no-inline", 0, NULL, "leave inlined functions out of stacks", FLAG(display.no_inline) },
	{ .help = "All views" },
	{ "group-sort-idx", 0, "N", "order by event N, from 0", CALL(set_sort_event) },
	{ "order", 0, "time|miss", "order by all time or by cache misses (default for types)",
	  CALL(set_order) },
	{ "percent-limit", 0, "N", "hide rows that are below N% in every column",
	  CALL(set_percent_limit) },
	{ "percent-type", 0, "TYPE", "for --annotate: {local,global}-{period,hits}",
	  CALL(set_percent_type) },
	{ "show-nr-samples", 'n', NULL, "show the number of samples too, or callgrind's counts",
	  FLAG(display.show_samples) },
	{ "weight", 0, NULL, "rank by latency (PEBS and IBS)", FLAG(load.tally.by_weight) },
	{ "header", 0, NULL, "first say where and how it was recorded", FLAG(display.header) },
	{ .help = "Filters (lists; names may hold * and ?)" },
	{ "comms", 'c', "NAMES", "only these commands", CALL(add_comms) },
	{ "dsos", 'd', "NAMES", "only these binaries", CALL(add_dsos) },
	{ "symbols", 'S', "NAMES", "only these functions", CALL(add_symbols) },
	{ "pid", 0, "PIDS", "only these processes", CALL(add_pids) },
	{ "tid", 0, "TIDS", "only these threads", CALL(add_tids) },
	{ "cpu", 'C', "CPUS", "only these CPUs", CALL(add_cpus) },
	{ "time", 0, "RANGE", "only START,STOP in seconds, or a share such as 10%-20%",
	  CALL(set_times) },
	{ .help = "Live" },
	{ "top", 0, NULL, "watch all CPUs, an input stream, or what follows -- for prec",
	  FLAG(top) },
	{ "zero", 'z', NULL, "show only the last interval; by default old samples fade",
	  FLAG(live.zeroing) },
	{ "delay", 0, "SECONDS", "between refreshes (default: 2)", CALL(set_delay) },
	{ .help = "Input and output" },
	{ "input", 'i', "FILE",
	  "default: the newer of prec.data and perf.data; - is standard input", CALL(add_input) },
	{ "symfs", 0, "DIR", "look for binaries and debug files under DIR first", CALL(set_symfs) },
	{ "vmlinux", 0, "FILE", "the recorded kernel, for its code, types and lines",
	  CALL(set_vmlinux) },
	{ "debuginfod", 0, NULL, "ask the servers in DEBUGINFOD_URLS for missing files",
	  FLAG(load.debuginfod) },
	{ "pack", 0, "FILE", "write to FILE a copy of the input that needs no binaries",
	  CALL(set_pack) },
	{ "convert", 0, "FILE", "write to FILE the input, a perf.data, in prec's format",
	  CALL(set_copy) },
	{ "tui", 0, NULL, "browse the report (the default on a terminal)", FLAG(tui) },
	{ "stdio", 0, NULL, "print it", FLAG(stdio) },
	{ "format", 0, "FORMAT", "text, json, csv, markdown, folded, script, pprof or html",
	  CALL(set_format) },
	{ "output", 'o', "FILE", "write the report there", CALL(set_output) },
	{ "help", 'h', NULL, "this text", FLAG(help) },
	{ "version", 0, NULL, "the version", FLAG(version) },
};

typedef VECTOR(struct option_spec) spec_vector;

static struct option_table make_table(spec_vector *all)
{
	vector_push(all, { .help = "Views (default: a table)" });
	for (size_t i = 0; i < MOST_VIEWS && all_views[i]; i++)
		if (all_views[i]->option)
			vector_push(all, { all_views[i]->option, 0, all_views[i]->subject,
					   all_views[i]->help, STRING(view_subjects[i]) });
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		vector_push(all, specs[i]);
	return (struct option_table){ all->at, all->count, .stop_at_operand = false };
}

void report_options_print_help(FILE *out)
{
	AUTO_VECTOR spec_vector all = { 0 };
	struct option_table table = make_table(&all);

	fputs("Usage: prep [OPTIONS] [FILE...]\n"
	      "       prep --top [OPTIONS] [-- PREC-OPTIONS]\n"
	      "Reports where the samples that prec or perf recorded went, or what\n"
	      "valgrind --tool=callgrind --dump-instr=yes --cache-sim=yes counted. Several files are merged.\n",
	      out);
	options_print_help(&table, out);
	fputs("\nSort keys:\n", out);
	sort_keys_print_help(out);
	fputs("\nExamples:\n"
	      "  prep --stdio --sort cpu,pid,sym       nested: CPU, then process, then function\n"
	      "  prep --data-type                      the hot members of each struct\n"
	      "  prep --data-type=node                 one struct, and the code behind each member\n"
	      "  prep --annotate=walk                  one function's instructions\n"
	      "  prep --sort sym --children -g         inclusive cost, with call trees\n"
	      "  prep --top -- -p 4121                 a running process, live\n"
	      "  prep --sort sym --format json         for scripts\n"
	      "\nExit status: 0; 1 if a gate trips; 2 for bad usage or input; 3 for a damaged recording.\n",
	      out);
}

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
	bool is_top = false;

	for (int i = 1; i < argc; i++) {
		is_top |= !strcmp(argv[i], "--top");
		if (is_top && !strcmp(argv[i], "--")) {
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

static struct error *fill_in_defaults(struct report_options *options)
{
	struct hist_request *table = &options->request.table;
	enum output_format format = options->display.format;

	options->has_default_input = !options->load.inputs.count && !options->top;
	if (options->has_default_input)
		vector_push(&options->load.inputs, default_input());
	options->live.delay = options->live.delay ?: 2 * NS_PER_SECOND;
	options->browses = options->tui || browses_by_default(options);
	options->display.counts_callers = table->inclusive;
	options->request.comparison.by_types = options->view->traits & VIEW_IS_ABOUT_TYPES;
	options->request.comparison.is_flat =
		options->keys.count ? options->flat : !options->hierarchy;
	options->request.comparison.is_flat |= format == FORMAT_CSV;
	table->flat = format == FORMAT_HTML ? options->flat : options->request.comparison.is_flat;
	table->with_trees = table->trees;
	table->keys = &options->keys;
	return options->keys.count ? NULL : sort_keys_parse("comm,dso,sym", &options->keys);
}

struct error *report_options_parse(int argc, char **argv, struct report_options *options)
{
	AUTO_VECTOR spec_vector all = { 0 };
	struct option_table table = make_table(&all);
	int first;

	*options = (struct report_options){ .load.tally.time_slice = 100 * NS_PER_MS,
					    .request.table.tree_limit = 0.5,
					    .view = &table_view };
	argc = split_off_recorder_options(argc, argv, options);
	TRY(options_parse(&table, argc, argv, options, &first));
	TRY(choose_view(options));
	TRY(report_options_check_operands(options, argv + first));
	while (first < argc)
		vector_push(&options->load.inputs, argv[first++]);
	TRY(report_options_check(options));
	TRY(fill_in_defaults(options));
	report_options_derive_needs(options);
	return NULL;
}

void report_options_free(struct report_options *options)
{
	vector_free(&options->load.inputs);
	vector_free(&options->keys);
	vector_each(gate, &options->request.comparison.gates)
		string_vector_free(&gate->names);
	vector_free(&options->request.comparison.gates);
	filter_free(&options->display.filter);
	vector_free(&options->load.tally.cpus);
	vector_free(&options->load.tally.times.ranges);
}
