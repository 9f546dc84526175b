#include "record/options.h"

#include <ctype.h>

#include "common/base/files.h"
#include "common/base/numbers.h"
#include "common/base/options.h"
#include "common/base/text.h"
#include "common/model/event_names.h"
#include "record/capture/pipeline.h"

enum {
	MOST_RING_PAGES = 1 << 18,
	USUAL_STACK_BYTES = 16384,
	MOST_RUNS = 999,
};

static struct error *add_events(void *options, const char *value)
{
	vector_push(&((struct record_options *)options)->request.event_lists, must_strdup(value));
	return NULL;
}

static struct error *add_filter(void *options, const char *value)
{
	struct sampling_request *request = &((struct record_options *)options)->request;

	vector_push(&request->filters, { value, request->event_lists.count });
	return NULL;
}

static struct error *add_cpus(void *options, const char *value)
{
	return parse_number_set(value, &((struct record_options *)options)->scope.cpus);
}

static struct error *add_pids(void *options, const char *value)
{
	return parse_number_set(value, &((struct record_options *)options)->scope.pids);
}

static struct error *add_tids(void *options, const char *value)
{
	return parse_number_set(value, &((struct record_options *)options)->scope.tids);
}

static struct error *set_frequency(void *options, const char *value)
{
	AUTO_FREE char *most =
		strcasecmp(value, "max")
			? NULL
			: file_read_text("/proc/sys/kernel/perf_event_max_sample_rate");

	return option_number(most ?: value, 1, NS_PER_SECOND,
			     &((struct record_options *)options)->request.frequency);
}

static struct error *set_period(void *options, const char *value)
{
	return option_number(value, 1, INT64_MAX,
			     &((struct record_options *)options)->request.period);
}

static struct error *set_delay(void *options, const char *value)
{
	return option_number(value, 0, UINT32_MAX, &((struct record_options *)options)->delay_ms);
}

static struct error *set_threads(void *options, const char *value)
{
	return option_number(value, 1, MOST_LANES, &((struct record_options *)options)->threads);
}

static struct error *set_runs(void *options, const char *value)
{
	return option_number(value, 1, MOST_RUNS, &((struct record_options *)options)->runs);
}

static struct error *refuse_early_versus(void *options, const char *value)
{
	(void)options;
	(void)value;
	return error_new("it goes between two commands: prec --runs 20 BASE --versus NEW");
}

/* A number of pages, or a size such as 4M. */
static struct error *set_ring_size(void *context, const char *value)
{
	static const char units[] = "BKMG";
	struct record_options *options = context;
	AUTO_FREE char *copy = must_strdup(value);
	char *number = text_trim(copy), *last = *number ? number + strlen(number) - 1 : NULL;
	const char *unit = last ? strchr(units, toupper((unsigned char)*last)) : NULL;
	uint64_t pages;

	if (unit)
		*last = '\0';
	TRY(option_number(number, 1, INT32_MAX, &pages));
	if (unit)
		pages = howmany(pages << 10 * (unit - units), getpagesize());
	if (pages > MOST_RING_PAGES)
		return error_new("%s is more than the limit of %d pages", value, MOST_RING_PAGES);
	for (options->ring_pages = 1; options->ring_pages < pages;)
		options->ring_pages *= 2;
	return NULL;
}

static struct error *set_call_graph(void *options, const char *value)
{
	static const char *const methods[] = { "fp", "dwarf", NULL };
	struct sampling_request *request = &((struct record_options *)options)->request;
	AUTO_FREE char *copy = must_strdup(value ?: "dwarf");
	char *size = copy;
	uint64_t bytes = USUAL_STACK_BYTES;
	int unwinds = 0;

	/* As in perf, -g leaves a method that was chosen as it is. */
	if (!value && request->call_graph)
		return NULL;
	TRY(option_choice(strsep(&size, ","), methods, &unwinds));
	if (size && !unwinds)
		return error_new("fp copies no stack, so it takes no size");
	if (size)
		TRY(option_number(size, 8, LARGEST_STACK_COPY, &bytes));
	request->call_graph = unwinds ? CALL_GRAPH_UNWIND : CALL_GRAPH_FRAME_POINTERS;
	request->stack_bytes = bytes;
	return NULL;
}

static struct error *set_memory_source(void *options, const char *value)
{
	static const char *const names[] = { "auto", "timer", "pebs", "ibs", NULL };
	static const enum event_source sources[] = { SOURCE_UNKNOWN, SOURCE_TIMER, SOURCE_PEBS,
						     SOURCE_IBS };
	struct record_options *all = options;
	int choice = 0;

