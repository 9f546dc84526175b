#include "report/cli/option_table.h"

#include "common/base/clock.h"
#include "common/base/folder.h"
#include "common/base/numbers.h"
#include "common/binary/kernel/vmlinux.h"
#include "report/profile/names.h"
#include "report/views/annotation/annotation.h"
#include "report/views/comparison/share_gate.h"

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

static struct error *check_folder(const char *path)
{
	return folder_exists(path) ? NULL : error_new("%s is not a folder", path);
}

SETTER(set_symfs)
{
	OPTIONS->load.tally.symfs = value;
	return check_folder(value);
}

SETTER(add_source_map)
{
	return source_paths_add_map(&OPTIONS->load.sources, value);
}

SETTER(set_prefix)
{
	OPTIONS->load.sources.prefix = value;
	return check_folder(value);
}

SETTER(set_prefix_strip)
{
	return option_number(value, 0, PATH_MAX, &OPTIONS->load.sources.strip_levels);
}

SETTER(set_syntax)
{
	static const char *const names[] = { "att", "intel", NULL };
	int choice = 0;

	TRY(option_choice(value, names, &choice));
	OPTIONS->display.intel_syntax = choice;
	return NULL;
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

SETTER(set_percentage)
{
	static const char *const names[] = { "absolute", "relative", NULL };
	int choice = 0;

	TRY(option_choice(value, names, &choice));
	OPTIONS->display.totals_are_filtered = choice;
	return NULL;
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

SETTER(set_slowdown_limit)
{
	OPTIONS->request.comparison.limits_slowdown = true;
	return percentage_parse_up_to(value, 10000, &OPTIONS->request.comparison.slowdown_limit);
}

SETTER(add_base)
{
	vector_push(&OPTIONS->request.comparison.bases, value);
	return NULL;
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
	/* perf top's -c is --count. */
	if (OPTIONS->top && parse_u64(value, &(uint64_t){ 0 }))
		return pass_to_recorder(context, "--count", value);
	return add_names(value, &OPTIONS->display.filter.comms);
}

SETTER(add_dsos)
{
	/* And its -d is --delay. */
	if (OPTIONS->top && parse_fraction(value, &(double){ 0 })) {
		OPTIONS->took_d_for_delay = true;
		return set_delay(context, value);
	}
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
	if (!value[strcspn(value, "0123456789")])
		return error_new(
			"'%s' is not a number\nfor columns with a separator, use --format csv",
			value);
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

/* The views' own options come before these. */
static const struct option_spec specs[] = {
	{ .help = "Annotation" },
	{ "explain", 0, NULL, "say why each access has its type, or none", FLAG(request.explains) },
	{ "no-fold", 0, NULL, "show cold instructions too (default: --fold)",
	  FLAG(request.shows_cold) },
	{ "disassembler-style", 'M', "att|intel",
	  "the syntax of x86-64 instructions (default: att)", CALL(set_syntax) },
	{ "no-source", 0, NULL, "leave source text out of annotation, the page and packs",
	  FLAG(load.sources.are_withheld) },
	{ "source-map", 0, "OLD=NEW", "sources that were compiled in folder OLD are in NEW",
	  CALL(add_source_map) },
	{ "prefix", 0, "DIR", "look for sources under DIR first", CALL(set_prefix) },
	{ "prefix-strip", 0, "N", "and take N leading folders off their paths",
	  CALL(set_prefix_strip) },
	{ .help = "Comparisons and gates" },
	{ "diff", 0, "BASE", "compare with BASE; repeat it, or name a folder, for several runs",
	  CALL(add_base) },
	{ "fail-on-slowdown", 0, "PERCENT",
	  "exit 1 if the total cost grew by more, beyond the runs' spread",
	  CALL(set_slowdown_limit) },
	{ "fail-on-growth", 0, "POINTS", "exit 1 if a row's share and cost grew by more than that",
	  CALL(set_growth_limit) },
	{ "fail-if", 0, "'KEY=NAMES>PERCENT'", "exit 1 if what matches has more than that",
	  CALL(add_gate) },
	{ .help = "Tables" },
	{ "sort", 's', "KEYS", "a level for each key (default: comm,dso,sym, flat)",
	  CALL(apply_sort_keys) },
	{ "fields", 'F', "FIELDS", "a flat table of these: overhead, sample, period, and keys",
	  CALL(apply_fields) },
	{ "flat", 0, NULL, "one row for each combination of keys", FLAG(flat) },
	{ "hierarchy", 'H', NULL, "nest the default keys too", FLAG(hierarchy) },
	{ "percent-of", 0, "parent|total", "what a nested row is a share of (default: parent)",
	  CALL(set_percent_of) },
	{ "time-quantum", 0, "LENGTH", "the slice for the key time (default: 100ms)",
	  CALL(set_time_slice) },
	{ .help = "Stacks (recorded with prec -g)" },
	{ "children", 0, NULL, "count what a row calls too (default: --no-children)",
	  FLAG(request.table.inclusive) },
	{ "call-graph", 'g', "[=callers|callees,PERCENT]",
	  "show call trees under each row (default: both, to 0.5%)", CALL(apply_call_graph),
	  .is_value = is_call_graph_value },
	{ "no-inline", 0, NULL, "leave inlined functions out of stacks (default: --inline)",
	  FLAG(display.no_inline) },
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
	{ "show-total-period", 0, NULL, "show the sum of the periods too",
	  FLAG(display.show_periods) },
	{ "weight", 0, NULL, "rank by latency (PEBS and IBS)", FLAG(load.tally.by_weight) },
	{ "header", 0, NULL, "first say where and how it was recorded", FLAG(display.header) },
	{ "header-only", 0, NULL, "say only that", FLAG(header_only) },
	{ .help = "Filters (lists; names may hold * and ?)" },
	{ "comms", 'c', "NAMES", "only these commands", CALL(add_comms) },
	{ "dsos", 'd', "NAMES", "only these binaries", CALL(add_dsos) },
	{ "symbols", 'S', "NAMES", "only these functions", CALL(add_symbols) },
	{ "pid", 'p', "PIDS", "only these processes", CALL(add_pids) },
	{ "tid", 't', "TIDS", "only these threads", CALL(add_tids) },
	{ "cpu", 'C', "CPUS", "only these CPUs", CALL(add_cpus) },
	{ "time", 0, "RANGE", "only START,STOP in seconds, or a share such as 10%-20%",
	  CALL(set_times) },
	{ "percentage", 0, "absolute|relative",
	  "shares of all samples (the default), or of those that are left", CALL(set_percentage) },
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
	{ "vmlinux", 'k', "FILE", "the recorded kernel, for its code, types and lines",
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

struct option_table option_table_make(spec_vector *all)
{
	vector_push(all, { .help = "Views (default: a table)" });
	for (size_t i = 0; i < MOST_VIEWS && all_views[i]; i++)
		if (all_views[i]->option)
			vector_push(all, { all_views[i]->option, 0, all_views[i]->subject,
					   all_views[i]->help, STRING(view_subjects[i]) });
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		vector_push(all, specs[i]);
	perf_options_add(all);
	return (struct option_table){ all->at, all->count, .stop_at_operand = false };
}

void report_options_print_help(FILE *out)
{
	AUTO_VECTOR spec_vector all = { 0 };
	struct option_table table = option_table_make(&all);

	fputs("Usage: prep [OPTIONS] [FILE...]\n"
	      "       prep --top [OPTIONS] [-- PREC-OPTIONS]\n"
	      "Reports where the samples that prec or perf recorded went, or what\n"
	      "valgrind --tool=callgrind --dump-instr=yes --cache-sim=yes counted. Several files are merged,\n"
	      "and a folder stands for the recordings in it.\n",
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
	      "  prep --top -p 4121                    a running process, live\n"
	      "  prep --diff runs/base runs/new --fail-on-slowdown 3\n"
	      "  prep --sort sym --format json         for scripts\n"
	      "\nExit status: 0; 1 if a gate trips; 2 for bad usage or input; 3 for a damaged recording.\n",
	      out);
}
