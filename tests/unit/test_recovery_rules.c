/* Shows each rule of type recovery at work, on a function whose answer would differ without it. */
#include "common/arch/x86_64/x86_64.h"
#include "common/base/buffer.h"
#include "report/recovery/explain.h"
#include "tests/support/fake_program.h"
#include "tests/support/tiny_elf.h"
#include "tests/support/unit.h"

/* Adds a return. */
#define FUNCTION(bytes) .code = bytes "\xc3", .size = sizeof(bytes)

static const struct rule_case {
	enum rule rule;
	const char *answer; /* for the last access */
	struct fake_function function;
} cases[] = {
	/* clang-format off */
	{ RULE_VARIABLE, "struct node+8",
	  { FUNCTION("\x48\x89\xfb" /* mov %rdi, %rbx */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .variables = { { NODE, .anchor = RBX, .from = 1 } } } },
	{ RULE_VARIABLE, "struct shape+0",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */),
	    .variables = { { SHAPE, .anchor = RDI, .lives_there = true } } } },
	{ RULE_PARAMETER, "struct node+8", /* the shape is only a copy of that member */
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = NODE, .variables = { { SHAPE, .anchor = RDI, .offset = 8, .lives_there = true } } } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .variables = { { SHAPE, .anchor = RDI, .offset = 8, .lives_there = true } } } },
	{ RULE_PARAMETER, "struct node+8",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = NODE } },
	{ RULE_ARGUMENT, "struct node+8",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */
		     "\xe8\xf7\x08\x00\x00" /* call visit */) } },
	{ RULE_RETURNED, "struct node+8",
	  { FUNCTION("\x48\x8b\x57\x08" /* mov 8(%rdi), %rdx */
		     "\x48\x89\xf8" /* mov %rdi, %rax */),
	    .result = NODE } },
	{ RULE_STORED, "struct node+8",
	  { FUNCTION("\x48\x89\x3e" /* mov %rdi, (%rsi) */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rsi = LIST } },
	{ RULE_RELOADED, "struct node+8",
	  { FUNCTION("\x48\x89\x7c\x24\xf8" /* mov %rdi, -8(%rsp) */
		     "\x90" /* nop */
		     "\x48\x8b\x44\x24\xf8" /* mov -8(%rsp), %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .variables = { { NODE_POINTER, .anchor = ANCHOR_FRAME, .from = 2, .offset = -16 } } } },
	{ RULE_PHI_OPERAND, "struct node+8",
	  { FUNCTION("\x85\xc9" /* test %ecx, %ecx */
		     "\x74\x07" /* je 1f */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */
		     "\x48\x89\xfe" /* mov %rdi, %rsi */
		     "\x90" /* 1: nop */),
	    .variables = { { NODE, .anchor = RSI, .from = 4 } } } },
	{ RULE_ARRAY_BASE, "long+0",
	  { FUNCTION("\x48\x8d\x04\xf7" /* lea (%rdi,%rsi,8), %rax */
		     "\x48\x8b\x4f\x08" /* mov 8(%rdi), %rcx */),
	    .variables = { { LONG, .anchor = RAX, .from = 1 } } } },
	{ RULE_EARLIER_USE, "struct node+8",
	  { FUNCTION("\x85\xc9" /* test %ecx, %ecx */
		     "\x74\x04" /* je 1f */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */
		     "\x90" /* 1: nop */),
	    .variables = { { NODE, .anchor = RDI, .to = 1 } } } },
	{ RULE_LATER_USE, "struct node+8",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */
		     "\x85\xc9" /* test %ecx, %ecx */
		     "\x74\x01" /* je 1f */
		     "\x90" /* nop */
		     "\xe8\xf2\x08\x00\x00" /* 1: call visit */) } },
	{ RULE_OTHER_PATH, "unresolved",
	  { FUNCTION("\x85\xc9" /* test %ecx, %ecx */
		     "\x74\x06" /* je 1f */
		     "\xe8\xf7\x08\x00\x00" /* call visit */
		     "\xc3" /* ret */
		     "\x48\x8b\x47\x08" /* 1: mov 8(%rdi), %rax */) } },
	{ RULE_STACK_VARIABLE, "struct node+8",
	  { FUNCTION("\x48\x8b\x44\x24\xe0" /* mov -32(%rsp), %rax */),
	    .variables = { { NODE, .anchor = ANCHOR_FRAME, .offset = -48 } } } },
	{ RULE_GLOBAL, "struct node+8",
	  { FUNCTION("\x48\x8b\x05\x01\x20\x00\x00" /* mov first+8(%rip), %rax */) } },
	{ RULE_IMPORTED, "struct node+8",
	  { FUNCTION("\x48\x8b\x05\xf9\x0f\x00\x00" /* mov got(%rip), %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */) } },
	{ RULE_ABSOLUTE_BASE, "struct node+8",
	  { FUNCTION("\x48\xc1\xe7\x05" /* shl $5, %rdi */
		     "\x48\x8b\x87\x08\x31\x00\x00" /* mov 0x3108(%rdi), %rax */),
	    .position_dependent = true } },
	{ RULE_ANCHOR, "struct node+8",
	  { FUNCTION("\x48\x8d\x05\xf9\x1f\x00\x00" /* lea first(%rip), %rax */
		     "\x48\xc1\xe7\x05" /* shl $5, %rdi */
		     "\x48\x01\xf8" /* add %rdi, %rax */
		     "\x48\x8b\x80\x08\x01\x00\x00" /* mov table+8-first(%rax), %rax */) } },
	{ RULE_JUMP_TABLE, "int32_t+0",
	  { FUNCTION("\x48\x8d\x15\x0a\x00\x00\x00" /* lea table(%rip), %rdx */
		     "\x48\x63\x04\xba" /* movslq (%rdx,%rdi,4), %rax */
		     "\x48\x01\xd0" /* add %rdx, %rax */
		     "\xff\xe0" /* jmp *%rax */
		     "\xc3" /* 1: ret */
		     "\xff\xff\xff\xff" /* table: .long 1b - table */) } },
	{ RULE_CONSTANT_TABLE, "int64_t+0",
	  { FUNCTION("\x48\x8d\x15\xf9\x03\x00\x00" /* lea 0x1400(%rip), %rdx */
		     "\x48\x8b\x04\xf2" /* mov (%rdx,%rsi,8), %rax */),
	    .variables = { { NODE, .anchor = RDI } } } },
	{ RULE_NONE, "unresolved", /* its elements are larger */
	  { FUNCTION("\x48\x8d\x15\xf9\x03\x00\x00" /* lea 0x1400(%rip), %rdx */
		     "\x8b\x04\xf2" /* mov (%rdx,%rsi,8), %eax */),
	    .variables = { { NODE, .anchor = RDI } } } },
	{ RULE_NONE, "unresolved", /* it is writable */
	  { FUNCTION("\x48\x8d\x15\xf9\x13\x00\x00" /* lea 0x2400(%rip), %rdx */
		     "\x48\x8b\x04\xf2" /* mov (%rdx,%rsi,8), %rax */),
	    .variables = { { NODE, .anchor = RDI } } } },
	{ RULE_EARLY_ACCESS, "struct node+8",
	  { FUNCTION("\x48\x8b\x3e" /* mov (%rsi), %rdi */
		     "\x48\x39\x4f\x18" /* cmp %rcx, 24(%rdi) */
		     "\x74\x06" /* je 1f */
		     "\xe8\xf2\x08\x00\x00" /* call visit */
		     "\xc3" /* ret */
		     "\x48\x8b\x47\x08" /* 1: mov 8(%rdi), %rax */) } },
	{ RULE_OTHER_PATH, "unresolved", /* the early access may be to a tag */
	  { FUNCTION("\x48\x8b\x3e" /* mov (%rsi), %rdi */
		     "\x48\x39\x4f\x08" /* cmp %rcx, 8(%rdi) */
		     "\x74\x06" /* je 1f */
		     "\xe8\xf2\x08\x00\x00" /* call visit */
		     "\xc3" /* ret */
		     "\x48\x8b\x47\x18" /* 1: mov 24(%rdi), %rax */) } },
	{ RULE_OTHER_PATH, "unresolved", /* another access doesn't fit */
	  { FUNCTION("\x48\x8b\x3e" /* mov (%rsi), %rdi */
		     "\x48\x39\x4f\x18" /* cmp %rcx, 24(%rdi) */
		     "\x74\x06" /* je 1f */
		     "\xe8\xf2\x08\x00\x00" /* call visit */
		     "\xc3" /* ret */
		     "\x48\x8b\x57\x28" /* 1: mov 40(%rdi), %rdx */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */) } },
	{ RULE_ARRAY_STEP, "struct table+8",
	  { FUNCTION("\x48\x8d\x7c\xf7\x08" /* lea 8(%rdi,%rsi,8), %rdi */
		     "\x48\x8b\x47\x28" /* 1: mov 40(%rdi), %rax */
		     "\x48\x83\xc7\x50" /* add $80, %rdi */
		     "\x75\xf6" /* jne 1b */),
	    .rdi = TABLE } },
	{ RULE_PEELED_TURN, "struct node+8",
	  { FUNCTION("\x85\xc9" /* test %ecx, %ecx */
		     "\x74\x04" /* je 1f */
		     "\x48\x83\xc7\x20" /* add $32, %rdi */
		     "\x48\x8b\x47\x28" /* 1: mov 40(%rdi), %rax */
		     "\x48\x83\xc7\x40" /* add $64, %rdi */
		     "\x75\xf6" /* jne 1b */),
	    .rdi = NODE } },
	{ RULE_LOADED_POINTER, "struct node+8",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = LIST } },
	{ RULE_VOID_POINTER, "struct node+8",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = BOX, .variables = { { NODE_POINTER, .anchor = RDI } } } },
	{ RULE_CALL_RESULT, "struct node+8",
	  { FUNCTION("\xe8\x0b\x09\x00\x00" /* call find */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */) } },
	{ RULE_RUNTIME_TYPE, "struct node+8",
	  { FUNCTION("\x48\x8d\x05\xf9\x27\x00\x00" /* lea descriptor(%rip), %rax */
		     "\xe8\x34\x09\x00\x00" /* call runtime.newobject */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .is_go = true } },
	{ RULE_TYPE_ASSERTION, "struct node+8",
	  { FUNCTION("\x48\x8d\x0d\xf9\x27\x00\x00" /* lea descriptor(%rip), %rcx */
		     "\x48\x39\xc8" /* cmp %rcx, %rax */
		     "\x75\x04" /* jne 1f */
		     "\x48\x8b\x43\x08" /* mov 8(%rbx), %rax; 1: */),
	    .is_go = true } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x48\x8d\x0d\xf9\x27\x00\x00" /* lea descriptor(%rip), %rcx */
		     "\x48\x39\xc8" /* cmp %rcx, %rax */
		     "\x74\x04" /* je 1f */
		     "\x48\x8b\x43\x08" /* mov 8(%rbx), %rax; 1: */),
	    .is_go = true } },
	{ RULE_NIL_CHECK, "struct node+0",
	  { FUNCTION("\x84\x07" /* test %al, (%rdi) */),
	    .rdi = NODE, .is_go = true } },
	{ RULE_CALLEE_RESULT, "struct node+8",
	  { FUNCTION("\xe8\x0b\x08\x00\x00" /* call get */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */) } },
	{ RULE_VIRTUAL_BASE, "struct shape+0",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */
		     "\x48\x03\x78\xe8" /* add -24(%rax), %rdi */
		     "\x48\x8b\x07" /* mov (%rdi), %rax */),
	    .rdi = DERIVED } },
	{ RULE_PER_CPU, "struct node+8",
	  { FUNCTION("\x65\x48\x03\x3c\x25\x00\x40\x00\x00" /* add %gs:0x4000, %rdi */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = NODE, .in_kernel = true } },
	{ RULE_INDEX, "struct node+8",
	  { FUNCTION("\x48\xc1\xe6\x05" /* shl $5, %rsi */
		     "\x48\x8b\x44\x37\x08" /* mov 8(%rdi,%rsi), %rax */),
	    .rdi = NODE } },
	{ RULE_INDEX, "struct node+8",
	  { FUNCTION("\x48\xc1\xe6\x05" /* shl $5, %rsi */
		     "\x48\x8b\x44\x3e\x08" /* mov 8(%rsi,%rdi), %rax */),
	    .rdi = NODE } },
	{ RULE_TWO_POINTERS, "unresolved",
	  { FUNCTION("\x8a\x04\x37" /* mov (%rdi,%rsi), %al */),
	    .rdi = CHAR, .rsi = CHAR } },
	{ RULE_POINTER_DIFFERENCE, "struct node+8",
	  { FUNCTION("\x48\x29\xf7" /* sub %rsi, %rdi */
		     "\x48\x8b\x44\x3a\x08" /* mov 8(%rdx,%rdi), %rax */),
	    .rdi = NODE, .rsi = NODE, .rdx = NODE } },
	{ RULE_NARROW, "unresolved",
	  { FUNCTION("\x89\xf8" /* mov %edi, %eax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = NODE } },
	{ RULE_ARRAY_STEP, "struct node+8",
	  { FUNCTION("\x48\x8b\x47\x28" /* 1: mov 40(%rdi), %rax */
		     "\x48\x83\xc7\x20" /* add $32, %rdi */
		     "\x75\xf6" /* jne 1b */),
	    .rdi = NODE } },
	{ RULE_LONE_MEMBER, "unresolved",
	  { FUNCTION("\x48\xc1\xe6\x05" /* shl $5, %rsi */
		     "\x48\x8b\x44\x37\x08" /* mov 8(%rdi,%rsi), %rax */),
	    .rdi = LINK, .in_kernel = true } },
	{ RULE_LONE_MEMBER, "unresolved",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = LONG, .in_kernel = true } },
	{ RULE_STEP_BACK, "unresolved",
	  { FUNCTION("\x48\xc1\xe6\x04" /* shl $4, %rsi */
		     "\x48\x29\xf7" /* sub %rsi, %rdi */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = LINK, .in_kernel = true } },
	{ RULE_SCALAR_ARRAY, "long+0",
	  { FUNCTION("\x48\x8d\x47\x10" /* lea 16(%rdi), %rax */
		     "\x8b\x4f\x08" /* mov 8(%rdi), %ecx */),
	    .rdi = LONG, .variables = { { LONG, .anchor = RAX, .from = 1 } } } },
	{ RULE_INNER_ARRAY, "struct table+8",
	  { FUNCTION("\x48\x8b\x44\xf7\x10" /* mov 16(%rdi,%rsi,8), %rax */),
	    .rdi = TABLE } },
	{ RULE_NULL_IGNORED, "struct node+8",
	  { FUNCTION("\xb8\x00\x00\x00\x00" /* mov $0, %eax */
		     "\x48\x0f\x45\xc7" /* cmovne %rdi, %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = NODE } },
	{ RULE_NULL_IGNORED, "struct node+8",
	  { FUNCTION("\x48\xc7\xc0\xf4\xff\xff\xff" /* mov $-12, %rax */
		     "\x48\x0f\x45\xc7" /* cmovne %rdi, %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = NODE, .in_kernel = true } },
	{ RULE_NULL_IGNORED, "struct node+8",
	  { FUNCTION("\x48\x85\xff" /* test %rdi, %rdi */
		     "\x74\x03" /* je 1f */
		     "\x48\x8b\x3f" /* mov (%rdi), %rdi */
		     "\x48\x8b\x47\x08" /* 1: mov 8(%rdi), %rax */),
	    .rdi = LIST } },
	{ RULE_PATHS_DIFFER, "unresolved",
	  { FUNCTION("\x48\x85\xff" /* test %rdi, %rdi */
		     "\x75\x03" /* jne 1f */
		     "\x48\x8b\x3f" /* mov (%rdi), %rdi */
		     "\x48\x8b\x47\x08" /* 1: mov 8(%rdi), %rax */),
	    .rdi = LIST } },
	{ RULE_EITHER_MEMBER, "struct node+8 or +16",
	  { FUNCTION("\x48\x8d\x47\x08" /* lea 8(%rdi), %rax */
		     "\x48\x8d\x4f\x10" /* lea 16(%rdi), %rcx */
		     "\x48\x0f\x45\xc1" /* cmovne %rcx, %rax */
		     "\x48\x8b\x00" /* mov (%rax), %rax */),
	    .rdi = NODE } },
	{ RULE_EITHER_MEMBER, "struct node+8 or +16",
	  { FUNCTION("\x0f\x95\xc0" /* setne %al */
		     "\x0f\xb6\xc0" /* movzbl %al, %eax */
		     "\x48\x8b\x44\xc7\x08" /* mov 8(%rdi,%rax,8), %rax */),
	    .rdi = NODE } },
	{ RULE_COMMON_BASE, "struct shape+0",
	  { FUNCTION("\x48\x0f\x45\xfe" /* cmovne %rsi, %rdi */
		     "\x48\x8b\x07" /* mov (%rdi), %rax */),
	    .rdi = CIRCLE, .rsi = SQUARE } },
	{ RULE_PATHS_DIFFER, "unresolved",
	  { FUNCTION("\x48\x0f\x45\xfe" /* cmovne %rsi, %rdi */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = NODE, .rsi = LIST } },
	{ RULE_NO_MEMBER, "unresolved",
	  { FUNCTION("\x48\x8b\x47\x20" /* mov 32(%rdi), %rax */),
	    .rdi = NODE } },
	{ RULE_STRAY_INDEX, "unresolved",
	  { FUNCTION("\x48\x8b\x04\xf7" /* mov (%rdi,%rsi,8), %rax */),
	    .rdi = NODE } },
	{ RULE_WRONG_SCALAR, "unresolved",
	  { FUNCTION("\xf2\x0f\x58\x07" /* addsd (%rdi), %xmm0 */),
	    .rdi = LONG } },
	{ RULE_WIDE_BYTES, "unresolved",
	  { FUNCTION("\x8b\x07" /* mov (%rdi), %eax */),
	    .rdi = CHAR } },
	{ RULE_HIDDEN_CAST, "unresolved",
	  { FUNCTION("\x48\x8b\x47\x07" /* mov 7(%rdi), %rax */),
	    .rdi = FROM_BTF } },
	{ RULE_OUTER_TYPE, "struct task+8",
	  { FUNCTION("\x48\x83\xc7\x08" /* add $8, %rdi */
		     "\x48\x8b\x07" /* mov (%rdi), %rax */),
	    .rdi = TASK, .variables = { { LINK, .anchor = RDI, .from = 1 } } } },
	{ RULE_OUTER_TYPE, "struct node+0",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */),
	    .rdi = NODE, .variables = { { LONG, .anchor = RDI } } } },
	{ RULE_NOT_STORAGE, "struct node+8",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = NODE, .variables = { { POOL, .anchor = RDI } } } },
	{ RULE_BEST_SCALAR, "long+0",
	  { FUNCTION("\x0f\xb6\x07" /* movzbl (%rdi), %eax */),
	    .rdi = LONG, .variables = { { CHAR, .anchor = RDI } } } },
	{ RULE_SHARED_PART, "struct shape+0",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */),
	    .variables = { { CIRCLE, .anchor = RDI }, { SQUARE, .anchor = RDI }, { SHAPE, .anchor = RDI } } } },
	{ RULE_STATED_HERE, "struct node+8",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = LIST, .variables = { { NODE, .anchor = RDI } } } },
	{ RULE_NO_RETURN, "struct node+8",
	  { FUNCTION("\x48\x89\xfb" /* mov %rdi, %rbx */
		     "\x74\x08" /* je 1f */
		     "\x48\x89\xf3" /* mov %rsi, %rbx */
		     "\xe8\x13\x09\x00\x00" /* call abort */
		     "\x48\x8b\x43\x08" /* 1: mov 8(%rbx), %rax */),
	    .rdi = NODE } },
	{ RULE_DORMANT_CODE, "struct node+8",
	  { FUNCTION("\x90" /* nop */
		     "\x48\x8b\x47\x08" /* 1: mov 8(%rdi), %rax */
		     "\xc3" /* ret */
		     "\x48\xff\xc1" /* inc %rcx */
		     "\xeb\xf6" /* jmp 1b */),
	    .rdi = NODE, .in_kernel = true } },
	{ RULE_LEAF_CALLEE, "struct node+8",
	  { FUNCTION("\xe8\xfb\x07\x00\x00" /* call leaf */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = NODE } },
	{ RULE_ESCAPED_SLOT, "unresolved",
	  { FUNCTION("\x57" /* push %rdi */
		     "\x48\x89\xe7" /* mov %rsp, %rdi */
		     "\xe8\x27\x09\x00\x00" /* call other */
		     "\x48\x8b\x04\x24" /* mov (%rsp), %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = NODE } },
	{ RULE_ESCAPED_SLOT, "struct node+8",
	  { FUNCTION("\x57" /* push %rdi */
		     "\xe8\x2a\x09\x00\x00" /* call other */
		     "\x48\x8b\x04\x24" /* mov (%rsp), %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = NODE } },
	{ RULE_AGREED_STACK, "struct node+8",
	  { FUNCTION("\x48\x83\xec\x38" /* sub $56, %rsp */
		     "\x74\x06" /* je 1f */
		     "\x50" /* push %rax */
		     "\xe8\x24\x09\x00\x00" /* call other */
		     "\x48\x8b\x44\x24\x10" /* 1: mov 16(%rsp), %rax */),
	    .variables = { { NODE, .anchor = ANCHOR_FRAME, .offset = -56 } } } },
	{ RULE_EMPTY_LIST, "struct list+8",
	  { FUNCTION("\x48\x89\x3f" /* mov %rdi, (%rdi) */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = LIST, .in_kernel = true } },
	{ RULE_HOME_REGISTER, "struct node+8",
	  { FUNCTION("\x48\x8b\x1f" /* mov (%rdi), %rbx */
		     "\xe8\x28\x09\x00\x00" /* call unknown */
		     "\x48\x8b\x43\x08" /* mov 8(%rbx), %rax */),
	    .rdi = BOX,
	    .variables = { { NODE, .anchor = RBX, .is_single = true },
			   { LINK, .anchor = RSI, .is_single = true } } } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x48\x8b\x1f" /* mov (%rdi), %rbx */
		     "\xe8\x28\x09\x00\x00" /* call unknown */
		     "\x48\x8b\x43\x40" /* mov 0x40(%rbx), %rax */
		     "\x48\x8b\x43\x08" /* mov 8(%rbx), %rax */),
	    .rdi = BOX,
	    .variables = { { NODE, .anchor = RBX, .is_single = true },
			   { LINK, .anchor = RSI, .is_single = true } } } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\xe8\x2b\x09\x00\x00" /* call unknown */
		     "\x48\x8b\x30" /* mov (%rax), %rsi */
		     "\x48\x8b\x46\x08" /* mov 8(%rsi), %rax */),
	    .rdi = BOX,
	    .variables = { { NODE, .anchor = RBX, .is_single = true },
			   { LINK, .anchor = RSI, .is_single = true } } } },
	{ RULE_PAYLOAD, "unresolved",
	  { FUNCTION("\x48\x8b\x44\xf7\x08" /* mov 8(%rdi,%rsi,8), %rax */),
	    .variables = { { SHAPE, .anchor = RDI }, { VOID, .anchor = RDI, .offset = 8 } } } },
	{ RULE_UNION_POINTER, "struct node+8",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = VALUE } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */
		     "\x8b\x40\x08" /* mov 8(%rax), %eax */),
	    .rdi = VALUE } },
	{ RULE_HEADER, "struct header+0",
	  { FUNCTION("\x48\x8b\x47\xf8" /* mov -8(%rdi), %rax */),
	    .rdi = NODE } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x8b\x47\xf8" /* mov -8(%rdi), %eax */),
	    .rdi = NODE } },
	{ RULE_PAST_HEADER, "unresolved",
	  { FUNCTION("\x48\x83\xc7\x10" /* add $16, %rdi */
		     "\x48\xc1\xe6\x04" /* shl $4, %rsi */
		     "\x48\x8b\x04\x37" /* mov (%rdi,%rsi), %rax */),
	    .rdi = LINK, .variables = { { NODE_POINTER, .anchor = RDI, .to = 1 } } } },
	{ RULE_PAST_HEADER, "unresolved",
	  { FUNCTION("\x48\xc1\xe6\x03" /* shl $3, %rsi */
		     "\x48\xc1\xe2\x04" /* shl $4, %rdx */
		     "\x48\x01\xd6" /* add %rdx, %rsi */
		     "\x48\x8b\x44\x37\x08" /* mov 8(%rdi,%rsi), %rax */),
	    .rdi = HEADER } },
	{ RULE_CUT_MEMBER, "unresolved",
	  { FUNCTION("\x48\x8b\x47\x04" /* mov 4(%rdi), %rax */),
	    .rdi = NODE } },
	{ RULE_UNDECLARED, "other",
	  { FUNCTION("\x48\x89\x7c\x24\xe0" /* mov %rdi, -0x20(%rsp) */),
	    .variables = { { NODE, .anchor = ANCHOR_FRAME, .offset = -0x28, .is_single = true,
			     .declared_line = 3 } } } },
	{ RULE_UNDECLARED, "other",
	  { FUNCTION("\x48\x89\x7c\x24\xe0" /* mov %rdi, -0x20(%rsp) */),
	    .variables = { { NODE, .anchor = ANCHOR_FRAME, .offset = -0x28, .is_single = true,
			     .declared_line = 2, .declared_column = 30 } } } },
	{ RULE_UNASSIGNED, "unresolved",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .variables = { { NODE, .anchor = RDI, .declared_line = 3 } }, .is_go = true } },
	{ RULE_VARIABLE, "struct node+8",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .variables = { { NODE, .anchor = RDI, .declared_line = 2 } }, .is_go = true } },
	{ RULE_TEMPORARY, "struct link+8",
	  { FUNCTION("\x48\x89\x7c\x24\xe8" /* mov %rdi, -0x18(%rsp) */),
	    .variables = { { NODE, .anchor = ANCHOR_FRAME, .offset = -0x28, .is_single = true },
			   { LINK, .anchor = ANCHOR_FRAME, .offset = -0x28, .points_there = true } } } },
	{ RULE_STACK_VARIABLE, "struct task+16",
	  { FUNCTION("\x48\x89\x7c\x24\xf0" /* mov %rdi, -0x10(%rsp) */),
	    .variables = { { TASK, .anchor = ANCHOR_FRAME, .offset = -0x28, .is_single = true },
			   { LINK, .anchor = ANCHOR_FRAME, .offset = -0x20, .points_there = true } } } },
	{ RULE_NOT_STORAGE, "unresolved",
	  { FUNCTION("\x48\x8b\x47\x20" /* mov 32(%rdi), %rax */),
	    .rdi = POOL, .variables = { { LINK, .anchor = RDI, .offset = 8 } } } },
	{ RULE_STATED_HERE, "struct node+8",
	  { FUNCTION("\x85\xc9" /* test %ecx, %ecx */
		     "\x74\x07" /* je 1f */
		     "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */
		     "\x48\x89\xfe" /* mov %rdi, %rsi */
		     "\x90" /* 1: nop */),
	    .variables = { { NODE, .anchor = RDI, .to = 4 }, { LIST, .anchor = RSI, .from = 4 } } } },
	{ RULE_INDEX, "char+0",
	  { FUNCTION("\x48\x01\xf7" /* add %rsi, %rdi */
		     "\x8b\x04\x17" /* mov (%rdi,%rdx), %eax */),
	    .rdi = CHAR } },
	{ RULE_NONE, "char+0",
	  { FUNCTION("\x8b\x47\x04" /* 1: mov 4(%rdi), %eax */
		     "\x48\xff\xc7" /* inc %rdi */
		     "\x75\xf8" /* jne 1b */),
	    .rdi = CHAR } },
	{ RULE_TEMPORARY, "struct node+8",
	  { FUNCTION("\x48\x89\x7c\x24\xe8" /* mov %rdi, -0x18(%rsp) */),
	    .variables = { { NODE, .anchor = ANCHOR_FRAME, .offset = -0x28,
			     .points_there = true } } } },
	{ RULE_NEXT_CHUNK, "struct malloc_chunk+8",
	  { FUNCTION("\x48\x8b\x44\x37\x08" /* mov 8(%rdi,%rsi), %rax */),
	    .rdi = CHUNK } },
	{ RULE_EXTENSION, "struct polygon+8",
	  { FUNCTION("\x8a\x44\x37\x08" /* mov 8(%rdi,%rsi), %al */),
	    .rdi = SHAPE } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x8a\x47\x08" /* mov 8(%rdi), %al */),
	    .rdi = SHAPE } },
	{ RULE_TABLE_HEAD, "struct roster+16",
	  { FUNCTION("\x48\xc1\xe6\x05" /* shl $5, %rsi */
		     "\x48\x8b\x44\x37\x10" /* mov 16(%rdi,%rsi), %rax */),
	    .rdi = REF } },
	{ RULE_TABLE_HEAD, "struct roster+16",
	  { FUNCTION("\x48\x83\xc7\x08" /* add $8, %rdi */
		     "\x48\x8b\x47\x08" /* 1: mov 8(%rdi), %rax */
		     "\x48\x83\xc7\x20" /* add $32, %rdi */
		     "\x75\xf6" /* jne 1b */),
	    .rdi = REF } },
	{ RULE_ARRAY_STEP, "struct ref+0",
	  { FUNCTION("\x48\x8b\x44\xf7\x10" /* mov 16(%rdi,%rsi,8), %rax */),
	    .rdi = REF } },
	{ RULE_LONG_STEP, "unresolved",
	  { FUNCTION("\x48\x6b\xf6\x28" /* imul $40, %rsi, %rsi */
		     "\x48\x8b\x44\x37\x10" /* mov 16(%rdi,%rsi), %rax */),
	    .rdi = SHAPE } },
	{ RULE_ARRAY_STEP, "struct shape+0",
	  { FUNCTION("\x31\xf6" /* xor %esi, %esi */
		     "\x48\x8b\x44\x37\x10" /* 1: mov 16(%rdi,%rsi), %rax */
		     "\x48\x83\xc6\x40" /* add $64, %rsi */
		     "\x75\xf5" /* jne 1b */),
	    .rdi = SHAPE } },
	{ RULE_BARE_NODE, "class absl::btree_node<P>+0",
	  { FUNCTION("\x8a\x47\x0a" /* mov 10(%rdi), %al */),
	    .rdi = BARE_NODE } },
	{ RULE_VARIANT, "struct event+8",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = ANY_EVENT } },
	{ RULE_DERIVED_NODE, "struct std::_List_node<long>+8",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = BASE_NODE } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */),
	    .rdi = SHAPE } },
	{ RULE_VECTOR_WORD, "struct node+24",
	  { FUNCTION("\xf3\x0f\x6f\x47\x08" /* movdqu 8(%rdi), %xmm0 */
		     "\x66\x48\x0f\x7e\xc0" /* movq %xmm0, %rax */
		     "\x48\x8b\x40\x18" /* mov 24(%rax), %rax */),
	    .rdi = NODE } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\xf3\x0f\x6f\x07" /* movdqu (%rdi), %xmm0 */
		     "\x66\x48\x0f\x7e\xc0" /* movq %xmm0, %rax */
		     "\x48\x8b\x40\x18" /* mov 24(%rax), %rax */),
	    .rdi = NODE } },
	{ RULE_NONE, "struct node+8",
	  { FUNCTION("\x48\x89\x7c\x24\xf0" /* mov %rdi, -16(%rsp) */
		     "\xe8\x26\x09\x00\x00" /* call unknown */
		     "\x48\x8b\x44\x24\xf0" /* mov -16(%rsp), %rax */
		     "\xeb\x00" /* jmp .+2 */
		     "\x48\x8d\x7c\x24\xf0" /* lea -16(%rsp), %rdi */
		     "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */),
	    .rdi = NODE } },
	{ RULE_INDEX, "struct table+8",
	  { FUNCTION("\x48\xc1\xe6\x03" /* shl $3, %rsi */
		     "\x48\x8b\x44\x37\x08" /* mov 8(%rdi,%rsi), %rax */),
	    .rdi = TABLE, .variables = { { LONG, .anchor = RSI, .from = 1 } } } },
	{ RULE_EXACT_FIT, "struct letters+1",
	  { FUNCTION("\x0f\xb6\x47\x01" /* movzbl 1(%rdi), %eax */),
	    .rdi = LETTERS, .variables = { { NODE, .anchor = RDI } } } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */
		     "\x48\x89\x70\x08" /* mov %rsi, 8(%rax) */
		     "\x48\x8b\x46\x18" /* mov 24(%rsi), %rax */),
	    .rdi = VALUE } },
	{ RULE_NEIGHBOUR_MEMBER, "struct task+8",
	  { FUNCTION("\x48\x8b\x47\xf0" /* mov -16(%rdi), %rax */),
	    .rdi = TASK, .variables = { { LINK, .anchor = RDI, .offset = -16 } } } },
	{ RULE_HEADER, "struct header+0",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */
		     "\x48\x83\xe0\xfc" /* and $-4, %rax */
		     "\x48\x8b\x40\xf8" /* mov -8(%rax), %rax */),
	    .rdi = BOX } },
	{ RULE_NONE, "unresolved",
	  { FUNCTION("\x48\x8b\x07" /* mov (%rdi), %rax */
		     "\x48\x8b\x44\xf0\xf8" /* mov -8(%rax,%rsi,8), %rax */),
	    .rdi = BOX } },
	/* clang-format on */
};

