#include "common/flow/flow_graph.h"

#include <fnmatch.h>

#include "common/base/numbers.h"
#include "common/flow/function_parts.h"
#include "common/flow/jump_tables.h"
#include "common/flow/kernel_flow.h"
#include "common/flow/sweep.h"

static const char *const never_returning[] = {
	"abort",
	"exit",
	"_exit",
	"_Exit",
	"err",
	"errx",
	"longjmp",
	"_longjmp",
	"siglongjmp",
	"__longjmp_chk",
	"pthread_exit",
	"__assert_fail",
	"__stack_chk_fail",
	"__chk_fail",
	"__fortify_fail",
	"__libc_fatal",
	"_Unwind_Resume",
	"__cxa_throw",
	"__cxa_rethrow",
	"__cxa_bad_cast",
	"__cxa_throw_bad_array_new_length",
	"__clang_call_terminate",
	"_ZSt9terminatev",
	"_ZSt[0-9][0-9]__throw_*",
	"_ZN4core9panicking*",
	"_R*4core9panicking*",
};

static const char *const never_returning_in_kernel[] = {
	"__fortify_panic", "__stack_chk_fail", "do_exit",	 "do_group_exit", "do_task_dead",
	"fortify_panic",   "kthread_exit",     "make_task_dead", "panic",	  "usercopy_abort",
};

const char *flow_graph_callee_name(struct binary *binary, const struct instruction *call)
{
	if (call->target == OPERAND_MEMORY && call->memory.form == ADDRESS_IN_BINARY) {
		const struct relocation *slot =
			binary_relocation(binary, call->memory.displacement);

		if (slot && *slot->symbol)
			return slot->symbol;
	}
	uint64_t address = call->immediate;

	if (call->target != OPERAND_IMMEDIATE &&
	    !(call->target == OPERAND_MEMORY && call->memory.form == ADDRESS_IN_BINARY &&
	      binary_read_got(binary, call->memory.displacement, &address)))
		return "";
	const struct symbol *symbol = binary_function_at(binary, address);

	return symbol && symbol->start == address ? symbol->target ?: symbol->name : "";
}

/* By what comes before any wildcard, since fnmatch() is slow. */
static bool may_match(const char *pattern, const char *name)
{
	for (; *pattern && *pattern == *name; name++)
		pattern++;
	return *pattern == *name || *pattern == '*' || *pattern == '[';
}

/* The program may change a pointer outside the GOT, and relocations take long to read. */
static bool calls_through_variable(const struct binary *binary, const struct instruction *call)
{
	return call->target == OPERAND_MEMORY && elf_file_has_sections(binary->file) &&
	       !elf_file_in_got(binary->file, call->memory.displacement);
}

