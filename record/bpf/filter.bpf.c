/* Runs a --filter expression on each sample, before the kernel writes it to the ring. */
#include "record/bpf/maps.bpf.h"

/* These need the types above. */
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_tracing.h>
#include <linux/bpf_perf_event.h>

enum {
	MOST_PID_LEVELS = 33
};

/* Only the members that are read. libbpf finds where the running kernel has them. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[];
};

struct task_struct {
	struct task_struct *group_leader;
	struct pid *thread_pid;
};
#pragma clang attribute pop

const volatile struct filter_settings settings;

/* As samples have it: in prec's namespace, and 0 for a thread outside. */
static __always_inline __u32 number_of(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	__u32 deepest = BPF_CORE_READ(pid, level);
	char *numbers = (char *)pid + bpf_core_field_offset(struct pid, numbers);

	for (__u64 level = 0; level < MOST_PID_LEVELS && level <= deepest; level++) {
		struct upid *upid = (void *)(numbers + level * bpf_core_type_size(struct upid));

		if (BPF_CORE_READ(upid, ns, ns.inum) == settings.pid_namespace.inode)
			return BPF_CORE_READ(upid, nr);
	}
	return 0;
}

SEC("perf_event")
int keeps(struct bpf_perf_event_data *sample)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct filter_facts facts = { 0 };

	if (settings.only_members && !is_member((__u64)task))
		return 0;
	if (filter_tests_term(&settings.program, TERM_PID))
		facts.numbers[TERM_PID] = number_of(BPF_CORE_READ(task, group_leader));
	if (filter_tests_term(&settings.program, TERM_TID))
		facts.numbers[TERM_TID] = number_of(task);
	if (filter_tests_term(&settings.program, TERM_CGROUP))
		for (int level = 0; level < FILTER_CGROUP_DEPTH; level++)
			facts.cgroups[level] = bpf_get_current_ancestor_cgroup_id(level);
	facts.numbers[TERM_UID] = (__u32)bpf_get_current_uid_gid();
	facts.numbers[TERM_CPU] = bpf_get_smp_processor_id();
	facts.numbers[TERM_IP] = PT_REGS_IP(&sample->regs);
	facts.numbers[TERM_IN_KERNEL] = facts.numbers[TERM_IP] >> 63;
	facts.numbers[TERM_ADDRESS] = sample->addr;
	facts.numbers[TERM_PERIOD] = sample->sample_period;
	bpf_get_current_comm(facts.comm, sizeof(facts.comm));
	if (filter_program_keeps(&settings.program, &facts))
		return 1;
	count_left_out();
	return 0;
}