/* The answer for the function's last access, and then its explanation, a line each. */
static char *describe(const struct fake_function *function)
{
	AUTO(fake_program_destroy_at) struct fake_program *program = fake_program_create(function);
	struct analysis *analysis = fake_program_analysis(program);
	const struct flow_graph *graph = recovery_graph(analysis);
	AUTO(string_vector_free) string_vector lines = { 0 };
	byte_buffer text = { 0 };
	uint32_t last = NO_ID;

	vector_each(at, &graph->instructions)
		if (at->access && !(at->flags & INSTRUCTION_STACK_ACCESS))
			last = at - graph->instructions.at;
	assert_int_not_equal(last, NO_ID);
	struct recovered_access found = recovery_access(analysis, last, 0);
	struct spot spot = found.reading.spot;

	if (found.outcome == RECOVERY_TYPED)
		buffer_printf(&text, "%s+%d", spot.type->name, (int)spot.offset);
	else
		buffer_printf(&text, found.outcome == RECOVERY_FAILED ? "unresolved" : "other");
	if (found.reading.alternative)
		buffer_printf(&text, " or +%d", (int)(spot.offset + found.reading.alternative));
	buffer_printf(&text, "\n");
	explain_access(analysis, last, 0, &lines);
	vector_each(line, &lines)
		buffer_printf(&text, "%s\n", *line);
	return buffer_string(&text);
}

