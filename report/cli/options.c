#include "report/cli/options.h"

#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/numbers.h"
#include "common/base/options.h"
#include "common/base/text.h"
#include "common/binary/kernel/vmlinux.h"
#include "report/profile/names.h"
#include "report/tui/terminal.h"
#include "report/views/comparison/share_gate.h"
#include "report/views/table/hist.h"

#define SETTER(name) static struct error *name(void *context, const char *value)
#define OPTIONS ((struct report_options *)context)

SETTER(add_input)
{
	vector_push(&OPTIONS->inputs, value);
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

	OPTIONS->symfs = value;
	return !stat(value, &status) && S_ISDIR(status.st_mode)
		       ? NULL
		       : error_new("%s is not a folder", value);
}

SETTER(set_vmlinux)
{
	AUTO(elf_file_destroy_at) struct elf_file *file = NULL;

	OPTIONS->vmlinux = value;
	return vmlinux_open(value, &file);
}

static struct error *choose_view(struct report_options *options, enum view view,
				 const char *subject)
{
	if (options->view != VIEW_TABLE && options->view != view)
		return error_new("only one view can be shown at a time");
	options->view = view;
	options->subject = subject && *subject ? subject : NULL;
	return NULL;
}

SETTER(show_data_types)
{
	return choose_view(context, VIEW_DATA_TYPES, value);
}

SETTER(show_annotation)
{
	return choose_view(context, VIEW_ANNOTATION, value);
}

SETTER(show_contention)
{
	return choose_view(context, VIEW_CONTENTION, value);
}

SETTER(show_advice)
{
	return choose_view(context, VIEW_ADVICE, value);
}

SETTER(set_format)
{
	static const char *const names[] = { "text",   "json",	"folded", "csv", "markdown",
					     "script", "pprof", "html",	  NULL };
	int choice = 0;

	TRY(option_choice(value, names, &choice));
	OPTIONS->format = choice;
	return NULL;
}

SETTER(set_copy)
{
	if (OPTIONS->copy)
		return error_new("only one copy can be written at a time");
	OPTIONS->copy = value;
	return *value ? NULL : error_new("the file name is empty");
}

SETTER(set_pack)
{
	OPTIONS->packs = true;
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
		    parse_fraction(*word, &OPTIONS->tree_limit))
			continue;
		TRY(option_choice(*word, names, &choice));
		chosen |= choice;
	}
	OPTIONS->trees = chosen ?: choice;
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
	OPTIONS->percent_of_total = choice;
	return NULL;
}

SETTER(set_percent_type)
{
	int choice = 0;

	TRY(option_choice(value, percent_type_names, &choice));
	OPTIONS->percent_type = choice;
	return NULL;
}

SETTER(set_percent_limit)
{
	return percentage_parse(value, &OPTIONS->percent_limit);
}

SETTER(set_base)
{
	OPTIONS->base = value;
	return NULL;
}

SETTER(set_growth_limit)
{
	OPTIONS->limits_growth = true;
	return percentage_parse(value, &OPTIONS->growth_limit);
}

SETTER(add_gate)
{
	return share_gate_parse(value, vector_push(&OPTIONS->gates, { 0 }));
}

SETTER(set_delay)
{
	double seconds;

	if (!parse_fraction(value, &seconds) || seconds < 0.05 || seconds > 86400)
		return error_new("'%s' is not a number of seconds from 0.05 to 86400", value);
	OPTIONS->delay = seconds * NS_PER_SECOND;
	return NULL;
}

SETTER(set_sort_event)
{
	OPTIONS->picks_event = true;
	return option_number(value, 0, MAX_EVENTS - 1, &OPTIONS->sort_event);
}

SETTER(set_time_slice)
{
	return time_length_parse(value, &OPTIONS->tally.time_slice);
}

static struct error *add_names(const char *list, string_vector *names)
{
	size_t before = names->count;

	names_parse(list, names);
	return names->count > before ? NULL : error_new("the list is empty");
}

SETTER(add_comms)
{
	return add_names(value, &OPTIONS->filter.comms);
}

SETTER(add_dsos)
{
	return add_names(value, &OPTIONS->filter.dsos);
}

SETTER(add_symbols)
{
	return add_names(value, &OPTIONS->filter.symbols);
}

SETTER(add_pids)
{
	return parse_number_set(value, &OPTIONS->filter.pids);
}

SETTER(add_tids)
{
	return parse_number_set(value, &OPTIONS->filter.tids);
}

SETTER(add_cpus)
{
	return parse_number_set(value, &OPTIONS->tally.cpus);
}

SETTER(set_times)
{
	return time_ranges_parse(value, &OPTIONS->tally.times);
}

#define FLAG(member) NULL, offsetof(struct report_options, member)
#define CALL(function) function, 0

