/* settings: what prec tells its BPF programs before they load. Both sides compile this header. */
#pragma once

#include "record/filter/program.h"

enum {
	MOST_MEMBERS = 1 << 16
};

struct pid_namespace_id {
	__u64 device; /* as the kernel writes it */
	__u64 inode;
};

struct tree_settings {
	struct pid_namespace_id pid_namespace;
	__u32 root; /* joins at its exec */
};

struct filter_settings {
	struct pid_namespace_id pid_namespace;
	bool only_members;
	struct filter_program program;
};
