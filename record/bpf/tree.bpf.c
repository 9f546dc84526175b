/*
 * Keeps the samples of one process and all that it starts. It reads no member of any kernel struct,
 * so it loads in a few milliseconds, without the kernel's BTF.
 */
#include "record/bpf/maps.bpf.h"

const volatile struct tree_settings settings;

static __always_inline void add_member(__u64 task)
{
	__u8 nothing = 0;

	if (bpf_map_update_elem(&members, &task, &nothing, BPF_ANY))
		count_left_out();
}

SEC("raw_tp/sched_process_exec")
int on_exec(struct bpf_raw_tracepoint_args *context)
{
	struct bpf_pidns_info ids;

	if (!bpf_get_ns_current_pid_tgid(settings.pid_namespace.device,
					 settings.pid_namespace.inode, &ids, sizeof(ids)) &&
	    ids.tgid == settings.root)
		add_member(context->args[0]);
	return 0;
}

SEC("raw_tp/task_newtask")
int on_birth(struct bpf_raw_tracepoint_args *context)
{
	__u64 parent = bpf_get_current_task(), child = context->args[0];

	/* The kernel skips a program that it interrupted, so a stranger may find a stale entry. */
	if (is_member(parent))
		add_member(child);
	else
		bpf_map_delete_elem(&members, &child);
	return 0;
}

/* Not at the exit, since a process goes on to free its memory after that. */
SEC("raw_tp/sched_process_free")
int on_free(struct bpf_raw_tracepoint_args *context)
{
	__u64 task = context->args[0];

	bpf_map_delete_elem(&members, &task);
	return 0;
}

SEC("perf_event")
int keeps(__attribute__((unused)) void *context)
{
	return is_member(bpf_get_current_task());
}
