#include "record/inspect/inspect.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/model/event_names.h"
#include "record/capture/live_kernel.h"
#include "record/counters/refusal.h"
#include "record/counters/tracing.h"
#include "record/events/memory_sources.h"
#include "record/events/tracepoints.h"
#include "record/filter/expression.h"
#include "record/inspect/trial.h"
#include "record/skid/skid_probe.h"

enum {
	TITLE_WIDTH = 20
};

/* Returns why the user can't have something, or else sets `answer`. */
typedef struct error *check_function(const struct machine *machine, char **answer);

static struct error *check_own_commands(const struct machine *machine, char **answer)
{
	AUTO(setup_free) struct setup setup = { 0 };

	TRY(trial_settle(machine, NULL, &setup));
	*answer = must_format("yes, %swith %s by default",
			      machine->is_traced ? "by ptrace, in user space, " : "",
			      setup.events.at[0].name);
	return NULL;
}

static struct error *check_perf_events(const struct machine *machine, char **answer)
{
	(void)answer;
	return error_hint(
		refusal_of_everything(machine),
		"until then, there is no -a, -p, --off-cpu, kernel sample or other event");
}

static struct error *check_kernel_samples(const struct machine *machine, char **answer)
{
	if (!machine->samples_kernel)
		return refusal_of_kernel(machine);
	*answer = must_strdup("yes");
	return NULL;
}

static struct error *check_all_cpus(const struct machine *machine, char **answer)
{
	if (machine_try(machine, machine_modest_attr(), ALL_THREADS, machine->online_cpus.at[0]))
		return refusal_of_all_cpus(machine);
	*answer = must_format("yes, %zu online", machine->online_cpus.count);
	return NULL;
}

static struct error *check_kernel_symbols(const struct machine *machine, char **answer)
{
	AUTO_FREE char *path = must_format("%s/proc/kallsyms", machine->kernel->root);

	if (access(path, R_OK))
		return error_new(
			"/proc/kallsyms can't be read\n"
			"use a kernel built with CONFIG_KALLSYMS, with /proc mounted in full");
	if (kallsyms_first_function(machine->kernel->root)) {
		*answer = must_strdup("yes");
		return NULL;
	}
	return error_new("/proc/kallsyms hides its addresses\n"
			 "run as root with kernel.kptr_restrict at most 1, or: "
			 "sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1");
}

static struct error *check_kernel_code(const struct machine *machine, char **answer)
{
	AUTO(live_kernel_free)
	struct live_kernel kernel = { .root = machine->kernel->root, .arch = arch_of_host() };
	struct error *lack = live_kernel_find_code(&kernel, NULL);

	if (lack)
		return error_hint(lack, "without it, the timer's kernel samples go to 'other'");
	*answer = must_format(
		"yes, from %s%s", kernel.code_path,
		machine_gives_kernel_registers(machine)
			? ""
			: "\nlockdown hides the registers, so more samples are ambiguous");
	return NULL;
}

static struct error *check_kernel_types(const struct machine *machine, char **answer)
{
	AUTO_FREE char *path = must_format("%s/sys/kernel/btf/vmlinux", machine->kernel->root);

	if (access(path, R_OK))
		return error_new(
			"/sys/kernel/btf/vmlinux can't be read\n"
			"use a kernel built with CONFIG_DEBUG_INFO_BTF, or its debug package");
	*answer = must_strdup("yes");
	return NULL;
}

static struct error *check_hardware(const struct machine *machine, char **answer)
{
	AUTO(setup_free) struct setup setup = { 0 };

	if (!machine->pmus.cores)
		return refusal_of_hardware();
	TRY(trial_settle(machine, "cycles:P", &setup));
	if (setup.silent) {
		setup_free(&setup);
		TRY(trial_settle(machine, "cycles", &setup));
	}
	if (setup.silent)
		return refusal_of_silent_pmu();
	*answer = must_strdup(vector_last(&setup.streams).attr.precise_ip
				      ? "yes, with precise samples"
				      : "yes, without precise samples");
	return NULL;
}

static struct error *check_memory(const struct machine *machine, char **answer)
{
	AUTO(setup_free) struct setup setup = { 0 };

	TRY(trial_settle(machine, MEM_EVENTS, &setup));
	enum event_source source = setup.events.at[0].source;

	if (source != memory_best_source(&machine->pmus))
		*answer = must_format("timer\n%s", vector_last(&setup.notes));
	else if (machine->is_traced)
		*answer = must_strdup("timer");
	else if (source == SOURCE_TIMER)
		*answer = must_strdup(
			"timer\npebs and ibs need an Intel or AMD PMU, which most virtual machines hide");
	else
		*answer = must_format("%s\nfor shares of all busy time, use --memory-source timer",
				      event_source_name(source));
	return NULL;
}

