/* order_search: what the parts of order_uses share. Private to this folder. */
#pragma once

#include "report/recovery/analysis.h"
#include "report/recovery/order_uses.h"

/* What one instruction reads or writes. Compilers expand a short memset() into a run of these. */
struct piece {
	uint32_t root;
	uint32_t access; /* enum access */
	int64_t start;
	int64_t end;
	uint32_t index;
	bool is_string; /* the instruction repeats it */
	uint8_t number; /* of the access */
};

typedef VECTOR(struct piece) piece_vector;

struct search {
	struct analysis *analysis;
	tie_vector *ties;
	struct untyped_arguments *arguments;
	piece_vector pieces; /* of the current basic block */
};

static inline struct fact_set facts_at(struct analysis *analysis, struct value address,
				       uint32_t index)
{
	struct fact_set facts = { 0 };

	solver_facts(analysis, address, index, &facts);
	return facts;
}

static inline bool read_aggregate(const struct fact *fact, uint32_t size, struct spot *spot)
{
	struct reading reading;

	if (!type_is_aggregate(fact->type) ||
	    !fact_read(fact, (struct access_shape){ .size = size }, &reading))
		return false;
	*spot = reading.spot;
	return true;
}

static inline bool is_constant(struct value value)
{
	return value.root == ROOT_ZERO && value.offset > 0;
}

/* order_uses.c */
void order_note_unknown_length(struct search *s, const struct fact_set *facts);

/* access_runs.c */
void runs_add_access(struct search *s, uint32_t index, uint8_t number);
/* Makes ties of the accesses that were added, unless their statement goes on at `next`. */
void runs_end_block(struct search *s, uint32_t next);
