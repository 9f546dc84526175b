#include "record/inspect/inspect.h"

#include "common/base/text.h"
#include "common/model/event_names.h"
#include "record/counters/tracing.h"
#include "record/events/tracepoints.h"
#include "record/inspect/trial.h"

#define INDENT "  "

/* An event that opens but could never fire for this user is of no use either. */
static bool can_sample(const struct machine *machine, const char *name)
{
	AUTO(setup_free) struct setup setup = { 0 };

	if (error_discard(trial_settle(machine, name, &setup)) || setup.silent)
		return false;
	const struct perf_event_attr *attr = &vector_last(&setup.streams).attr;

	return !(attr->exclude_kernel && names_is_kernel_only(attr->type, attr->config));
}

static void print_section(FILE *out, const char *title, const string_vector *lines)
{
	if (!lines->count)
		return;
	fprintf(out, "%s:\n", title);
	vector_each(line, lines)
		text_print_lines(out, INDENT, *line);
	fputc('\n', out);
}

static void add_if_usable(const struct machine *machine, char *name, string_vector *names)
{
	if (can_sample(machine, name))
		vector_push(names, name);
	else
		free(name);
}

static void list_generic(const struct machine *machine, uint32_t type, const char *title, FILE *out)
{
	AUTO(string_vector_free) string_vector known = { 0 };
	AUTO(string_vector_free) string_vector usable = { 0 };
	bool is_hybrid = machine->pmus.cores > 1 && type != PERF_TYPE_SOFTWARE;

	names_list_generic(type, false, &known);
	vector_each(name, &known) {
		if (can_sample(machine, *name))
			vector_push(&usable, TAKE(*name));
		else if (is_hybrid)
			vector_each(pmu, &machine->pmus.all)
				if (pmu->is_core)
					add_if_usable(machine,
						      must_format("%s/%s/", pmu->name, *name),
						      &usable);
	}
	print_section(out, title, &usable);
}

static void list_memory(const struct machine *machine, FILE *out)
{
	static const char *const names[] = { MEM_LOADS, MEM_STORES };
	AUTO(string_vector_free) string_vector lines = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO(setup_free) struct setup setup = { 0 };

		if (!error_discard(trial_settle(machine, names[i], &setup)))
			vector_push(&lines,
				    must_format("%-12s(source: %s)", names[i],
						event_source_name(setup.events.at[0].source)));
	}
	print_section(out, "Memory events", &lines);
}

static void list_pmu_events(const struct machine *machine, FILE *out)
{
	AUTO(string_vector_free) string_vector usable = { 0 };

	vector_each(pmu, &machine->pmus.all) {
		if (pmu_is_ibs(pmu))
			add_if_usable(machine, must_format("%s//", pmu->name), &usable);
		vector_each(alias, &pmu->aliases)
			add_if_usable(machine, must_format("%s/%s/", pmu->name, *alias), &usable);
	}
	print_section(out, "PMU events", &usable);
}

static void list_patterns(const struct machine *machine, FILE *out)
{
	AUTO(string_vector_free) string_vector patterns = { 0 };

	if (can_sample(machine, "rc0"))
		vector_push(&patterns,
			    must_strdup("rNNN                    (a hexadecimal event code)"));
	if (can_sample(machine, "mem:0x10000"))
		vector_push(&patterns, must_strdup("mem:ADDR[/LEN][:rwx]    (a breakpoint)"));
	print_section(out, "Events by number", &patterns);
}

/* Closing a tracepoint takes tens of milliseconds, and there are thousands, so none is tried. */
static void list_tracepoints(const struct machine *machine, FILE *out)
{
	AUTO(string_vector_free) string_vector names = { 0 };
	AUTO(error_destroy_at)
	struct error *error = tracepoints_list(machine->kernel->root, &names);

	fputs(error ? "No tracepoints:\n" : "Tracepoints:\n", out);
	if (error)
		text_print_lines(out, INDENT, error->message);
	vector_each(name, &names)
		text_print_lines(out, INDENT, *name);
}

void inspect_list_events(const struct kernel *kernel, FILE *out)
{
	AUTO(machine_free) struct machine machine = { 0 };

	machine_probe(kernel, &machine);
	AUTO(error_destroy_at) struct error *error = tracing_fall_back(&machine);

	if (error) {
		fputs("No events:\n", out);
		text_print_lines(out, INDENT, error->message);
		return;
	}
	list_memory(&machine, out);
	list_generic(&machine, PERF_TYPE_SOFTWARE, "Software events", out);
	list_generic(&machine, PERF_TYPE_HARDWARE, "Hardware events", out);
	list_generic(&machine, PERF_TYPE_HW_CACHE, "Cache events", out);
	list_pmu_events(&machine, out);
	list_patterns(&machine, out);
	if (!machine.is_traced)
		list_tracepoints(&machine, out);
}
