/* judge: applies in prec the filters that the kernel can't. Runs on the resolver's thread. */
#pragma once

#include "common/resolver/resolver.h"
#include "record/counters/counters.h"
#include "record/filter/cgroups.h"

/* Zero it but for `counters`. */
struct judge {
	const struct counters *counters;
	struct cgroup_tree cgroups;
	/* What /proc last said, for terms that a sample doesn't have. */
	KEY_TABLE(struct owner {
		uint32_t key; /* a thread */
		uint32_t uid;
		uint64_t cgroup;
		uint64_t read_at;
	}) owners;
	uint64_t last_sweep;
	uint64_t guessed_threads; /* whose process had gone before /proc was read */
};

struct sample_filter judge_as_filter(struct judge *judge);
void judge_free(struct judge *judge);
