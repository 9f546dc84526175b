#include "common/flow/flow_graph.h"

#include <fnmatch.h>

#include "common/base/numbers.h"
#include "common/flow/jump_tables.h"
#include "common/flow/kernel_flow.h"

/* Larger "functions" are data or a stripped section, and would take gigabytes to decode. */
enum {
	LARGEST_FUNCTION = 16 << 20,
	USUAL_LENGTH = 4, /* of an instruction */
};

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

static bool never_returns(struct binary *binary, const struct instruction *call)
{
	const char *name = flow_graph_callee_name(binary, call);
	bool in_kernel = binary_is_kernel(binary->kind);
	const char *const *patterns = in_kernel ? never_returning_in_kernel : never_returning;
	size_t count =
		in_kernel ? ARRAY_SIZE(never_returning_in_kernel) : ARRAY_SIZE(never_returning);

	for (size_t i = 0; i < count; i++)
		if (*name == *patterns[i] && name[1] == patterns[i][1] &&
		    !fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

static void decode_range(struct flow_graph *graph, struct binary *binary,
			 struct address_range range)
{
	size_t size = range.end - range.start;

	if (size > LARGEST_FUNCTION ||
	    (graph->instructions.count &&
	     range.start < instruction_end(&vector_last(&graph->instructions))))
		return;
	AUTO_FREE uint8_t *code = must_realloc(NULL, size, 1);
	struct instruction instruction;

	if (!binary_read_code(binary, range.start, code, size))
		return;
	vector_reserve(&graph->instructions, graph->instructions.count + size / USUAL_LENGTH);
	/* After bytes that don't decode, the boundaries would be a guess. */
	for (size_t at = 0;
	     at < size && graph->arch->decode(code + at, size - at, range.start + at, &instruction);
	     at += instruction.length) {
		if (instruction.flow == FLOW_CALL && never_returns(binary, &instruction))
			instruction.flow = FLOW_STOP;
		vector_push(&graph->instructions, instruction);
	}
}

static int compare_edges(const void *left, const void *right)
{
	const struct flow_edge *a = left, *b = right;

	return COMPARE(a->to, b->to) ?: COMPARE(a->from, b->from);
}

static void mark(struct flow_graph *graph, uint64_t address, enum entry_flag flag)
{
	uint32_t index = flow_graph_find(graph, address);

	if (index != NO_ID)
		graph->entries[index] |= flag;
}

static void link_jumps(struct flow_graph *graph)
{
	for (uint32_t from = 0; from < graph->instructions.count; from++) {
		const struct instruction *instruction = &graph->instructions.at[from];

		if (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP) {
			uint32_t to = flow_graph_find(graph, instruction->immediate);

			if (to != NO_ID) {
				vector_push(&graph->edges, { to, from });
				graph->entries[to] |= ENTERED_BY_JUMP;
			}
		}
	}
	vector_sort(&graph->edges, compare_edges);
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

struct flow_graph *flow_graph_build(struct binary *binary, const struct address_range *ranges,
				    size_t range_count)
{
	struct flow_graph *graph = NEW(struct flow_graph);
	AUTO_FREE struct address_range *sorted = must_copy(ranges, range_count * sizeof(*ranges));
	AUTO_VECTOR u64_vector entrances = { 0 };

	graph->arch = binary_arch(binary);
	qsort(sorted, range_count, sizeof(*sorted), compare_u64);
	for (size_t i = 0; i < range_count; i++)
		decode_range(graph, binary, sorted[i]);
	if (binary_is_kernel(binary->kind))
		kernel_flow_correct(graph, binary, &entrances);
	graph->entries = must_calloc(graph->instructions.count, 1);
	if (!graph->instructions.count)
		return graph;
	vector_push(&entrances, ranges[0].start);
	vector_each(entrance, &entrances)
		mark(graph, *entrance, ENTERED_FROM_OUTSIDE);
	link_jumps(graph);
	mark_labels(graph, binary);
	jump_tables_link(graph, binary);
	link_neighbours(graph);
	if (binary_is_kernel(binary->kind) && kernel_flow_is_spoiled(graph, binary)) {
		flow_graph_destroy(graph);
		return flow_graph_build(binary, ranges, 0);
	}
	return graph;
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
	free(graph->entries);
	free(graph);
}

size_t flow_graph_first_from(const struct flow_graph *graph, uint64_t address)
{
	return vector_partition_point(item, &graph->instructions, item->address < address);
}

uint32_t flow_graph_find(const struct flow_graph *graph, uint64_t address)
{
	size_t index = flow_graph_first_from(graph, address);

	return index < graph->instructions.count && graph->instructions.at[index].address == address
		       ? index
		       : NO_ID;
}

const struct instruction *flow_graph_patch_at(const struct flow_graph *graph, uint64_t address)
{
	size_t after = vector_partition_point(item, &graph->instructions, item->address <= address);
	const struct instruction *at = after ? &graph->instructions.at[after - 1] : NULL;

	return at && at->flags & INSTRUCTION_PATCHED && address < instruction_end(at) ? at : NULL;
}

size_t flow_graph_first_edge(const struct flow_graph *graph, uint32_t to)
{
	return vector_partition_point(edge, &graph->edges, edge->to < to);
}

size_t flow_graph_ways_in(const struct flow_graph *graph, uint32_t to, struct way ret[MOST_WAYS])
{
	size_t count = 0;

	if (graph->entries[to] & ENTERED_FROM_ABOVE)
		ret[count++] = (struct way){ to - 1, false };
	for (size_t i = flow_graph_first_edge(graph, to);
	     i < graph->edges.count && graph->edges.at[i].to == to && count < MOST_WAYS; i++)
		ret[count++] = (struct way){ graph->edges.at[i].from, true };
	vector_each(table, &graph->tables) {
		if (!(graph->entries[to] & ENTERED_BY_TABLE) ||
		    !number_set_has(&table->targets, to))
			continue;
		for (size_t i = 0; i < table->jumps.count && count < MOST_WAYS; i++)
			ret[count++] = (struct way){ table->jumps.at[i], true };
	}
	return count;
}

size_t flow_graph_straight_run(const struct flow_graph *graph, uint32_t last, size_t limit)
{
	const struct instruction *all = graph->instructions.at;
	uint32_t first = last + 1;

	while (last + 1 - first < limit && all[first - 1].flow != FLOW_CALL &&
	       !(all[first - 1].flags & INSTRUCTION_PATCHED))
		if (graph->entries[--first] != ENTERED_FROM_ABOVE)
			break;
	return last + 1 - first;
}