/* Rules are in brackets: "[variable at 1000, later-use]". */
static bool names_rule(const char *text, enum rule rule)
{
	const char *name = explain_rule_name(rule);

	for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
		if (at > text && strchr("[ ", at[-1]) && strchr(" ,]", at[strlen(name)]))
			return true;
	return false;
}

static void check(const struct rule_case *test)
{
	AUTO_FREE char *text = describe(&test->function);
	AUTO_FREE char *answer = must_format("%s\n", test->answer);
	const char *name = explain_rule_name(test->rule);

	if (strncmp(text, answer, strlen(answer)) != 0)
		fail_msg("%s: the answer should be %s, and is %s", name, test->answer, text);
	if (test->rule && test->rule < FIRST_UNNOTED_RULE && !names_rule(text, test->rule))
		fail_msg("%s: the explanation lacks the rule: %s", name, text);
}

/* Each turn of a loop moves a stepping pointer one stack slot on, and takes the solver a pass. */
static void check_chain_of_copies(int copies, enum rule rule, const char *answer)
{
	AUTO_VECTOR byte_buffer code = { 0 };
	const int first = -120, last = first + 8 * copies;

	for (int slot = first; slot <= last; slot += 8)
		buffer_append(&code, (uint8_t[]){ 0x48, 0x89, 0x7c, 0x24, slot },
			      5); /* mov %rdi, slot(%rsp) */
	size_t loop = code.count;

	for (int slot = last; slot > first; slot -= 8) {
		/* mov slot-8(%rsp), %rax; mov %rax, slot(%rsp) */
		buffer_append(&code, (uint8_t[]){ 0x48, 0x8b, 0x44, 0x24, slot - 8 }, 5);
		buffer_append(&code, (uint8_t[]){ 0x48, 0x89, 0x44, 0x24, slot }, 5);
	}
	buffer_append(&code,
		      CODE("\x48\x83\x44\x24\x88\x20\x0f\x85")); /* addq $32, first(%rsp); jne */
	int32_t back = loop - (code.count + sizeof(back));

	buffer_append(&code, &back, sizeof(back));
	/* mov last(%rsp), %rax; mov 8(%rax), %rax */
	buffer_append(&code, (uint8_t[]){ 0x48, 0x8b, 0x44, 0x24, last }, 5);
	buffer_append(&code, CODE("\x48\x8b\x40\x08\xc3"));
	check(&(struct rule_case){ rule, answer, { code.at, code.count, .rdi = NODE } });
}

