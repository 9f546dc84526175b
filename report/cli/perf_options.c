/* The options of perf report, top, annotate and diff that are none of prep's own. */
#include "report/cli/option_table.h"
#include "report/profile/names.h"

struct error *pass_to_recorder(struct report_options *options, const char *name, const char *value)
{
	if (!options->top)
		return error_new("that is for recording\ngive it to prec, or add --top");
	vector_push(&options->recorder_words,
		    value ? must_format("%s=%s", name, value) : must_strdup(name));
	return NULL;
}

#define PASSER(function, name)                                                                     \
	SETTER(function)                                                                           \
	{                                                                                          \
		return pass_to_recorder(context, name, value);                                     \
	}

PASSER(pass_all_cpus, "--all-cpus")
PASSER(pass_event, "--event")
PASSER(pass_frequency, "--freq")
PASSER(pass_count, "--count")
PASSER(pass_user, "--uid")
PASSER(pass_filter, "--filter")
PASSER(pass_no_inherit, "--no-inherit")

/* -G and -m take a value in perf top, and none in perf report. */
static bool is_for_top(const void *context, const char *word)
{
	(void)word;
	return OPTIONS->top;
}

SETTER(pass_cgroup_or_invert)
{
	if (value || OPTIONS->top)
		return value ? pass_to_recorder(context, "--cgroup", value)
			     : error_new("it needs a value");
	return apply_call_graph(context, "caller");
}

/* Modules always get their symbols. */
SETTER(pass_ring_size)
{
	return value ? pass_to_recorder(context, "--mmap-pages", value) : NULL;
}

SETTER(invert_trees)
{
	(void)value;
	return apply_call_graph(context, "caller");
}

SETTER(add_symbol_part)
{
	AUTO_FREE char *pattern = must_format("*%s*", value);

	names_parse(pattern, &OPTIONS->display.filter.symbols);
	return NULL;
}

SETTER(check_colour)
{
	static const char *const names[] = { "never", "auto", NULL };

	(void)context;
	if (!strcasecmp(value, "always"))
		return error_new("text has no colour\nthe browser has, and so has --format html");
	return option_choice(value, names, &(int){ 0 });
}

#define MOOT CALL(option_ignore)
#define NO_BRANCHES .refusal = "branch stacks are not read"
#define NO_PROGRAMS .refusal = "prep reads binaries itself, and runs no other program"
#define NO_PARENT .refusal = "-g callers shows who called a row"
#define NO_PATHS .refusal = "--format json has whole paths, and --source-map says where to look"
#define NO_COMPUTING .refusal = "--diff shows both shares, their difference, and the change in cost"

static const struct option_spec specs[] = {
	{ .help = "What --top records (also -p, -t and -g; and -F, -c and -d with a number, as in perf top)" },
	{ "all-cpus", 'a', NULL, "everything (the default)", CALL(pass_all_cpus) },
	{ "event", 'e', "EVENTS", "these events", CALL(pass_event) },
	{ "freq", 0, "HZ", "samples a second", CALL(pass_frequency) },
	{ "count", 0, "PERIOD", "one sample every PERIOD events", CALL(pass_count) },
	{ "uid", 'u', "USER", "this user's processes", CALL(pass_user) },
	{ "cgroup", 'G', "[=NAME]", NULL, CALL(pass_cgroup_or_invert), .is_value = is_for_top },
	{ "mmap-pages", 'm', "[=PAGES]", NULL, CALL(pass_ring_size), .is_value = is_for_top },
	{ "filter", .argument = "EXPR", CALL(pass_filter) },
	{ "no-inherit", CALL(pass_no_inherit) },

	{ "inverted", CALL(invert_trees) },
	{ "stdio2", FLAG(stdio) },
	{ "show-info", 'I', FLAG(display.header) },
	{ "symbol-filter", .argument = "TEXT", CALL(add_symbol_part) },
	{ "stdio-color", .argument = "WHEN", CALL(check_colour) },

	{ "group", MOOT },
	{ "force", 'f', MOOT },
	{ "demangle", MOOT },
	{ "demangle-kernel", MOOT },
	{ "modules", MOOT },
	{ "source", MOOT },
	{ "print-line", 'l', MOOT },
	{ "skip-missing", MOOT },
	{ "no-asm-raw", MOOT },
	{ "no-skip-empty", MOOT },
	{ "no-pager", MOOT },

	{ "no-group", .refusal = "every event has a column; --group-sort-idx picks the order" },
	{ "skip-empty", .refusal = "every event has a column" },
	{ "no-demangle", .refusal = "names are shown demangled, though filters take either form" },
	{ "asm-raw", .refusal = "--annotate shows instructions without their bytes" },
	{ "quiet", 'q',
	  .refusal = "--format csv prints only the rows, and warnings go to standard error" },
	{ "verbose", 'v', .refusal = "see --header, and --annotate --explain" },
	{ "stats", .refusal = "--header-only has the numbers of samples and losses" },
	{ "tasks", .refusal = "use --sort pid,tid" },
	{ "threads", 'T', .refusal = "use --sort tid" },
	{ "mmaps", .refusal = "--sort pid,dso lists the binaries that have samples" },
	{ "mem-mode", .refusal = "use --sort mem,sym, or --data-type" },
	{ "dump-raw-trace", 'D', .refusal = "--format script prints each sample" },
	{ "field-separator", .refusal = "use --format csv" },
	{ "column-widths", 'w', .refusal = "use --format csv" },
	{ "entries", 'E', .refusal = "use --percent-limit" },
	{ "count-filter", .refusal = "use --percent-limit" },
	{ "max-stack", .refusal = "stacks are whole; -g PERCENT leaves out small branches" },
	{ "hide-unresolved", 'U',
	  .refusal =
		  "name what to show with --dsos; or record with -e cpu-clock:k for no user space" },
	{ "hide_kernel_symbols", 'K', .refusal = "record with -e cpu-clock:u" },
	{ "show-cpu-utilization", .refusal = "--sort dso shows the kernel's share" },
	{ "sym-annotate", .refusal = "use --annotate=NAME" },
	{ "kallsyms", .refusal = "use --vmlinux" },
	{ "ignore-vmlinux", .refusal = "a vmlinux is used only if it has the recorded build-id" },
	{ "type-stat", .refusal = "the footer of --data-type has those figures" },
	{ "insn-stat", .refusal = "--annotate --explain says why an access has no type" },
	{ "gtk", .refusal = "use --format html" },
	{ "parent", NO_PARENT },
	{ "exclude-other", 'x', NO_PARENT },
	{ "ignore-callees", NO_PARENT },
	{ "branch-stack", 'b', NO_BRANCHES },
	{ "branch-filter", 'j', NO_BRANCHES },
	{ "branch-history", NO_BRANCHES },
	{ "total-cycles", NO_BRANCHES },
	{ "objdump", NO_PROGRAMS },
	{ "addr2line", NO_PROGRAMS },
	{ "full-paths", 'P', NO_PATHS },
	{ "full-source-path", NO_PATHS },
	{ "baseline-only", .refusal = "--diff marks the rows that the base lacks as new" },
	{ "compute", NO_COMPUTING },
	{ "formula", NO_COMPUTING },
	{ "period", .refusal = "--diff has the periods with --format json" },
};

void perf_options_add(spec_vector *all)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		vector_push(all, specs[i]);
}
