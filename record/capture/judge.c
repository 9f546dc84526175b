#include "record/capture/judge.h"

#include "common/base/files.h"
#include "common/base/proc_text.h"

#define READ_AGAIN_AFTER (25 * NS_PER_MS)
#define FORGET_AFTER (10 * NS_PER_SECOND)

/* False if the thread is gone. */
static bool read_owner(uint32_t tid, bool with_cgroup, struct owner *owner)
{
	AUTO_FREE char *status = file_read_text("/proc/%u/status", tid);
	const char *uids = proc_status_field(status, "Uid");

	if (!uids)
		return false;
	owner->uid = strtoul(uids, NULL, 10);
	owner->cgroup = (with_cgroup ? cgroup_of_thread(tid) : 0) ?: owner->cgroup;
	return true;
}

/* A thread that is gone before it is seen is taken to be like its process, its parent, or prec. */
static struct owner owner_of(struct judge *judge, const struct sample_facts *sample,
			     bool with_cgroup)
{
	bool added;

	if (sample->time > judge->last_sweep + FORGET_AFTER) {
		key_table_retain(old, &judge->owners, old->read_at >= judge->last_sweep);
		judge->last_sweep = sample->time;
	}
	struct owner *owner = key_table_add(&judge->owners, &added, sample->tid);
	const uint32_t sources[] = { sample->tid, sample->pid, sample->parent_pid, getpid() };

	/* The idle threads are root's, and have no folder in /proc. */
	if (!sample->pid || (!added && sample->time < owner->read_at + READ_AGAIN_AFTER &&
			     (owner->cgroup || !with_cgroup)))
		return *owner;
	for (size_t i = 0; i < (added ? ARRAY_SIZE(sources) : 1); i++) {
		if (read_owner(sources[i], with_cgroup, owner)) {
			judge->guessed_threads +=
				sources[i] != sample->tid && sources[i] != sample->pid;
			break;
		}
	}
	owner->read_at = sample->time;
	return *owner;
}

static bool keeps(void *context, const struct sample_facts *sample)
{
	struct judge *judge = context;
	const struct counters *counters = judge->counters;
	const struct filter_program *program =
		counters->filters.at[sample->stream - counters->streams.at].program;
	struct filter_facts facts = { .numbers = {
					      [TERM_PID] = sample->pid,
					      [TERM_TID] = sample->tid,
					      [TERM_CPU] = sample->cpu,
					      [TERM_IP] = sample->ip,
					      [TERM_ADDRESS] = sample->address,
					      [TERM_PERIOD] = sample->period,
					      [TERM_IN_KERNEL] = sample->in_kernel,
				      } };

	memcpy(facts.comm, sample->comm, strnlen(sample->comm, sizeof(facts.comm) - 1));
	if (filter_tests_term(program, TERM_CGROUP))
		facts.cgroups[0] = sample->cgroup ?: owner_of(judge, sample, true).cgroup;
	for (int level = 1; level < FILTER_CGROUP_DEPTH && facts.cgroups[level - 1]; level++)
		facts.cgroups[level] =
			cgroup_tree_parent(&judge->cgroups, facts.cgroups[level - 1]);
	if (filter_tests_term(program, TERM_UID))
		facts.numbers[TERM_UID] = owner_of(judge, sample, false).uid;
	return filter_program_keeps(program, &facts);
}

struct sample_filter judge_as_filter(struct judge *judge)
{
	return (struct sample_filter){ judge, keeps };
}

void judge_free(struct judge *judge)
{
	cgroup_tree_free(&judge->cgroups);
	key_table_free(&judge->owners);
}
