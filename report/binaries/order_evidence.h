/* order_evidence: what all of a binary's code, sampled or not, says against reordering members. */
#pragma once

#include "report/binaries/binary_set.h"
#include "report/debuginfo/types/ties.h"

struct order_evidence {
	bool is_known;	/* the code and its types could be read */
	bool may_share; /* it starts threads or processes, or updates a struct atomically */
	tie_vector ties;
};

/* Analyses every function, on all cores. `evidence` must be zeroed. */
void order_evidence_gather(struct order_evidence *evidence, struct binary_set *binaries,
			   struct string_table *strings, uint32_t binary);
void order_evidence_destroy(struct order_evidence *evidence);
