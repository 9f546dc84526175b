/* maps: what the BPF programs have in common. */
#pragma once

#include <linux/bpf.h>

/* This needs the types above. */
#include <bpf/bpf_helpers.h>

#include "record/bpf/settings.h"

/* The kernel lends its helpers only to programs whose licence goes with its own, as MIT does. */
char licence[] SEC("license") = "Dual MIT/GPL";

/* The threads of the command's tree, by the address of their task_struct. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MOST_MEMBERS);
	__type(key, __u64);
	__type(value, __u8);
} members SEC(".maps");

/* The samples that a filter dropped, or the threads that `members` had no room for. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} left_out SEC(".maps");

static __always_inline bool is_member(__u64 task)
{
	return bpf_map_lookup_elem(&members, &task);
}

static __always_inline void count_left_out(void)
{
	__u32 only = 0;
	__u64 *count = bpf_map_lookup_elem(&left_out, &only);

	if (count)
		__sync_fetch_and_add(count, 1);
}
