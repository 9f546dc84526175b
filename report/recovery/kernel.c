/* Knows the idioms of the kernel's code: thunks, tracing hooks and per-CPU areas. */
#include <fnmatch.h>

#include "common/base/text.h"
#include "report/recovery/analysis.h"

static const char *const register_names[REGISTER_COUNT] = {
	"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp",
	"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
};

void kernel_see_through_thunk(struct binary *binary, struct instruction *instruction)
{
	if ((instruction->flow != FLOW_JUMP && instruction->flow != FLOW_CALL) ||
	    instruction->target != OPERAND_IMMEDIATE)
		return;
	const char *name = flow_graph_callee_name(binary, instruction);

	if (instruction->flow == FLOW_JUMP && text_ends_with(name, "_return_thunk"))
		instruction->flow = FLOW_RETURN;
	if (*name != '_' || fnmatch("__x86_indirect_*thunk_r*", name, 0))
		return;
	for (int reg = 0; reg < REGISTER_COUNT; reg++) {
		if (strcmp(strrchr(name, '_') + 1, register_names[reg]))
			continue;
		instruction->target = reg;
		instruction->flow = instruction->flow == FLOW_CALL ? FLOW_CALL : FLOW_INDIRECT_JUMP;
	}
}

bool kernel_is_tracing_hook(const struct analysis *analysis, const struct instruction *call)
{
	static const char *const hooks[] = { "__fentry__", "ftrace_caller", "ftrace_regs_caller" };
	const char *name = flow_graph_callee_name(analysis->binary, call);

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		if (!strcmp(name, hooks[i]))
			return true;
	/* A tracer's trampoline has no symbol. Only endbr64 can come before the call to it. */
	return analysis->is_kernel && !*name && call->target == OPERAND_IMMEDIATE &&
	       (call->address == analysis->entry ||
		(call->address == analysis->entry + 4 && call > analysis->graph->instructions.at &&
		 call[-1].length == 4 && !call[-1].written));
}

bool kernel_holds_per_cpu_base(const struct analysis *analysis, struct value address)
{
	const struct root *root = &analysis->roots.at[address.root];

	if (!analysis->is_kernel || !analysis->debug_info)
		return false;
	if (address.root == ROOT_PER_CPU) {
		struct static_variable variable =
			debug_info_per_cpu_at(analysis->debug_info, (int64_t)address.offset);

		return variable.type && !strcmp(variable.name, "this_cpu_off");
	}
	if (root->kind == ROOT_IS_SUM)
		address = value_plus(root->a, address.offset);
	if (address.root != ROOT_ZERO && address.root != ROOT_IMAGE)
		return false;
	const struct symbol *table =
		symbol_table_find(binary_objects(analysis->binary), (int64_t)address.offset);

	return table && table->start == (uint64_t)address.offset &&
	       !strcmp(table->name, "__per_cpu_offset");
}
