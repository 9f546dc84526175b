#include "record/options.h"

#include "common/base/files.h"
#include "common/base/numbers.h"
#include "common/base/options.h"
#include "common/base/text.h"
#include "record/capture/pipeline.h"

enum {
	MOST_RING_PAGES = 1 << 18,
	MOST_RUNS = 999,
	LEAST_FILE_SIZE = 1024,
	SHORTEST_SWITCH_MS = 100,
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

static struct error *set_delay(void *context, const char *value)
{
	struct record_options *options = context;
	AUTO_FREE char *copy = must_strdup(value);

	options->starts_paused = !strcmp(text_trim(copy), "-1");
	return option_number(options->starts_paused ? "0" : value, 0, UINT32_MAX,
			     &options->delay_ms);
}

static struct error *read_file_size(const char *value, uint64_t *ret)
{
	if (!parse_byte_size(value, ret) && !parse_u64(value, ret))
		return error_new("'%s' is not a size such as 100M", value);
	return *ret < LEAST_FILE_SIZE ? error_new("%s is less than the least, 1K", value) : NULL;
}

static struct error *set_max_size(void *options, const char *value)
{
	return read_file_size(value, &((struct record_options *)options)->max_size);
}

static struct error *add_switch_cause(const char *cause, struct switching *switching)
{
	if (!strcasecmp(cause, "signal"))
		return NULL;
	if (parse_duration(cause, &switching->interval))
		return switching->interval < SHORTEST_SWITCH_MS * NS_PER_MS
			       ? error_new("%s is less than the least, 100ms", cause)
			       : NULL;
	if (parse_byte_size(cause, &switching->size))
		return read_file_size(cause, &switching->size);
	return error_new("'%s' is not signal, a size such as 100M, or a time such as 10s or 5m",
			 cause);
}

static struct error *set_switching(void *options, const char *value)
{
	struct switching *switching = &((struct record_options *)options)->switching;
	AUTO(string_vector_free) string_vector causes = { 0 };

	switching->is_on = true;
	text_split_list(value ?: "", &causes);
	vector_each(cause, &causes)
		TRY(add_switch_cause(*cause, switching));
	return NULL;
}

static bool is_switch_cause(const void *options, const char *word)
{
	(void)options;
	return !error_discard(set_switching(&(struct record_options){ 0 }, word));
}

static struct error *set_most_files(void *options, const char *value)
{
	return option_number(value, 1, UINT32_MAX,
			     &((struct record_options *)options)->switching.most_files);
}

static struct error *imply_filter(struct record_options *options, const char *term,
				  const char *value)
{
	AUTO_FREE char *copy = must_strdup(value);

	if (strpbrk(value, ",\""))
		return error_new(
			"'%s' is not one name\nfor several, use -a --filter '%s == A || %s == B'",
			value, term, term);
	vector_push(&options->implied_filters, must_format("%s == \"%s\"", term, text_trim(copy)));
	return NULL;
}

static struct error *set_user(void *options, const char *value)
{
	return imply_filter(options, "uid", value);
}

static struct error *set_cgroup(void *options, const char *value)
{
	return imply_filter(options, "cgroup", value);
}

static struct error *check_clock(void *options, const char *value)
{
	static const char *const names[] = { "monotonic", "mono", "CLOCK_MONOTONIC", "1", NULL };

