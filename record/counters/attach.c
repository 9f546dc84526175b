#include "record/counters/attach.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "common/base/folder.h"
#include "common/base/numbers.h"
#include "record/counters/notes.h"
#include "record/counters/refusal.h"

enum {
	MOST_ATTEMPTS = 5
};

struct attacher {
	const struct machine *machine;
	const struct sampling_scope *scope;
	const struct setup *setup;
	struct counters *counters;
	u32_vector seen; /* the threads that were opened or found gone, sorted */
};

void attach_close_from(struct counters *counters, size_t first)
{
	const struct kernel *kernel = counters->kernel;

	while (counters->open.count > first)
		kernel->close(kernel->context, counters->open.at[--counters->open.count].fd);
}

/* At once, as a thread that is born later inherits only what its parent's event has by then. */
static bool set_filter(const struct attacher *attacher, const struct setup_group *group,
		       uint32_t stream, int fd)
{
	const struct kernel *kernel = attacher->machine->kernel;
	const struct stream_filter *filter = &attacher->setup->filters.at[stream];
	const struct gate *gate =
		filter->gate ?: (group->on_whole_cpus ? attacher->setup->tree : NULL);

	if (filter->for_tracepoint)
		return !kernel->ioctl(kernel->context, fd, PERF_EVENT_IOC_SET_FILTER,
				      (uintptr_t)filter->for_tracepoint);
	return !gate || !kernel->ioctl(kernel->context, fd, PERF_EVENT_IOC_SET_BPF, gate_fd(gate));
}

/* On failure, fills in `refusal`, which comes with the thread and the CPU. */
static bool open_group(const struct attacher *attacher, const struct setup_group *group,
		       bool may_inherit, struct refusal *refusal)
{
	const struct kernel *kernel = attacher->machine->kernel;
	int leader = -1;

	for (uint32_t index = group->first; index < group->first + group->count; index++) {
		struct perf_event_attr attr = attacher->setup->streams.at[index].attr;

		attr.inherit &= may_inherit;
		int fd = kernel->open(kernel->context, &attr, refusal->tid, refusal->cpu, leader);

		if (fd >= 0)
			vector_push(&attacher->counters->open, { .fd = fd,
								 .cpu = refusal->cpu,
								 .stream = index,
								 .leads = leader < 0 });
		if (fd < 0 || !set_filter(attacher, group, index, fd)) {
			refusal->number = errno;
			refusal->label = attacher->setup->labels.at[index];
			refusal->stream = &attacher->setup->streams.at[index];
			refusal->follows_leader = leader >= 0;
			return false;
		}
		if (leader < 0)
			leader = fd;
	}
	return true;
}

/* A member is refused with ENODEV when its leader's thread has exited. */
static bool thread_is_gone(const struct refusal *refusal)
{
	return refusal->tid != ALL_THREADS &&
	       (refusal->number == ESRCH || (refusal->number == ENODEV && refusal->follows_leader));
}

/* Opens everything on one thread, or nothing if the thread is gone. */
static struct error *open_groups(const struct attacher *attacher, pid_t tid, bool may_inherit)
{
	size_t before = attacher->counters->open.count;

	vector_each(group, &attacher->setup->groups) {
		vector_each(cpu, &group->cpus) {
			struct refusal refusal = { .tid = group->on_whole_cpus ? ALL_THREADS : tid,
						   .cpu = *cpu };

			if (open_group(attacher, group, may_inherit, &refusal))
				continue;
			attach_close_from(attacher->counters, before);
			return thread_is_gone(&refusal)
				       ? NULL
				       : refusal_explain(attacher->machine, &refusal);
		}
	}
	return NULL;
}

static struct error *open_thread(struct attacher *attacher, uint32_t tid, bool may_inherit)
{
	size_t before = attacher->counters->open.count;

	/* To perf_event_open, 0 and -1 mean something other than a thread's number. */
	if ((pid_t)tid <= 0 || number_set_has(&attacher->seen, tid))
		return NULL;
	number_set_add(&attacher->seen, tid);
	TRY(open_groups(attacher, tid, may_inherit));
	if (attacher->counters->open.count > before)
		number_set_add(&attacher->counters->threads, tid);
	return NULL;
}

/* A held command has one thread. Where /proc hides a process, the kernel will say why. */
static void list_threads(const struct attacher *attacher, uint32_t pid, u32_vector *tids)
{
	AUTO_FREE char *folder =
		must_format("%s/proc/%u/task", attacher->machine->kernel->root, pid);

	if (attacher->scope->waits_for_exec || !folder_list_numbers(tids, folder))
		vector_push(tids, pid);
}

static struct error *open_process(struct attacher *attacher, uint32_t pid)
{
	AUTO_VECTOR u32_vector tids = { 0 };
	bool is_alive = false;

	list_threads(attacher, pid, &tids);
	vector_each(tid, &tids) {
		TRY(open_thread(attacher, *tid, true));
		is_alive |= number_set_has(&attacher->counters->threads, *tid);
	}
	if (!is_alive)
		return error_new("cannot record process %u: there is no such process\n"
				 "ps -e lists those that are running",
				 pid);
	return NULL;
}

static struct error *open_threads(struct attacher *attacher)
{
	vector_each(pid, &attacher->scope->pids)
		TRY(open_process(attacher, *pid));
	vector_each(tid, &attacher->scope->tids) {
		TRY(open_thread(attacher, *tid, false));
		if (!number_set_has(&attacher->counters->threads, *tid))
			return error_new("cannot record thread %u: there is no such thread\n"
					 "ps -eL lists those that are running",
					 *tid);
	}
	return NULL;
}

static bool has_new_threads(const struct attacher *attacher)
{
	AUTO_VECTOR u32_vector tids = { 0 };

	vector_each(pid, &attacher->scope->pids)
		list_threads(attacher, *pid, &tids);
	vector_each(tid, &tids)
		if (!number_set_has(&attacher->seen, *tid))
			return true;
	return false;
}

/*
 * A thread that is born while we attach inherits all, some or none of the events, and nothing says
 * which. Opening it might count it twice, so we close everything, which takes the inherited copies
 * away too, and start again. Such a birth can also move a leader to the new thread's context, and
 * its members then fail with EINVAL.
 */
struct error *attach_all(const struct machine *machine, const struct sampling_scope *scope,
			 struct setup *setup, struct counters *counters)
{
	for (int attempt = 1;; attempt++) {
		struct attacher attacher = {
			.machine = machine, .scope = scope, .setup = setup, .counters = counters
		};

		if (!scope->pids.count && !scope->tids.count)
			return open_groups(&attacher, ALL_THREADS, false);
		struct error *error = open_threads(&attacher);
		bool raced = error ? error->number == EINVAL : has_new_threads(&attacher);

		vector_free(&attacher.seen);
		if (!raced)
			return error;
		if (attempt == MOST_ATTEMPTS) {
			notes_add(
				&setup->notes,
				"threads kept starting while prec attached, so a few may be missing");
			return error;
		}
		error_destroy(error);
		attach_close_from(counters, 0);
		counters->threads.count = 0;
	}
}