TEST(each_rule_decides_its_cases)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check(&cases[i]);
}

TEST(the_solver_gives_up_only_after_many_passes)
{
	check_chain_of_copies(3, RULE_ARRAY_STEP, "struct node+8");
	check_chain_of_copies(30, RULE_UNSETTLED, "unresolved");
}

TEST(arm64_tests_for_null_in_the_branch_itself)
{
	static const char code[] = "\x40\x00\x00\xb4" /* cbz x0, 1f */
				   "\x00\x00\x40\xf9" /* ldr x0, [x0] */
				   "\x00\x04\x40\xf9" /* 1: ldr x0, [x0, #8] */
				   "\xc0\x03\x5f\xd6" /* ret */;

	check(&(struct rule_case){
		RULE_NULL_IGNORED,
		"struct node+8",
		{ code, sizeof(code) - 1, .rdi = LIST, .arch = arch_named("aarch64") } });
}

TEST(every_rule_has_a_name_and_a_case)
{
	bool has_case[RULE_COUNT] = { [RULE_UNSETTLED] = true /* the test above */ };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		has_case[cases[i].rule] = true;
	for (enum rule rule = RULE_NONE + 1; rule < RULE_COUNT; rule++) {
		assert_non_null(explain_rule_name(rule));
		if (!has_case[rule])
			fail_msg("%s has no case", explain_rule_name(rule));
	}
}

