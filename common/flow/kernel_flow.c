#include "common/flow/kernel_flow.h"

#include "common/base/text.h"
#include "common/binary/kernel/code_marks.h"

static void make_branch(struct instruction *instruction, uint64_t target)
{
	instruction->flow = FLOW_BRANCH;
	instruction->target = OPERAND_IMMEDIATE;
	instruction->immediate = target;
}

/* While a function is traced, its hook calls a trampoline that was made for the purpose. */
static bool is_tracing_hook(struct binary *binary, const struct instruction *call,
			    const char *callee)
{
	const struct symbol *function = binary_function_at(binary, call->address);
	/* The landing pad for indirect calls may come first. */
	bool is_first = function &&
			(call->address == function->start || call->address == function->start + 4);

	return !strcmp(callee, "__fentry__") ||
	       (is_first &&
		(text_starts_with(callee, "ftrace_") ||
		 text_starts_with(callee, "bpf_trampoline_")) &&
		(text_ends_with(callee, "_caller") || strstr(callee, "_trampoline")));
}

static void see_through_callee(struct binary *binary, struct instruction *at)
{
	if (!instruction_has_fixed_target(at))
		return;
	const char *callee = flow_graph_callee_name(binary, at);
	const struct arch *arch = binary_arch(binary);

	if (at->flow == FLOW_CALL && is_tracing_hook(binary, at, callee)) {
		*at = instruction_blank(at->address, at->length);
		at->flags = INSTRUCTION_NOP;
		return;
	}
	if (text_starts_with(callee, "__SCT__"))
		at->target = OPERAND_OTHER; /* a static call, which may be pointed anywhere */
	else if (arch->see_through_thunk)
		arch->see_through_thunk(at, callee);
	if (at->flow == FLOW_JUMP && is_register(at->target))
		at->flow = FLOW_INDIRECT_JUMP;
	/* At boot it may become a plain call with no-ops round it, or no call at all. */
	if (binary->is_unpatched && at->flow != FLOW_RETURN && at->target != OPERAND_IMMEDIATE)
		at->flags |= INSTRUCTION_PATCHED;
	/* Only calls and indirect jumps can do without a fixed target. */
	if (at->flow == FLOW_JUMP || at->flow == FLOW_BRANCH || at->flow == FLOW_STOP)
		at->target = OPERAND_IMMEDIATE;
}

/* All that the versions of a rewritten place may do. */
struct versions {
	struct address_range place;
	u64_vector targets;
	uint64_t written;
	bool one_falls_through;
	bool one_calls;
	bool one_works_inline; /* and so writes every register that holds a result */
	bool one_stores;
	bool one_repeats;
};

static void add_version(struct versions *all, const struct binary *binary, uint64_t start,
			size_t size)
{
	struct instruction at = { .flow = FLOW_NEXT };
	bool calls = false, works = false, goes_on = true;

	for (uint64_t address = start; address < start + size; address += at.length) {
		if (!binary_decode(binary, address, &at)) {
			all->written = BIT(binary_arch(binary)->register_count) - 1;
			all->one_stores = all->one_repeats = all->one_falls_through = true;
			return;
		}
		if (at.flags & INSTRUCTION_NOP)
			continue;
		if ((at.flow == FLOW_JUMP || at.flow == FLOW_BRANCH) && at.immediate - start > size)
			vector_push(&all->targets, at.immediate);
		else if (at.flow == FLOW_JUMP || at.flow == FLOW_BRANCH)
			all->one_falls_through = true;
		all->one_repeats |= at.flags & INSTRUCTION_REPEATS ||
				    (at.flow == FLOW_BRANCH && (uint64_t)at.immediate == start);
		all->one_stores |=
			at.access & ACCESS_STORE && !(at.flags & INSTRUCTION_STACK_ACCESS);
		all->written |= at.written;
		calls |= at.flow == FLOW_CALL;
		works = true;
		goes_on = instruction_falls_through(&at);
	}
	all->one_falls_through |= goes_on;
	all->one_calls |= calls;
	all->one_works_inline |= works && !calls;
}

