/*
 * Usage: simulated_machine PROGRAM OUTPUT CPUS SECONDS PROCESSES FUNCTIONS DEPTH
 *
 * Fills rings as a kernel would whose CPUs all run PROGRAM, and takes them through prec's own
 * draining and pipeline. Prints as JSON what those cost; making the records is not counted.
 * With FUNCTIONS 0, samples favour a few hot instructions; else they go round that many functions.
 */
#include <fcntl.h>

#include "common/arch/instruction.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "record/capture/drain.h"
#include "record/capture/live_binaries.h"

enum {
	RATE = 4000,
	ROUNDS_A_SECOND = 40,
	HOT_INSTRUCTIONS = 30000,
	CALLERS = 50,
	MOST_BYTES_AHEAD = 2 << 20,
	FIRST_PID = 1 << 23, /* above any real one */
};

#define PERIOD (NS_PER_SECOND / RATE)
#define BIAS UINT64_C(0x7f0000000000)

struct simulation {
	uint64_t cpus, seconds, processes, functions, depth;
	struct binary *program;
	u64_vector addresses;
	struct rings rings;
	u32_vector running; /* the pid on each CPU, or 0 */
	uint64_t started;
	uint64_t samples;
	uint64_t seed;
	u64_vector body;
};

static uint64_t next_random(struct simulation *s)
{
	return hash_mix(s->seed += 0x9e3779b97f4a7c15U, 0x2545f4914f6cdd1dU);
}

static void list_addresses(struct simulation *s)
{
	const struct symbol_table *table = binary_functions(s->program);
	struct instruction instruction;

	while (s->addresses.count < (s->functions ?: HOT_INSTRUCTIONS)) {
		size_t pick = s->functions ? s->addresses.count : next_random(s);
		struct symbol function = table->symbols.at[pick % table->symbols.count];

		do
			vector_push(&s->addresses, BIAS + function.start);
		while (!s->functions && binary_decode(s->program, function.start, &instruction) &&
		       (function.start += instruction.length) < function.end);
	}
}

static void add_pair(struct simulation *s, uint32_t low, uint32_t high)
{
	vector_push(&s->body, (uint64_t)high << 32 | low);
}

static void add_text(struct simulation *s, const char *text)
{
	for (size_t at = 0; at <= strlen(text); at += 8)
		memcpy(vector_push(&s->body, 0), text + at, strnlen(text + at, 8));
}

/* Empties `body` into the CPU's ring. */
static void put_record(struct simulation *s, uint32_t cpu, uint32_t type, uint16_t misc,
		       uint64_t time)
{
	struct perf_event_mmap_page *control = s->rings.all.at[cpu].control;
	uint64_t *words = (uint64_t *)((char *)control + getpagesize());
	size_t mask = s->rings.pages * getpagesize() / 8 - 1, head = control->data_head / 8;

	if (type != PERF_RECORD_SAMPLE) {
		add_pair(s, s->running.at[cpu], s->running.at[cpu]);
		vector_push(&s->body, time);
		vector_push(&s->body, cpu);
	}
	words[head++ & mask] = type | (uint64_t)misc << 32 | (8 + 8 * s->body.count) << 48;
	vector_each(word, &s->body)
		words[head++ & mask] = *word;
	control->data_head = 8 * head;
	s->body.count = 0;
}

static void put_life_event(struct simulation *s, uint32_t cpu, uint32_t type, uint64_t time)
{
	add_pair(s, s->running.at[cpu], FIRST_PID);
	add_pair(s, s->running.at[cpu], FIRST_PID);
	vector_push(&s->body, time);
	put_record(s, cpu, type, 0, time);
}

static void start_process(struct simulation *s, uint32_t cpu, uint64_t time)
{
	const struct elf_file *file = s->program->file;
	const GElf_Phdr *code = elf_file_segment_at(file, s->addresses.at[0] - BIAS);

	if (s->running.at[cpu])
		put_life_event(s, cpu, PERF_RECORD_EXIT, time);
	uint32_t pid = s->running.at[cpu] = FIRST_PID + ++s->started;

	put_life_event(s, cpu, PERF_RECORD_FORK, time);
	add_pair(s, pid, pid);
	add_text(s, "worker");
	put_record(s, cpu, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, time);
	const uint64_t fields[] = {
		BIAS + code->p_vaddr, code->p_memsz, code->p_offset, 0, file->status.st_ino, 0, 0
	};

	add_pair(s, pid, pid);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		vector_push(&s->body, fields[i]);
	add_text(s, file->path);
	put_record(s, cpu, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, time);
}

static uint64_t next_address(struct simulation *s)
{
	double even = (double)(next_random(s) >> 11) / (double)BIT(53);

	if (s->functions)
		return s->addresses.at[s->samples % s->functions];
	return s->addresses.at[(size_t)(even * even * even * even * (double)s->addresses.count)];
}

static void put_sample(struct simulation *s, uint32_t cpu, uint64_t time)
{
	uint64_t ip = *vector_push(&s->body, next_address(s));

	add_pair(s, s->running.at[cpu], s->running.at[cpu]);
	vector_push(&s->body, time);
	vector_push(&s->body, cpu);
	if (s->depth) {
		size_t callers = s->depth - next_random(s) % (s->depth / 10 + 1) - 1;

		vector_push(&s->body, 2 + callers);
		vector_push(&s->body, PERF_CONTEXT_USER);
		vector_push(&s->body, ip);
		while (callers--)
			vector_push(&s->body, 1 + s->addresses.at[callers % CALLERS *
								  s->addresses.count / CALLERS]);
	}
	vector_push(&s->body, PERF_SAMPLE_REGS_ABI_64);
	vector_push(&s->body, next_random(s) & 0xc5);
	put_record(s, cpu, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, time);
	s->samples++;
}