#define assert_described(expected, ...)                                                            \
	do {                                                                                       \
		AUTO_FREE char *text = describe(&(struct fake_function){ __VA_ARGS__ });           \
		assert_string_equal(text, expected);                                               \
	} while (0)

#define FOLLOW_POINTER "\x48\x8b\x07\x48\x8b\x40\x08" /* mov (%rdi), %rax; mov 8(%rax), %rax */

TEST(an_explanation_leads_back_to_a_seed)
{
	assert_described("struct node+8\n"
			 "address = v1+8: struct node+8\n"
			 "v1 = load(v2, in struct list) at 1000: struct node [loaded-pointer]\n"
			 "v2: struct list [parameter at 1000, earlier-use]\n",
			 FUNCTION(FOLLOW_POINTER), .rdi = LIST);
}

TEST(an_explanation_leads_back_to_what_is_missing)
{
	assert_described("unresolved\n"
			 "address = v1+8: no type\n"
			 "v1 = load(v2) at 1000: no type\n"
			 "v2 = a register on entry at 1000: no type\n",
			 FUNCTION(FOLLOW_POINTER));
}

TEST(an_explanation_lists_the_rivals)
{
	assert_described("other\n"
			 "address = v1: struct link; struct list\n"
			 "ambiguous: no rule chooses among these\n"
			 "v1: struct link [variable at 1000]\n"
			 "v1: struct list [variable at 1000]\n",
			 FUNCTION("\x48\x8b\x07") /* mov (%rdi), %rax */,
			 .variables = { { LIST, .anchor = RDI }, { LINK, .anchor = RDI } });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_rule_decides_its_cases),
		cmocka_unit_test(the_solver_gives_up_only_after_many_passes),
		cmocka_unit_test(arm64_tests_for_null_in_the_branch_itself),
		cmocka_unit_test(every_rule_has_a_name_and_a_case),
		cmocka_unit_test(an_explanation_leads_back_to_a_seed),
		cmocka_unit_test(an_explanation_leads_back_to_what_is_missing),
		cmocka_unit_test(an_explanation_lists_the_rivals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