static struct instruction stand_in(const struct flow_graph *graph, const struct versions *all,
				   u64_vector *entrances)
{
	struct instruction whole =
		instruction_blank(all->place.start, all->place.end - all->place.start);
	const struct convention *convention = graph->arch->convention;
	bool follows_abi = all->one_calls && !all->one_works_inline;

	whole.flags = INSTRUCTION_PATCHED | (all->one_repeats ? INSTRUCTION_REPEATS : 0);
	whole.written = (all->written & ~BIT(graph->arch->stack_pointer)) |
			(all->one_calls ? BIT(convention->result) : 0) |
			(follows_abi ? convention->caller_saved : 0);
	whole.flow = all->one_falls_through ? FLOW_NEXT : FLOW_RETURN;
	vector_each(target, &all->targets) {
		if (flow_graph_find(graph, *target) == NO_ID)
			continue;
		if (whole.flow != FLOW_BRANCH)
			make_branch(&whole, *target);
		else if (*target != (uint64_t)whole.immediate)
			vector_push(entrances, *target);
	}
	/* Only a call is taken to change the variables on the stack. */
	if (whole.flow == FLOW_NEXT && (follows_abi || all->one_stores) &&
	    !(whole.written & ~convention->caller_saved)) {
		whole.flow = FLOW_CALL;
		whole.target = OPERAND_OTHER;
	}
	return whole;
}

/* One instruction for the rewritten place that begins with `first`; or `first` itself. */
static struct instruction fold_rewritten(const struct flow_graph *graph, struct binary *binary,
					 const struct instruction *first, u64_vector *entrances)
{
	const code_mark_vector *marks = binary_marks(binary);
	struct versions all = { .place = { first->address, instruction_end(first) } };
	bool is_rewritten = false;

	for (size_t i = code_marks_from(marks, first->address);
	     i < marks->count && marks->at[i].address < all.place.end; i++) {
		const struct code_mark *mark = &marks->at[i];

		if (mark->kind != MARK_REWRITTEN || !mark->size)
			continue;
		is_rewritten = true;
		all.place.end = MIN(MAX(all.place.end, mark->address + mark->size),
				    all.place.start + UINT8_MAX);
		if (mark->is_call)
			all.one_calls = all.one_falls_through = true;
		else
			add_version(&all, binary, mark->target, mark->target_size);
	}
	if (!is_rewritten)
		return *first;
	add_version(&all, binary, all.place.start, all.place.end - all.place.start);
	struct instruction whole = stand_in(graph, &all, entrances);

	vector_free(&all.targets);
	return whole;
}

static void fold_all_rewritten(struct flow_graph *graph, struct binary *binary,
			       u64_vector *entrances)
{
	instruction_vector folded = { 0 };

	vector_each(at, &graph->instructions)
		if (!folded.count || at->address >= instruction_end(&vector_last(&folded)))
			vector_push(&folded, fold_rewritten(graph, binary, at, entrances));
	vector_free(&graph->instructions);
	graph->instructions = folded;
}

static void apply_marks(struct binary *binary, struct instruction *at, u64_vector *entrances)
{
	const code_mark_vector *marks = binary_marks(binary);

	for (size_t i = code_marks_from(marks, at->address);
	     i < marks->count && marks->at[i].address < instruction_end(at); i++) {
		const struct code_mark *mark = &marks->at[i];

		if (mark->kind == MARK_FAULT && mark->target != instruction_end(at))
			vector_push(entrances, mark->target);
		if (mark->address != at->address)
			continue;
		if (mark->kind == MARK_WARNING && at->flow == FLOW_STOP)
			at->flow = FLOW_NEXT;
		/* A key may be switched at any time, so both ways count whatever the bytes are. */
		if (mark->kind == MARK_SWITCH &&
		    (at->flags & INSTRUCTION_NOP || at->flow == FLOW_JUMP)) {
			*at = instruction_blank(at->address, at->length);
			make_branch(at, mark->target);
		}
	}
}

void kernel_flow_correct(struct flow_graph *graph, struct binary *binary, u64_vector *entrances)
{
	if (binary->is_unpatched)
		fold_all_rewritten(graph, binary, entrances);
	vector_each(at, &graph->instructions) {
		apply_marks(binary, at, entrances);
		see_through_callee(binary, at);
	}
}

static bool is_breakpoint(const struct instruction *instruction)
{
	return instruction->flow == FLOW_STOP && instruction->flags & INSTRUCTION_BREAKPOINT;
}

bool kernel_flow_is_spoiled(const struct flow_graph *graph, const struct binary *binary)
{
	const struct instruction *all = graph->instructions.at;
	size_t end = graph->instructions.count;
	uint16_t first_bytes;

	if (binary->is_unpatched)
		return false;
	/* The memory of a module that has gone reads as zeros, which decode as stores. */
	if (is_breakpoint(all) ||
	    (binary_read_code(binary, all->address, &first_bytes, 2) && !first_bytes))
		return true;
	while (end && (is_breakpoint(&all[end - 1]) || all[end - 1].flags & INSTRUCTION_NOP))
		end--;
	/* A probe replaces one byte, and the rest of its instruction would be misread. */
	for (size_t i = 1; i < end; i++)
		if (is_breakpoint(&all[i]) && graph->entries[i] && all[i - 1].flow != FLOW_CALL)
			return true;
	return false;
}