	TRY(option_choice(value, names, &choice));
	all->request.memory_source = sources[choice];
	all->names_memory_source = true;
	return NULL;
}

static struct error *set_sampler(void *options, const char *value)
{
	static const char *const names[] = {
		[SAMPLER_BEST] = "auto", [SAMPLER_PERF] = "perf", [SAMPLER_PTRACE] = "ptrace", NULL
	};
	int choice = 0;

	TRY(option_choice(value, names, &choice));
	((struct record_options *)options)->sampler = choice;
	return NULL;
}

static struct error *set_output(void *options, const char *value)
{
	((struct record_options *)options)->output = value;
	return *value ? NULL : error_new("the file name is empty");
}

static struct error *set_vmlinux(void *options, const char *value)
{
	((struct record_options *)options)->vmlinux = value;
	return NULL;
}

#define FLAG(member) .offset = offsetof(struct record_options, member)
#define CALL(function) .apply = function

static const struct option_spec specs[] = {
	{ .help = "What to watch (default: COMMAND, with its threads and children)" },
	{ "all-cpus", 'a', NULL, "everything on every CPU", FLAG(all_cpus) },
	{ "cpu", 'C', "CPUS", "everything on these CPUs, such as 0,2-3", CALL(add_cpus) },
	{ "pid", 'p', "PIDS", "these running processes", CALL(add_pids) },
	{ "tid", 't', "TIDS", "these running threads", CALL(add_tids) },
	{ "runs", 0, "N", "run COMMAND N times, each into a file of its own", CALL(set_runs) },
	{ "versus", CALL(refuse_early_versus) },
	{ .help = "What to sample" },
	{ "event", 'e', "EVENTS", "default: precise cycles, or else cpu-clock", CALL(add_events) },
	{ "freq", 'F', "HZ", "samples a second, or max (default: 3999)", CALL(set_frequency) },
	{ "count", 'c', "PERIOD", "one sample every PERIOD events", CALL(set_period) },
	{ "memory-source", 0, "SOURCE", "for mem-loads and mem-stores: timer, pebs, ibs or auto",
	  CALL(set_memory_source) },
	{ "data", 'd', NULL, "record data addresses", FLAG(request.data_addresses) },
	{ "stacks", 'g', NULL, "record whole call stacks; needs no frame pointers",
	  CALL(set_call_graph) },
	{ "call-graph", 0, "fp|dwarf[,BYTES]",
	  "by frame pointers; or as -g, from that much stack (default: 16384)",
	  CALL(set_call_graph) },
	{ "off-cpu", 0, NULL, "also the time that threads spend blocked or preempted",
	  FLAG(request.off_cpu) },
	{ "filter", 0, "EXPR", "keep only such samples, as in 'comm == nginx && user'",
	  CALL(add_filter) },
	{ "no-bpf", 0, NULL, "load no BPF: filter in prec, and time each thread by itself",
	  FLAG(request.without_bpf) },
	{ "sampler", 0, "SAMPLER", "perf, ptrace, or auto: ptrace where perf is refused",
	  CALL(set_sampler) },
	{ "delay", 'D', "MS", "wait this long before sampling", CALL(set_delay) },
	{ "vmlinux", 0, "FILE", "read the kernel's code from this, not /proc/kcore",
	  CALL(set_vmlinux) },
	{ "no-kernel-code", 0, NULL, "neither read the kernel's code nor store it",
	  FLAG(no_kernel_code) },
	{ .help = "Output" },
	{ "output", 'o', "FILE", "default: prec.data; - is standard output", CALL(set_output) },
	{ "mmap-pages", 'm', "PAGES", "each CPU's buffer, in pages or as 4M", CALL(set_ring_size) },
	{ "threads", 0, "N", "resolve and compress on this many (default: by the rate)",
	  CALL(set_threads) },
	{ "live", 0, NULL, "for prep --top: -o -, flushed often, and -a by default", FLAG(live) },
	{ "quiet", 'q', NULL, "print errors only", FLAG(quiet) },
	{ "verbose", 'v', NULL, "print how each event was opened", FLAG(verbose) },
	{ .help = "Information" },
	{ "list", 0, NULL, "the events that work here", FLAG(list) },
	{ "check", 0, NULL, "what is allowed here, and how to get the rest", FLAG(check) },
	{ "help", 'h', NULL, "this text", FLAG(help) },
	{ "version", 0, NULL, "the version", FLAG(version) },
};

