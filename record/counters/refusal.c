#include "record/counters/refusal.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>

#include "record/events/syntax.h"

static struct error *security_policy(void)
{
	return error_new("a security policy, such as SELinux or AppArmor, forbids it\n"
			 "look for the denial in the audit log, and allow perf_event there");
}

/* For what kernel.perf_event_paranoid allows at `level` and below. */
static struct error *too_paranoid(const struct machine *machine, int level)
{
	if (machine->paranoid <= level)
		return security_policy();
	/* Root is refused only when it lacks capabilities, as it does in a container. */
	const char *way = geteuid() ? "run as root"
				    : "run as root outside a container, or with CAP_SYS_ADMIN";

	return error_new("kernel.perf_event_paranoid is %d\n"
			 "%s, or lower it: sudo sysctl kernel.perf_event_paranoid=%d",
			 machine->paranoid, way, level);
}

struct error *refusal_of_everything(const struct machine *machine)
{
	switch (machine->refusal ?: machine->perf_refusal) {
	case EACCES:
		if (machine->paranoid <= 2)
			return security_policy();
		return error_hint(
			too_paranoid(machine, 2),
			"Debian and Ubuntu add the levels above 2, at which CAP_PERFMON may not be enough");
	case EPERM:
		return error_new(
			"perf_event_open is blocked, most likely by a container's seccomp filter\n"
			"start the container with --cap-add PERFMON or --cap-add SYS_ADMIN, or run prec on the host");
	case ENOSYS:
	case ENODEV:
	case ENOENT:
		return error_new(
			"this kernel or sandbox has no perf_event_open\n"
			"use a Linux kernel built with CONFIG_PERF_EVENTS, outside the sandbox");
	default:
		return error_from_errno(machine->refusal, "perf_event_open fails");
	}
}

struct error *refusal_of_kernel(const struct machine *machine)
{
	return too_paranoid(machine, 1);
}

struct error *refusal_of_all_cpus(const struct machine *machine)
{
	return too_paranoid(machine, 0);
}

struct error *refusal_of_hardware(void)
{
	return error_new(
		"this machine has no hardware counters, as is usual in a virtual machine\n"
		"use -e cpu-clock, which needs none, or have the hypervisor expose the PMU");
}

struct error *refusal_of_silent_pmu(void)
{
	return error_new(
		"the PMU opens but never interrupts, as in some virtual machines\n"
		"use -e cpu-clock, which needs none, or have the hypervisor pass its interrupts on");
}

static bool is_hardware(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
	       attr->type == PERF_TYPE_RAW;
}

static struct error *explain_denial(const struct machine *machine, const struct refusal *refusal)
{
	const struct perf_event_attr *attr = &refusal->stream->attr;

	if (!attr->exclude_kernel && !machine->samples_kernel)
		return error_hint(refusal_of_kernel(machine),
				  "or leave out the modifier k to record only user space");
	return error_new("the kernel keeps this event for privileged users\nrun as root");
}

static struct error *explain_ibs(const struct machine *machine)
{
	if (machine->samples_kernel)
		return error_new("IBS can't tell user space from the kernel before Linux 6.14\n"
				 "leave out the modifiers u and k");
	return error_context(
		refusal_of_kernel(machine),
		"IBS can't leave out the kernel before Linux 6.14, and you may not sample it");
}

static bool ibs_lacks_filter(const struct machine *machine, const struct stream *stream)
{
	const struct pmu *ibs = pmus_find(&machine->pmus, "ibs_op");

	return stream->is_ibs && (stream->attr.exclude_kernel || stream->attr.exclude_user) &&
	       !(ibs && pmu_has_field(ibs, "swfilt"));
}

/* Asks for less and less, until the event opens. NULL if it never does. */
static struct error *explain_by_trial(const struct machine *machine, const struct refusal *refusal)
{
	struct perf_event_attr attr = refusal->stream->attr;

	/* Alone, a load event would be refused for lack of its helper. */
	attr.sample_type &= ~(uint64_t)PERF_SAMPLE_DATA_SRC;
	if (refusal->follows_leader && !machine_try(machine, attr, refusal->tid, refusal->cpu))
		return error_new("its group doesn't fit on the counters of one PMU\n"
				 "split the group, or list the events without one");
	attr.precise_ip = 0;
	if (refusal->stream->attr.precise_ip &&
	    !machine_try(machine, attr, refusal->tid, refusal->cpu))
		return error_new("the PMU doesn't offer precision level %d for it\n"
				 "use the modifier P, which takes the highest level there is",
				 refusal->stream->attr.precise_ip);
	if (refusal->stream->is_ibs && refusal->tid != ALL_THREADS &&
	    !machine_try(machine, attr, ALL_THREADS, refusal->cpu))
		return error_new("IBS can't follow one process before Linux 6.2\nadd -a");