static bool never_returns(struct binary *binary, const struct instruction *call)
{
	if (calls_through_variable(binary, call))
		return false;
	const char *name = flow_graph_callee_name(binary, call);
	bool in_kernel = binary_is_kernel(binary->kind);
	const char *const *patterns = in_kernel ? never_returning_in_kernel : never_returning;
	size_t count =
		in_kernel ? ARRAY_SIZE(never_returning_in_kernel) : ARRAY_SIZE(never_returning);

	for (size_t i = 0; *name && i < count; i++)
		if (may_match(patterns[i], name) && !fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

/* By counting, since both ends are small numbers. Those with one target keep their order. */
static void sort_edges(struct flow_graph *graph)
{
	size_t count = graph->edges.count;
	AUTO_FREE struct flow_edge *unsorted = graph->edges.at;
	AUTO_FREE uint32_t *next = must_calloc(graph->instructions.count + 1, sizeof(*next));

	graph->edges.at = must_realloc(NULL, graph->edges.capacity = count, sizeof(*unsorted));
	for (size_t i = 0; i < count; i++)
		next[unsorted[i].to + 1]++;
	for (size_t to = 1; to < graph->instructions.count; to++)
		next[to] += next[to - 1];
	for (size_t i = 0; i < count; i++)
		graph->edges.at[next[unsorted[i].to]++] = unsorted[i];
}

static void mark(struct flow_graph *graph, uint64_t address, unsigned flags)
{
	uint32_t index = flow_graph_find(graph, address);

	if (index != NO_ID)
		graph->entries[index] |= flags;
}

static void link_jumps(struct flow_graph *graph)
{
	const struct instruction *all = graph->instructions.at;
	size_t count = graph->instructions.count;
	uint64_t mask = UINT64_MAX >> __builtin_clzll(4 * count);
	/* Saves most searches. */
	AUTO_FREE uint32_t *by_low_bits = must_calloc(mask + 1, sizeof(*by_low_bits));

	for (uint32_t i = 0; i < count; i++)
		by_low_bits[all[i].address & mask] = i;
	for (uint32_t from = 0; from < count; from++) {
		if (all[from].flow == FLOW_BRANCH || all[from].flow == FLOW_JUMP) {
			uint64_t target = all[from].immediate;
			uint32_t to = by_low_bits[target & mask];

			if (all[to].address != target)
				to = flow_graph_find(graph, target);
			if (to != NO_ID) {
				vector_push(&graph->edges, { to, from });
				graph->entries[to] |= ENTERED_BY_JUMP;
			}
		}
	}
	sort_edges(graph);
}

/* A label whose address is taken can be jumped to from anywhere. */
static void mark_labels(struct flow_graph *graph, const struct binary *binary)
{
	/* The kernel takes many only to say where it is. */
	bool may_be_used = !binary_is_kernel(binary->kind);

	vector_each(at, &graph->instructions)
		may_be_used |= at->flow == FLOW_INDIRECT_JUMP;
	if (!may_be_used)
		return;
	vector_each(at, &graph->instructions) {
		if (!at->access && at->memory.form == ADDRESS_IN_BINARY)
			mark(graph, at->memory.displacement, ENTERED_FROM_OUTSIDE);
		else if (at->flags & INSTRUCTION_MOVES_IMMEDIATE &&
			 !binary->file->position_independent)
			mark(graph, at->immediate, ENTERED_FROM_OUTSIDE);
	}
}

static void link_neighbours(struct flow_graph *graph)
{
	for (size_t i = 0; i < graph->instructions.count; i++) {
		const struct instruction *instruction = &graph->instructions.at[i];
		bool is_padding =
			instruction->flags & INSTRUCTION_NOP || instruction->flow == FLOW_STOP;

		if (i && graph->entries[i - 1] && instruction_falls_through(instruction - 1) &&
		    instruction_end(instruction - 1) == instruction->address)
			graph->entries[i] |= ENTERED_FROM_ABOVE;
		if (!graph->entries[i] && !is_padding)
			graph->entries[i] = ENTERED_FROM_OUTSIDE;
	}
}

static void mark_jumps_through_memory(struct flow_graph *graph)
{
	bool has_one = false;

	vector_each(at, &graph->instructions)
		has_one |= at->flow == FLOW_INDIRECT_JUMP && at->access;
	for (size_t i = 0; has_one && i < graph->instructions.count; i++)
		if (graph->entries[i] & ENTERED_FROM_OUTSIDE)
			graph->entries[i] |= ENTERED_AFTER_LOAD;
}

/* Takes `code`. Its `entrances` are where control may come in besides `entry`. */
static struct flow_graph *link_all(struct binary *binary, struct swept_code *code, uint64_t entry)
{
	struct flow_graph *graph = NEW(struct flow_graph);
	AUTO_VECTOR u64_vector entrances = code->entrances;
	const struct symbol *symbol =
		code->instructions.count ? binary_function_at(binary, entry) : NULL;

	graph->arch = binary_arch(binary);
	graph->instructions = code->instructions;
	vector_each(at, &graph->instructions)
		if (at->flow == FLOW_CALL && never_returns(binary, at))
			at->flow = FLOW_STOP;
	if (binary_is_kernel(binary->kind)) {
		kernel_flow_correct(graph, binary, &entrances);
		code_pieces_free(&code->pieces);
	}
	graph->pieces = code->pieces;
	graph->entries = must_calloc(graph->instructions.count, 1);
	graph->entry = flow_graph_find(graph, entry);
	if (!graph->instructions.count)
		return graph;
	/* A PLT stub is called directly. With a link register, no call touches memory. */
	bool may_follow_load = graph->arch->pushed_by_call && !(symbol && symbol->target);

	mark(graph, entry, ENTERED_FROM_OUTSIDE | (may_follow_load ? ENTERED_AFTER_LOAD : 0));
	vector_each(entrance, &entrances)
		mark(graph, *entrance, ENTERED_FROM_OUTSIDE | ENTERED_AFTER_LOAD);
	link_jumps(graph);
	mark_labels(graph, binary);
	jump_tables_link(graph, binary);
	link_neighbours(graph);
	if (!symbol || !symbol->target)
		mark_jumps_through_memory(graph);
	if (binary_is_kernel(binary->kind) && kernel_flow_is_spoiled(graph, binary)) {
		flow_graph_destroy(graph);
		return flow_graph_build(binary, NULL, 0);
	}
	return graph;
}

struct flow_graph *flow_graph_build(struct binary *binary, const struct address_range *ranges,
				    size_t range_count)
{
	struct swept_code code = { 0 };

	for (size_t i = 0; i < range_count; i++)
		sweep_range(&code, binary, ranges[i]);
	return link_all(binary, &code, range_count ? ranges->start : 0);
}

struct flow_graph *flow_graph_of_function(struct binary *binary, struct address_range range)
{
	struct swept_code code = { 0 };
	const struct symbol *parts[MOST_PARTS];
	uint64_t entry = range.start;

	sweep_range(&code, binary, range);
	size_t count = function_parts_find(binary, &code.instructions, parts);

	for (size_t i = 0; i < count; i++) {
		if (symbol_is_cold_part_of(parts[0], parts[i]))
			entry = parts[i]->start;
		else if (i && !symbol_is_cold_part(parts[i]))
			vector_push(&code.entrances, parts[i]->start);
		if (i)
			sweep_range(&code, binary,
				    (struct address_range){ parts[i]->start, parts[i]->end });
	}
	return link_all(binary, &code, entry);
}

void flow_graph_destroy(struct flow_graph *graph)
{
	if (!graph)
		return;
	vector_each(table, &graph->tables) {
		vector_free(&table->jumps);
		vector_free(&table->targets);
	}
	vector_free(&graph->tables);
	vector_free(&graph->edges);
	vector_free(&graph->instructions);
	code_pieces_free(&graph->pieces);
	free(graph->compact);
	free(graph->entries);
	free(graph);
}

void flow_graph_compact(struct flow_graph *graph)
{
	if (!graph->pieces.count)
		return;
	graph->compact = compact_code_create(graph->arch, &graph->instructions, &graph->pieces);
	code_pieces_free(&graph->pieces);
	if (graph->compact)
		free(TAKE(graph->instructions.at));
}

size_t flow_graph_first_from(const struct flow_graph *graph, uint64_t address)
{
	return vector_partition_point(item, &graph->instructions, item->address < address);
}

uint32_t flow_graph_find(const struct flow_graph *graph, uint64_t address)
{
	if (graph->compact)
		return compact_code_find(graph->compact, address);
	size_t index = flow_graph_first_from(graph, address);

	return index < graph->instructions.count && graph->instructions.at[index].address == address
		       ? index
		       : NO_ID;
}

const struct instruction *flow_graph_patch_at(const struct flow_graph *graph, uint64_t address)
{
	if (graph->compact)
		return NULL;
	size_t after = vector_partition_point(item, &graph->instructions, item->address <= address);
	const struct instruction *at = after ? &graph->instructions.at[after - 1] : NULL;

	return at && at->flags & INSTRUCTION_PATCHED && address < instruction_end(at) ? at : NULL;
}

size_t flow_graph_first_edge(const struct flow_graph *graph, uint32_t to)
{
	return vector_partition_point(edge, &graph->edges, edge->to < to);
}

void flow_graph_ways_in(const struct flow_graph *graph, uint32_t to, way_vector *ways)
{
	if (graph->entries[to] & ENTERED_FROM_ABOVE)
		vector_push(ways, { to - 1, false });
	for (size_t i = flow_graph_first_edge(graph, to);
	     i < graph->edges.count && graph->edges.at[i].to == to; i++)
		vector_push(ways, { graph->edges.at[i].from, true });
	vector_each(table, &graph->tables)
		if (graph->entries[to] & ENTERED_BY_TABLE && number_set_has(&table->targets, to))
			vector_each(jump, &table->jumps)
				vector_push(ways, { *jump, true });
}

uint32_t flow_graph_only_way_in(const struct flow_graph *graph, uint32_t to)
{
	if (graph->entries[to] != ENTERED_BY_JUMP)
		return graph->entries[to] == ENTERED_FROM_ABOVE ? to - 1 : NO_ID;
	size_t edge = flow_graph_first_edge(graph, to);

	return edge + 1 < graph->edges.count && graph->edges.at[edge + 1].to == to
		       ? NO_ID
		       : graph->edges.at[edge].from;
}

size_t flow_graph_straight_run(const struct flow_graph *graph, uint32_t last, size_t limit,
			       struct instruction *run)
{
	size_t length = 0;

	while (length < limit) {
		struct instruction *at = &run[limit - 1 - length];

		*at = flow_graph_instruction(graph, last - length);
		if (at->flow == FLOW_CALL ||
		    at->flags & (INSTRUCTION_PATCHED | INSTRUCTION_UNDECODED))
			break;
		if (graph->entries[last - length++] != ENTERED_FROM_ABOVE)
			break;
	}
	memmove(run, run + limit - length, length * sizeof(*run));
	return length;
}