static const struct option_table table = { specs, ARRAY_SIZE(specs), .stop_at_operand = true };

void record_options_print_help(FILE *out)
{
	fputs("Usage: prec [OPTIONS] [--] [COMMAND...]\n"
	      "       prec [OPTIONS] --runs N [--] BASE-COMMAND... --versus NEW-COMMAND...\n"
	      "Records samples of running programs, for prep to report.\n",
	      out);
	options_print_help(&table, out);
	fputs("\nExamples:\n"
	      "  prec ./server --port 80                       where a command spends its time\n"
	      "  prec -a -e '<mem-loads,mem-stores>' sleep 5   memory accesses, everywhere\n"
	      "  prec -p 4121 -F 999                           a running process, until Ctrl-C\n"
	      "  prec -g ./server                              with call stacks\n"
	      "  prec -e page-faults -c 1 ./build              every page fault\n"
	      "  prec --runs 20 ./old --versus ./new           for prep --fail-on-slowdown\n"
	      "\nSee prec(1) for the syntax of events.\n",
	      out);
}

bool record_options_follow_command(const struct record_options *options)
{
	const struct sampling_scope *scope = &options->scope;

	return !options->all_cpus && !scope->cpus.count && !scope->pids.count && !scope->tids.count;
}

static bool has_target(const struct record_options *options)
{
	return options->command || !record_options_follow_command(options);
}

static struct error *check_combination(const struct record_options *options)
{
	const struct sampling_scope *scope = &options->scope;

	if (options->request.frequency && options->request.period)
		return error_new("-F and -c both set the rate\nuse one of them");
	if (options->all_cpus && (scope->pids.count || scope->tids.count))
		return error_new(
			"-a watches every process, so it can't go with -p or -t\nuse one of them");
	if (options->sampler == SAMPLER_PTRACE && !record_options_follow_command(options))
		return error_new("ptrace samples only a command\nleave out -a, -C, -p and -t");
	if (options->vmlinux && options->no_kernel_code)
		return error_new("--vmlinux is of no use with --no-kernel-code\nuse one of them");
	if (options->request.off_cpu && options->threads > 1)
		return error_new(
			"--off-cpu follows threads from CPU to CPU, so it needs --threads 1");
	if (options->request.off_cpu && scope->cpus.count)
		return error_new(
			"a thread that blocks may wake on any CPU, so --off-cpu can't go with -C\n"
			"use -a --filter 'cpu == N'");
	if (options->live && strcmp(options->output, "-"))
		return error_new("--live writes to standard output, so it can't go with -o");
	if (!has_target(options))
		return error_new(
			"nothing to record\n"
			"give a command, -p PID for a running process, or -a for all CPUs; see --help");
	return NULL;
}

/* Splits the operands at --versus, in a copy, as the whole command line is recorded. */
static struct error *settle_runs(struct record_options *options)
{
	if (!options->command)
		return error_new("--runs needs a command to run");
	if (output_is_stdout(options->output))
		return error_new("--runs writes many files, so -o must name a folder");
	size_t split = 0;

	for (char **word = options->command; *word; word++) {
		bool splits = !split && !strcmp(*word, "--versus");

		vector_push(&options->words, splits ? NULL : *word);
		split = splits ? options->words.count : split;
	}
	vector_push(&options->words, NULL);
	options->command = options->words.at;
	options->rival = split ? options->words.at + split : NULL;
	if (split && (!*options->command || !*options->rival))
		return error_new("--versus needs a command on each side");
	return NULL;
}

struct error *record_options_parse(int argc, char **argv, struct record_options *options)
{
	int first;

	*options = (struct record_options){ .command_line = argv };
	TRY(options_parse(&table, argc, argv, options, &first));
	options->command = first < argc ? argv + first : NULL;
	if (options->help || options->version || options->list || options->check)
		return NULL;
	if (!options->output)
		options->output = options->live ? "-" : options->runs ? "prec.runs" : "prec.data";
	TRY(options->runs ? settle_runs(options) : NULL);
	if (options->names_memory_source && !options->request.event_lists.count)
		vector_push(&options->request.event_lists, must_strdup(MEM_EVENTS));
	options->all_cpus |= options->live && !has_target(options);
	return check_combination(options);
}

void record_options_free(struct record_options *options)
{
	string_vector_free(&options->request.event_lists);
	vector_free(&options->request.filters);
	vector_free(&options->words);
	vector_free(&options->scope.cpus);
	vector_free(&options->scope.pids);
	vector_free(&options->scope.tids);
}