	(void)options;
	if (error_discard(option_choice(value, names, &(int){ 0 })))
		return error_new("times are always on CLOCK_MONOTONIC, and can't be on '%s'",
				 value);
	return NULL;
}

static struct error *check_level(void *options, const char *value)
{
	(void)options;
	return value ? option_number(value, 0, 22, &(uint64_t){ 0 }) : NULL;
}

/* So that -zg is -z -g, and -z true runs true. */
static bool is_level(const void *options, const char *word)
{
	(void)options;
	return parse_u64(word, &(uint64_t){ 0 });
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
	struct record_options *options = context;
	uint64_t pages;

	if (parse_byte_size(value, &pages) && pages)
		pages = howmany(pages, getpagesize());
	else if (!parse_u64(value, &pages) || !pages)
		return error_new("'%s' is not a number of pages, or a size such as 4M", value);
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
	uint64_t bytes = 0;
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

#define FLAG(member) .offset = offsetof(struct record_options, member)
#define KEPT(member) FLAG(member), .keeps_text = true
#define IGNORED .apply = option_ignore
#define NO_BRANCHES "branch records are not stored; -g gives whole stacks"
#define NO_REGISTERS "registers are never stored; -d gives data addresses"
#define KEEP_THE_LAST "--switch-output with --switch-max-files keeps the last part"
#define CALL(function) .apply = function

static const struct option_spec specs[] = {
	{ .help = "What to watch (default: COMMAND, with its threads and children)" },
	{ "all-cpus", 'a', NULL, "everything on every CPU", FLAG(all_cpus) },
	{ "cpu", 'C', "CPUS", "everything on these CPUs, such as 0,2-3", CALL(add_cpus) },
	{ "pid", 'p', "PIDS", "these running processes", CALL(add_pids) },
	{ "tid", 't', "TIDS", "these running threads", CALL(add_tids) },
	{ "uid", 'u', "USER", "all that this user runs", CALL(set_user) },
	{ "cgroup", 'G', "PATH", "all that runs in this cgroup", CALL(set_cgroup) },
	{ "no-inherit", 'i', NULL, "not the threads and children that start later",
	  FLAG(scope.without_children) },
	{ "runs", 0, "N", "run COMMAND N times, each into a file of its own", CALL(set_runs) },
	{ "versus", CALL(refuse_early_versus) },
	{ .help = "What to sample" },
	{ "event", 'e', "EVENTS", "default: precise cycles, or else cpu-clock", CALL(add_events) },
	{ "freq", 'F', "HZ", "samples a second, or max (default: 3999)", CALL(set_frequency) },
	{ "count", 'c', "PERIOD", "one sample every PERIOD events", CALL(set_period) },
	{ "memory-source", 0, "SOURCE", "for mem-loads and mem-stores: timer, pebs, ibs or auto",
	  CALL(set_memory_source) },
	{ "all-user", 0, NULL, "only user space", FLAG(request.only_user) },
	{ "all-kernel", 0, NULL, "only the kernel", FLAG(request.only_kernel) },
	{ "data", 'd', NULL, "record data addresses", FLAG(request.data_addresses) },
	{ "stacks", 'g', NULL, "record whole call stacks; needs no frame pointers",
	  CALL(set_call_graph) },
	{ "call-graph", 0, "fp|dwarf[,BYTES]",
	  "by frame pointers; or as -g, from that much stack (default: up to 65528)",
	  CALL(set_call_graph) },
	{ "off-cpu", 0, NULL, "also the time that threads spend blocked or preempted",
	  FLAG(request.off_cpu) },
	{ "filter", 0, "EXPR", "keep only such samples, as in 'comm == nginx && user'",
	  CALL(add_filter) },
	{ "no-bpf", 0, NULL, "load no BPF: filter in prec, and time each thread by itself",
	  FLAG(request.without_bpf) },
	{ "sampler", 0, "SAMPLER", "perf, ptrace, or auto: ptrace where perf is refused",
	  CALL(set_sampler) },
	{ "delay", 'D', "MS", "wait this long before sampling; -1 waits for --control",
	  CALL(set_delay) },
	{ "control", 0, "fifo:ORDERS[,ACKS]",
	  "take enable, disable and stop from there; or fd:N[,M]", KEPT(control) },
	{ "vmlinux", 0, "FILE", "read the kernel's code from this, not /proc/kcore",
	  KEPT(vmlinux) },
	{ "no-kernel-code", 0, NULL, "neither read the kernel's code nor store it",
	  FLAG(no_kernel_code) },
	{ .help = "Output" },
	{ "output", 'o', "FILE", "default: prec.data; - is standard output", CALL(set_output) },
	{ "max-size", 0, "SIZE", "end the recording at about this size, such as 100M",
	  CALL(set_max_size) },
	{ "switch-output", 0, "[=WHEN]",
	  "start a new file at SIGUSR2, and at a size or a time: 100M, 5m", CALL(set_switching),
	  .is_value = is_switch_cause },
	{ "switch-max-files", 0, "N", "keep only the last N of those files", CALL(set_most_files) },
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
	/* perf's, which ask for what is done anyway, or for what makes no difference here. */
	{ "clockid", 'k', "CLOCK", CALL(check_clock) },
	{ "compression-level", 'z', "[=N]", CALL(check_level), .is_value = is_level },
	{ "sample-cpu", IGNORED },
	{ "sample-identifier", IGNORED },
	{ "timestamp", 'T', IGNORED },
	{ "period", 'P', IGNORED },
	{ "weight", 'W', IGNORED },
	{ "no-buildid-cache", 'N', IGNORED },
	{ "no-buildid", 'B', IGNORED },
	{ "buildid-all", IGNORED },
	{ "buildid-mmap", IGNORED },
	{ "no-bpf-event", IGNORED },
	{ "per-thread", IGNORED },
	{ "kcore", IGNORED },
	{ "proc-map-timeout", 0, "MS", IGNORED },
	/* perf's, which ask for what can't be had. */
	{ "branch-any", 'b', .refusal = NO_BRANCHES },
	{ "branch-filter", 'j', .refusal = NO_BRANCHES },
	{ "stat", 's', .refusal = "prep --sort tid gives each thread's share" },
	{ "raw-samples", 'R',
	  .refusal = "a tracepoint's fields are not stored; --filter can test them" },
	{ "intr-regs", 'I', .refusal = NO_REGISTERS },
	{ "user-regs", .refusal = NO_REGISTERS },
	{ "realtime", 'r', .refusal = "run prec under chrt(1)" },
	{ "overwrite", .refusal = KEEP_THE_LAST },
	{ "snapshot", 'S', .refusal = KEEP_THE_LAST },
	{ "switch-events", .refusal = "--off-cpu records the time between switches" },
	{ "user-callchains", .refusal = "--all-user -g has no kernel frames" },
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

struct error *record_options_parse(int argc, char **argv, struct record_options *options)
{
	int first;

	*options = (struct record_options){ .command_line = argv };
	TRY(options_parse(&table, argc, argv, options, &first));
	options->command = first < argc ? argv + first : NULL;
	if (options->help || options->version || options->list || options->check)
		return NULL;
	return record_options_settle(options);
}

void record_options_free(struct record_options *options)
{
	string_vector_free(&options->request.event_lists);
	vector_free(&options->request.filters);
	vector_free(&options->words);
	string_vector_free(&options->implied_filters);
	vector_free(&options->scope.cpus);
	vector_free(&options->scope.pids);
	vector_free(&options->scope.tids);
}