static void run_round(struct simulation *s, uint64_t start)
{
	uint64_t all_samples = s->cpus * s->seconds * RATE;

	for (uint32_t cpu = 0; cpu < s->cpus; cpu++) {
		for (uint64_t tick = 0; tick < RATE / ROUNDS_A_SECOND; tick++) {
			uint64_t time =
				start + tick * PERIOD + cpu * 7919 % PERIOD + next_random(s) % 500;

			if (!s->running.at[cpu] ||
			    s->started * all_samples < s->samples * s->processes)
				start_process(s, cpu, time);
			put_sample(s, cpu, time + 1);
		}
	}
}

static void make_rings(struct simulation *s)
{
	s->rings.pages = (s->depth ? 1024 << 10 : 64 << 10) / getpagesize();
	for (uint32_t cpu = 0; cpu < s->cpus; cpu++) {
		vector_push(&s->rings.all,
			    { must_calloc(s->rings.pages + 1, getpagesize()), -1, cpu, false });
		vector_push(&s->running, 0);
	}
}

static struct stream timer_stream(bool with_stacks)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_REGS_USER |
			       (with_stacks ? PERF_SAMPLE_CALLCHAIN : 0),
		.sample_regs_user = arch_named("x86_64")->perf.for_blame,
		.sample_id_all = 1,
	};

	return (struct stream){ attr, .routing = ROUTE_TO_EVENT, .load_event = NO_ID,
				.store_event = NO_ID };
}

static double seconds_on(clockid_t clock)
{
	return (double)clock_ns(clock) / NS_PER_SECOND;
}

/* getrusage() would give the peak of whatever started this program, if that is the larger. */
static double peak_mib(void)
{
	AUTO_FREE char *status = file_read_text("/proc/self/status");
	const char *line = status ? strstr(status, "VmHWM:") : NULL;

	return line ? strtod(line + strlen("VmHWM:"), NULL) / 1024 : 0;
}

static struct error *record(struct simulation *s, struct drain *drain)
{
	double draining = 0;
	uint64_t time = now_ns();

	TRY(pipeline_start(drain->pipeline, NS_PER_SECOND));
	for (uint64_t round = 0; round < s->seconds * ROUNDS_A_SECOND; round++) {
		run_round(s, time);
		double began = seconds_on(CLOCK_THREAD_CPUTIME_ID);

		time += NS_PER_SECOND / ROUNDS_A_SECOND;
		drain_rings(drain);
		drain_end_round(drain, (struct recorder_news){ .time = time });
		draining += seconds_on(CLOCK_THREAD_CPUTIME_ID) - began;
		/* Simulated time stands still, as this machine may have fewer cores than lanes. */
		while (pipeline_progress(drain->pipeline).bytes_waiting > MOST_BYTES_AHEAD)
			usleep(1000);
	}
	TRY(pipeline_finish(drain->pipeline));
	printf("{\"lanes\": %zu, \"draining\": %f, \"resolving\": %f, \"peak_mib\": %f}\n",
	       pipeline_lane_count(drain->pipeline), draining,
	       seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID),
	       peak_mib());
	return pipeline_progress(drain->pipeline).counts.samples == s->samples
		       ? NULL
		       : error_new("samples went missing");
}

static struct error *simulate(struct simulation *s, const char *path)
{
	struct stream stream = timer_stream(s->depth);
	struct event event = { "cpu-clock", SOURCE_TIMER,
			       .flags = s->depth ? EVENT_HAS_STACKS : 0 };
	struct counters counters = { .streams = { &stream, 1, 1 }, .events = { &event, 1, 1 } };
	property_vector properties = { 0 };
	struct live_kernel kernel = { .root = "" };
	struct output output = { .fd = creat(path, 0600), .name = path };
	struct drain drain = { &s->rings, held_files_create(&counters.streams),
			       .pipeline = pipeline_create(&output, (struct file_series){ 0 }) };
	struct resolver_setup setup = { .events = &counters.events,
					.streams = &counters.streams,
					.properties = &properties,
					.binaries = live_binaries(drain.held, &kernel) };

	list_addresses(s);
	make_rings(s);
	for (size_t left = drain_lanes_needed(&counters, s->cpus); left; left--)
		TRY(pipeline_add_lane(drain.pipeline, setup));
	return record(s, &drain);
}

int main(int argc, char **argv)
{
	struct simulation s = { 0 };
	uint64_t *sizes[] = { &s.cpus, &s.seconds, &s.processes, &s.functions, &s.depth };
	struct elf_file *file =
		argc == 3 + ARRAY_SIZE(sizes) ? elf_file_open(argv[1], ELF_COPIED) : NULL;

	if (!file) {
		fputs("Usage: simulated_machine PROGRAM OUTPUT CPUS SECONDS PROCESSES FUNCTIONS DEPTH\n",
		      stderr);
		return 2;
	}
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		*sizes[i] = strtoull(argv[3 + i], NULL, 10);
	s.program = binary_create(BINARY_FILE, argv[1], "", file);
	AUTO(error_destroy_at) struct error *error = simulate(&s, argv[2]);

	if (error)
		tell_user("simulated_machine", error->message);
	return error != NULL;
}