static const struct option_spec specs[] = {
	{ .help = "Views (default: a table)" },
	{ "data-type", 0, "[=TYPE]", "cost by struct member", CALL(show_data_types) },
	{ "annotate", 0, "[=SYMBOL]", "cost by instruction", CALL(show_annotation) },
	{ "contention", 0, NULL, "cache lines that threads fight for", CALL(show_contention) },
	{ "advise", 0, "[=TYPE]", "a better order for a struct's members", CALL(show_advice) },
	{ .help = "Comparisons and gates" },
	{ "diff", 0, "BASE", "compare the table or the data types with those of BASE",
	  CALL(set_base) },
	{ "fail-on-growth", 0, "POINTS", "exit 1 if a row's share and cost grew by more than that",
	  CALL(set_growth_limit) },
	{ "fail-if", 0, "'KEY=NAMES>PERCENT'", "exit 1 if what matches has more than that",
	  CALL(add_gate) },
	{ .help = "Tables" },
	{ "sort", 's', "KEYS", "a level for each key (default: comm,dso,sym, flat)",
	  CALL(add_sort_keys) },
	{ "flat", 0, NULL, "one row for each combination of keys", FLAG(flat_as_typed) },
	{ "hierarchy", 'H', NULL, "nest the default keys too", FLAG(hierarchy) },
	{ "percent-of", 0, "parent|total", "what a nested row is a share of (default: parent)",
	  CALL(set_percent_of) },
	{ "time-quantum", 0, "LENGTH", "the slice for the key time (default: 100ms)",
	  CALL(set_time_slice) },
	{ .help = "Stacks (recorded with prec -g)" },
	{ "children", 0, NULL, "count what a row calls too, beside its own cost", FLAG(inclusive) },
	{ "call-graph", 'g', "[=callers|callees,PERCENT]",
	  "show call trees under each row (default: both, to 0.5%)", CALL(set_trees) },
	{ "no-inline", 0, NULL, "leave inlined functions out of stacks", FLAG(no_inline) },
	{ .help = "All views" },
	{ "group-sort-idx", 0, "N", "order by event N, from 0", CALL(set_sort_event) },
	{ "percent-limit", 0, "N", "hide rows that are below N% in every column",
	  CALL(set_percent_limit) },
	{ "percent-type", 0, "TYPE", "for --annotate: {local,global}-{period,hits}",
	  CALL(set_percent_type) },
	{ "show-nr-samples", 'n', NULL, "show the number of samples too", FLAG(show_samples) },
	{ "weight", 0, NULL, "rank by latency (PEBS and IBS)", FLAG(tally.by_weight) },
	{ "header", 0, NULL, "first say where and how it was recorded", FLAG(header) },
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
	  FLAG(zeroing) },
	{ "delay", 0, "SECONDS", "between refreshes (default: 2)", CALL(set_delay) },
	{ .help = "Input and output" },
	{ "input", 'i', "FILE",
	  "default: the newer of prec.data and perf.data; - is standard input", CALL(add_input) },
	{ "symfs", 0, "DIR", "look for binaries and debug files under DIR first", CALL(set_symfs) },
	{ "vmlinux", 0, "FILE", "the recorded kernel, for its code, types and lines",
	  CALL(set_vmlinux) },
	{ "debuginfod", 0, NULL, "ask the servers in DEBUGINFOD_URLS for missing files",
	  FLAG(debuginfod) },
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

static const struct option_table table = { specs, ARRAY_SIZE(specs), .stop_at_operand = false };

void report_options_print_help(FILE *out)
{
	fputs("Usage: prep [OPTIONS] [FILE...]\n"
	      "       prep --top [OPTIONS] [-- PREC-OPTIONS]\n"
	      "Reports where the samples that prec or perf recorded went. Several files are merged.\n",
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
	if (options->stdio || options->output || options->copy || options->header ||
	    report_options_have_findings(options) || options->format != FORMAT_TEXT || getenv("CI"))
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
			options->recorder_options = argv + i + 1;
			argv[i] = NULL;
			return i;
		}
	}
	return argc;
}

struct error *report_options_parse(int argc, char **argv, struct report_options *options)
{
	int first;

	*options =
		(struct report_options){ .tally.time_slice = 100 * NS_PER_MS, .tree_limit = 0.5 };
	argc = split_off_recorder_options(argc, argv, options);
	TRY(options_parse(&table, argc, argv, options, &first));
	TRY(report_options_check_operands(options, argv + first));
	while (first < argc)
		vector_push(&options->inputs, argv[first++]);
	TRY(report_options_check(options));
	options->has_default_input = !options->inputs.count && !options->top;
	if (options->has_default_input)
		vector_push(&options->inputs, default_input());
	options->tally.symfs = options->symfs;
	options->tally.vmlinux = options->vmlinux;
	options->delay = options->delay ?: 2 * NS_PER_SECOND;
	options->browses = options->tui || browses_by_default(options);
	options->flat = options->keys.count ? options->flat_as_typed : !options->hierarchy;
	options->flat |= options->format == FORMAT_CSV;

	if (!options->keys.count)
		TRY(sort_keys_parse("comm,dso,sym", &options->keys));
	report_options_derive_needs(options);
	return NULL;
}

void report_options_free(struct report_options *options)
{
	vector_free(&options->inputs);
	vector_free(&options->keys);
	vector_each(gate, &options->gates)
		string_vector_free(&gate->names);
	vector_free(&options->gates);
	filter_free(&options->filter);
	vector_free(&options->tally.cpus);
	vector_free(&options->tally.times.ranges);
}
