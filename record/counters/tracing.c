#include "record/counters/tracing.h"

#include <errno.h>

#include "record/counters/refusal.h"

/* NULL if it works. */
static struct error *try_tracing(const struct kernel *kernel)
{
	int failure = kernel->try_tracing(kernel->context);

	switch (failure) {
	case 0:
		return NULL;
	case EOPNOTSUPP:
		return error_new("prec can't sample by ptrace on this architecture");
	case ENOENT:
		return error_new("sampling by ptrace needs /proc, mounted for this pid namespace");
	default:
		return error_hint(
			error_from_errno(failure, "cannot sample by ptrace"),
			"that needs kernel.yama.ptrace_scope at most 1, no other tracer, and no seccomp rule against it");
	}
}

static bool is_refused(int failure)
{
	return failure == EACCES || failure == EPERM || failure == ENOSYS || failure == ENODEV ||
	       failure == ENOENT;
}

struct error *tracing_fall_back(struct machine *machine)
{
	if (!machine->refusal)
		return NULL;
	if (!is_refused(machine->refusal) || !machine->kernel->try_tracing)
		return refusal_of_everything(machine);
	AUTO(error_destroy_at) struct error *obstacle = try_tracing(machine->kernel);

	if (obstacle)
		return error_hint(refusal_of_everything(machine), "%s", obstacle->message);
	machine_use_tracer(machine);
	return NULL;
}

struct error *tracing_choose(const struct kernel *kernel, enum sampler wanted, bool follows_command,
			     bool *ret)
{
	AUTO(machine_free) struct machine machine = { .kernel = kernel };

	*ret = wanted == SAMPLER_PTRACE;
	if (*ret)
		return try_tracing(kernel);
	if (wanted == SAMPLER_PERF ||
	    !machine_try(&machine, machine_modest_attr(), THIS_THREAD, ANY_CPU))
		return NULL;
	machine_probe(kernel, &machine);
	TRY(error_context(tracing_fall_back(&machine), "cannot record"));
	*ret = machine.is_traced;
	if (!*ret || follows_command)
		return NULL;
	return error_hint(
		error_context(refusal_of_everything(&machine), "cannot record"),
		"or leave out -a, -C, -p and -t: a command alone can be sampled by ptrace");
}

struct error *tracing_explain(const struct machine *machine, struct error *error)
{
	if (!machine->perf_refusal)
		return error_hint(error, "leave out --sampler ptrace");
	AUTO(error_destroy_at) struct error *why = refusal_of_everything(machine);

	return error_hint(error, "%s", why->message);
}

struct error *tracing_check_stream(const struct machine *machine, const stream_vector *streams,
				   size_t index, const char *label)
{
	const struct perf_event_attr *attr = &streams->at[index].attr;

	if (!index)
		return NULL;
	if (!stream_is_timer(&streams->at[index]) || !attr->exclude_kernel ||
	    attr->sample_type & PERF_SAMPLE_READ)
		return tracing_explain(
			machine,
			error_new(
				"cannot record %s: ptrace gives only cpu-clock, mem-loads and mem-stores, in user space",
				label));
	if (attr->sample_period != streams->at[1].attr.sample_period)
		return error_new("cannot record %s: by ptrace, all events must have the same rate",
				 label);
	return NULL;
}