static struct error *check_skid(const struct machine *machine, char **answer)
{
	static const char *const meanings[] = {
		[TIMER_SKID_INCONCLUSIVE] = "inconclusive, as under an emulator",
		[TIMER_SKID_STALLED] = "none: a tick reports the stalled instruction",
		[TIMER_SKID_NEXT] = "one instruction: a tick reports the one after a stall",
	};
	AUTO_FREE char *evidence = NULL;
	enum timer_skid found = skid_probe(machine, &evidence);
	enum timer_skid known = skid_of_this_cpu(machine->kernel);
	const char *upshot = "";

	if (known != TIMER_SKID_UNMEASURED && known != found)
		upshot =
			"\nrecordings go by what is known of this kind of CPU, and may name wrong members";
	else if (found == TIMER_SKID_INCONCLUSIVE)
		upshot = "\n" WITHOUT_SKID;
	*answer = must_format("%s\n%s%s", meanings[found], evidence, upshot);
	return NULL;
}

static struct error *check_tracepoints(const struct machine *machine, char **answer)
{
	AUTO(string_vector_free) string_vector names = { 0 };

	TRY(tracepoints_list(machine->kernel->root, &names));
	*answer = must_format("yes, %zu%s", names.count,
			      machine->samples_kernel
				      ? ""
				      : "\nmost fire in the kernel, and so need kernel samples");
	return NULL;
}

static struct error *check_bpf(const struct machine *machine, char **answer)
{
	AUTO(gate_destroy_at) struct gate *tree = NULL;
	AUTO(gate_destroy_at) struct gate *filter = NULL;
	struct filter_program program = { 0 };
	struct error *error = machine->kernel->has_bpf ? gate_for_tree(getpid(), &tree)
						       : error_new("this kernel has none");

	if (error)
		return error_hint(error, "until then, short processes get too few samples");
	TRY(expression_add("pid > 0", &program));
	TRY(error_context(gate_for_filter(&program, tree, &filter), "not for --filter"));
	*answer = must_strdup("yes");
	return NULL;
}

static struct error *check_rate(const struct machine *machine, char **answer)
{
	*answer = must_format(
		"%" PRIu64 " Hz%s", machine->max_rate,
		machine->max_rate < DEFAULT_FREQUENCY
			? "\nraise it: sudo sysctl kernel.perf_event_max_sample_rate=100000"
			: "");
	return NULL;
}

enum {
	WITH_PERF = 1,
	WITH_PTRACE = 2,
};

static const struct check {
	const char *title;
	check_function *run;
	unsigned samplers; /* to which it applies */
} checks[] = {
	{ "Your own commands", check_own_commands, WITH_PERF | WITH_PTRACE },
	{ "perf_event_open", check_perf_events, WITH_PTRACE },
	{ "Kernel samples", check_kernel_samples, WITH_PERF },
	{ "All CPUs (-a)", check_all_cpus, WITH_PERF },
	{ "Kernel symbols", check_kernel_symbols, WITH_PERF },
	{ "Kernel code", check_kernel_code, WITH_PERF },
	{ "Kernel BTF", check_kernel_types, WITH_PERF },
	{ "Hardware counters", check_hardware, WITH_PERF },
	{ "Memory source", check_memory, WITH_PERF | WITH_PTRACE },
	{ "Timer skid", check_skid, WITH_PERF | WITH_PTRACE },
	{ "Tracepoints", check_tracepoints, WITH_PERF },
	{ "BPF", check_bpf, WITH_PERF },
	{ "Highest rate", check_rate, WITH_PERF | WITH_PTRACE },
};

static void print_row(FILE *out, const char *title, char *text)
{
	AUTO_FREE char *first = must_format("%-*s", TITLE_WIDTH, title);
	AUTO_FREE char *indent = must_format("%*s", TITLE_WIDTH, "");

	text_print_lines(out, first, strsep(&text, "\n"));
	if (text)
		text_print_lines(out, indent, text);
}

bool inspect_machine(const struct kernel *kernel, FILE *out)
{
	AUTO(machine_free) struct machine machine = { 0 };

	machine_probe(kernel, &machine);
	struct error *refusal = tracing_fall_back(&machine);

	for (const struct check *check = checks; check < checks + ARRAY_SIZE(checks); check++) {
		if (!(check->samplers & (machine.is_traced ? WITH_PTRACE : WITH_PERF)))
			continue;
		AUTO_FREE char *answer = NULL;
		AUTO(error_destroy_at)
		struct error *error = refusal ?: check->run(&machine, &answer);

		if (error)
			answer = must_format("no: %s", error->message);
		print_row(out, check->title, answer);
		/* Without the first, the rest don't matter. */
		if (error && check == checks)
			return false;
	}
	return true;
}