	struct perf_event_attr counting = {
		.size = attr.size,
		.type = attr.type,
		.config = attr.config,
		.config1 = attr.config1,
		.config2 = attr.config2,
	};

	if (!machine_try(machine, counting, refusal->tid, refusal->cpu) ||
	    !machine_try(machine, counting, ALL_THREADS, refusal->cpu))
		return error_new("its PMU can count it, but can't sample it this way\n"
				 "prec --list shows the events that can be sampled here");
	return NULL;
}

static struct error *explain_unsupported(const struct machine *machine,
					 const struct refusal *refusal)
{
	const struct perf_event_attr *attr = &refusal->stream->attr;

	if (attr->type == PERF_TYPE_BREAKPOINT)
		return error_new(
			"the CPU can't set such a breakpoint\n"
			"use a length of 1, 2, 4 or 8 that divides the address, and w, rw or x (x with no length)");
	if (is_hardware(attr) && !machine->pmus.cores)
		return refusal_of_hardware();
	if (ibs_lacks_filter(machine, refusal->stream))
		return explain_ibs(machine);
	struct error *error = explain_by_trial(machine, refusal);

	if (error)
		return error;
	error = error_new("CPU %d doesn't have this event, or can't sample it (%s)", refusal->cpu,
			  strerror(refusal->number));
	if (machine->pmus.cores > 1)
		error_hint(error,
			   "if one kind of core has it, name that PMU, as in cpu_core/NAME/");
	return error_hint(error, LIST_HINT);
}

static struct error *too_many_files(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return error_new(
		"too many open files: each event takes one for each thread on each CPU, and the limit is %" PRIu64
		"\n"
		"raise the hard limit (ulimit -Hn), or record fewer events, CPUs (-C) or threads (-t)",
		(uint64_t)limit.rlim_cur);
}

static struct error *explain_event(const struct machine *machine, const struct refusal *refusal)
{
	switch (refusal->number) {
	case EACCES:
	case EPERM:
		return explain_denial(machine, refusal);
	case ENOENT:
	case EINVAL:
	case EOPNOTSUPP:
	case ENODEV:
		return explain_unsupported(machine, refusal);
	case ENOSPC:
		return error_new("the CPU has no debug register left; x86 has four\n"
				 "set fewer breakpoints, or detach the debugger that holds some");
	case EBUSY:
		return error_new("another program has the PMU to itself\n"
				 "stop that program, or use -e cpu-clock");
	case ENXIO:
		return error_new(
			"a register that it needs is out of reach, as is usual in a virtual machine\n"
			"use -e cpu-clock, or have the hypervisor expose the whole PMU");
	case ENODATA:
		return error_new("it needs mem-loads-aux before it in its group\n"
				 "use the plain name mem-loads, which sees to that");
	default:
		return error_hint(error_from_errno(refusal->number, "perf_event_open fails"),
				  "prec --check shows what this machine allows");
	}
}

/* NULL if the fault lies with the event, and not with where it was to run. */
static struct error *explain_target(const struct machine *machine, const struct refusal *refusal)
{
	if (refusal->number == EMFILE || refusal->number == ENFILE)
		return error_context(too_many_files(), "cannot record");
	switch (machine_try(machine, machine_modest_attr(), refusal->tid, refusal->cpu)) {
	case EACCES:
	case EPERM:
		if (refusal->tid == ALL_THREADS)
			return error_hint(error_context(refusal_of_all_cpus(machine),
							"cannot record all CPUs"),
					  "or leave out -a and -C to record only your command");
		return error_new(
			"cannot record process %d: it belongs to another user, or is protected from tracing\n"
			"run as root, or as the user who owns it",
			refusal->tid);
	case ENODEV:
		return error_new("cannot record CPU %d: it has gone offline\ntry again",
				 refusal->cpu);
	default:
		return NULL;
	}
}

struct error *refusal_explain(const struct machine *machine, const struct refusal *refusal)
{
	struct error *error = explain_target(machine, refusal);

	if (!error)
		error = error_context(explain_event(machine, refusal), "cannot record %s",
				      refusal->label);
	error->number = refusal->number;
	return error;
}
