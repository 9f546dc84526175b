#include "report/recovery/analysis.h"

static uint32_t add_block(struct analysis *analysis, uint32_t first, uint32_t end)
{
	vector_push(&analysis->blocks, { .first = first, .end = end, .rank = NO_ID });
	return analysis->blocks.count - 1;
}

static void link_blocks(struct analysis *analysis, uint32_t from, uint32_t to)
{
	vector_push(&analysis->blocks.at[from].successors, to);
	vector_push(&analysis->blocks.at[to].predecessors, from);
}

/* RULE_NO_RETURN */
static bool goes_on(struct analysis *analysis, uint32_t index)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	const struct prototype *callee =
		instruction->flow == FLOW_CALL ? calls_prototype(analysis, index) : NULL;

	return instruction_falls_through(instruction) && !(callee && callee->never_returns);
}

static void cut(struct analysis *analysis)
{
	const struct flow_graph *graph = analysis->graph;

	for (uint32_t i = 0; i < graph->instructions.count; i++) {
		if (graph->entries[i] != ENTERED_FROM_ABOVE ||
		    graph->instructions.at[i - 1].flow == FLOW_BRANCH || !goes_on(analysis, i - 1))
			add_block(analysis, i, i);
		vector_last(&analysis->blocks).end++;
		analysis->blocks.of_instruction[i] = analysis->blocks.count - 1;
	}
}

static void link_exits(struct analysis *analysis, uint32_t id)
{
	const struct flow_graph *graph = analysis->graph;
	struct block *block = &analysis->blocks.at[id];
	const struct instruction *last = &graph->instructions.at[block->end - 1];

	if (goes_on(analysis, block->end - 1)) {
		if (block->end < graph->instructions.count &&
		    graph->entries[block->end] & ENTERED_FROM_ABOVE)
			link_blocks(analysis, id, id + 1);
		else
			block->leaves = last->flow != FLOW_CALL;
	}
	if (last->flow == FLOW_BRANCH || last->flow == FLOW_JUMP) {
		uint32_t target = flow_graph_find(graph, last->immediate);

		if (target == NO_ID)
			block->leaves = true;
		else
			link_blocks(analysis, id, analysis->blocks.of_instruction[target]);
	}
	block->leaves |= last->flow == FLOW_RETURN || last->flow == FLOW_INDIRECT_JUMP;
}

/* An interpreter has hundreds of jumps to hundreds of targets, so they meet in one empty block. */
static void link_table(struct analysis *analysis, const struct jump_table *table)
{
	if (!table->targets.count)
		return;
	uint32_t hub = add_block(analysis, table->jumps.at[0], table->jumps.at[0]);

	vector_each(jump, &table->jumps) {
		link_blocks(analysis, analysis->blocks.of_instruction[*jump], hub);
		analysis->blocks.at[analysis->blocks.of_instruction[*jump]].leaves = false;
	}
	vector_each(target, &table->targets)
		link_blocks(analysis, hub, analysis->blocks.of_instruction[*target]);
}

struct visit {
	uint32_t block;
	uint32_t next_successor;
};

/* Appends, in reverse postorder, the blocks that a new entrance to `target` makes reachable. */
static uint32_t add_entrance(struct analysis *analysis, uint32_t target)
{
	uint32_t first = analysis->blocks.at[target].first,
		 entrance = add_block(analysis, first, first);
	AUTO_VECTOR VECTOR(struct visit) path = { 0 };
	AUTO_VECTOR u32_vector finished = { 0 };

	analysis->blocks.at[entrance].is_entrance = true;
	link_blocks(analysis, entrance, target);
	vector_push(&path, { entrance, 0 });
	while (path.count) {
		struct visit *top = &vector_last(&path);
		const u32_vector *successors = &analysis->blocks.at[top->block].successors;

		if (top->next_successor == successors->count) {
			vector_push(&finished, top->block);
			path.count--;
			continue;
		}
		uint32_t next = successors->at[top->next_successor++];

		if (analysis->blocks.at[next].rank == NO_ID) {
			analysis->blocks.at[next].rank = 0;
			vector_push(&path, { next, 0 });
		}
	}
	for (; finished.count; finished.count--) {
		analysis->blocks.at[vector_last(&finished)].rank = analysis->blocks.order.count;
		vector_push(&analysis->blocks.order, vector_last(&finished));
	}
	return entrance;
}

static bool is_padding(const struct analysis *analysis, const struct block *block)
{
	for (uint32_t i = block->first; i < block->end; i++)
		if (!(analysis->graph->instructions.at[i].flags & INSTRUCTION_NOP))
			return false;
	return true;
}

static void keep_linked(const struct analysis *analysis, u32_vector *ids, bool reached)
{
	size_t kept = 0;

	vector_each(id, ids)
		if ((analysis->blocks.at[*id].rank != NO_ID) == reached)
			ids->at[kept++] = *id;
	ids->count = kept;
}

/* RULE_DORMANT_CODE */
static void detach_dormant_code(struct analysis *analysis)
{
	vector_each(block, &analysis->blocks) {
		size_t successors = block->successors.count;

		if (block->rank != NO_ID)
			keep_linked(analysis, &block->predecessors, true);
		else
			keep_linked(analysis, &block->successors, false);
		block->leaves |= block->successors.count < successors;
	}
}

static bool all_jumps_are_followed(const struct analysis *analysis)
{
	vector_each(table, &analysis->graph->tables)
		if (!table->targets.count)
			return false;
	return true;
}

void blocks_build(struct analysis *analysis)
{
	uint32_t entry = flow_graph_find(analysis->graph, analysis->entry);

	analysis->blocks.of_instruction =
		must_calloc(analysis->graph->instructions.count, sizeof(uint32_t));
	cut(analysis);
	uint32_t count = analysis->blocks.count;

	for (uint32_t id = 0; id < count; id++)
		link_exits(analysis, id);
	vector_each(table, &analysis->graph->tables)
		link_table(analysis, table);
	analysis->blocks.main_entrance =
		entry == NO_ID ? NO_ID
			       : add_entrance(analysis, analysis->blocks.of_instruction[entry]);
	/* In the kernel, whatever enters a function in the middle came from that function. */
	bool has_one_way_in = analysis->is_kernel && all_jumps_are_followed(analysis);

	if (has_one_way_in)
		detach_dormant_code(analysis);
	for (uint32_t id = 0; id < count && !has_one_way_in; id++) {
		uint32_t first = analysis->blocks.at[id].first;

		if (first != entry && analysis->graph->entries[first] & ENTERED_FROM_OUTSIDE)
			add_entrance(analysis, id);
	}
	for (uint32_t id = 0; id < count; id++)
		if (analysis->blocks.at[id].rank == NO_ID &&
		    !is_padding(analysis, &analysis->blocks.at[id]))
			add_entrance(analysis, id);
}

void blocks_free(struct blocks *blocks)
{
	vector_each(block, blocks) {
		vector_free(&block->predecessors);
		vector_free(&block->successors);
	}
	free(blocks->of_instruction);
	vector_free(&blocks->order);
	vector_free(blocks);
}
