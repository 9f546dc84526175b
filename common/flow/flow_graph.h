/*
 * flow_graph: a function's instructions, and the ways in which control can reach each one.
 * Where it can't follow a jump it adds ways in, which makes its users say "unknown" and not guess.
 * It can't see a jump from code outside the ranges that it is given.
 */
#pragma once

#include "common/flow/compact_code.h"

typedef VECTOR(struct address_range) range_vector;

enum entry_flag {
	ENTERED_FROM_ABOVE = 1,	  /* the instruction before it falls through, and can be reached */
	ENTERED_BY_JUMP = 2,	  /* see `edges` */
	ENTERED_BY_TABLE = 4,	  /* see `tables` */
	ENTERED_FROM_OUTSIDE = 8, /* by a call, an exception or a jump that can't be followed */
	ENTERED_AFTER_LOAD = 16,  /* with that: it may be a call or a jump through memory */
};

/* Both ends are indexes of instructions. */
struct flow_edge {
	uint32_t to;
	uint32_t from;
};

/* A way into an instruction. */
struct way {
	uint32_t from;
	bool jumped; /* and didn't fall through */
};

typedef VECTOR(struct way) way_vector;

/* Any of `jumps` may go to any of `targets`, which are sorted. */
struct jump_table {
	uint64_t address;
	u32_vector jumps;
	u32_vector targets;
};

struct flow_graph {
	const struct arch *arch;
	instruction_vector instructions; /* by address */
	uint32_t entry;			 /* the index of the function's entry point, or NO_ID */
	uint8_t *entries; /* enum entry_flag for each; 0 for padding, which never runs */
	VECTOR(struct flow_edge) edges; /* direct jumps and branches, sorted */
	VECTOR(struct jump_table) tables;
	code_piece_vector pieces;     /* none for the kernel, whose instructions are corrected */
	struct compact_code *compact; /* if not NULL, `instructions` has only its count */
};

/*
 * The first range holds the entry point; others are parts that the compiler split off.
 * Code that can't be read is left out, so the graph may be empty.
 */
struct flow_graph *flow_graph_build(struct binary *binary, const struct address_range *ranges,
				    size_t range_count);
/* For the symbol that takes up `range`, together with the other parts of its function. */
struct flow_graph *flow_graph_of_function(struct binary *binary, struct address_range range);
void flow_graph_destroy(struct flow_graph *graph);
DEFINE_CLEANUP(struct flow_graph, flow_graph_destroy)

/*
 * Frees most of its memory, if it can. Of a graph that may be compact, read instructions only by
 * flow_graph_instruction(), and find them only by flow_graph_find().
 */
void flow_graph_compact(struct flow_graph *graph);

static inline struct instruction flow_graph_instruction(const struct flow_graph *graph,
							uint32_t index)
{
	return graph->compact ? compact_code_decode(graph->compact, index)
			      : graph->instructions.at[index];
}

/* The index of the first instruction at or after `address`, or their count. */
size_t flow_graph_first_from(const struct flow_graph *graph, uint64_t address);
/* The index of the instruction that starts at `address`, or NO_ID. */
uint32_t flow_graph_find(const struct flow_graph *graph, uint64_t address);
/* The instruction with INSTRUCTION_PATCHED that covers `address`, or NULL. */
const struct instruction *flow_graph_patch_at(const struct flow_graph *graph, uint64_t address);
/* The index of the first edge that leads to instruction `to`, if any does. */
size_t flow_graph_first_edge(const struct flow_graph *graph, uint32_t to);
/* Appends the instructions of the graph that may run just before instruction `to`. */
void flow_graph_ways_in(const struct flow_graph *graph, uint32_t to, way_vector *ways);
/* The one instruction that must have run just before it, or NO_ID. */
uint32_t flow_graph_only_way_in(const struct flow_graph *graph, uint32_t to);
/*
 * Gives `run` the instructions that must have run in a row, ending with `last`, and counts them: at
 * most `limit`, and none of them a call, a patch or undecoded.
 */
size_t flow_graph_straight_run(const struct flow_graph *graph, uint32_t last, size_t limit,
			       struct instruction *run);
/* The symbol that a call or jump goes to, directly or through the PLT or the GOT; "" if unknown. */
const char *flow_graph_callee_name(struct binary *binary, const struct instruction *call);
