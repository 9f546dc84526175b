/*
 * Zydis does the decoding. Capstone 4 gets the direction of common accesses wrong (movups, setg,
 * lock cmpxchg, test) and can't decode AVX-512 mask instructions, so it is used only for text.
 */
#include <Zydis/Zydis.h>

#include "common/arch/x86_64/x86_64.h"

static uint8_t general_register(ZydisRegister reg)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
		return x86_register_encoded(whole - ZYDIS_REGISTER_RAX);
	return reg == ZYDIS_REGISTER_NONE ? OPERAND_NONE : OPERAND_OTHER;
}

static enum operation operation_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_ENDBR64:
		return OP_NOP;
	case ZYDIS_MNEMONIC_MOV:
		return OP_MOVE;
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		return OP_EXTEND;
	case ZYDIS_MNEMONIC_XCHG:
		return OP_EXCHANGE;
	case ZYDIS_MNEMONIC_LEA:
		return OP_LEA;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		return OP_ADD;
	case ZYDIS_MNEMONIC_SUB:
		return OP_SUBTRACT;
	case ZYDIS_MNEMONIC_IMUL:
		return decoded->operand_count_visible == 3 ? OP_MULTIPLY : OP_PRODUCT;
	case ZYDIS_MNEMONIC_SHL:
		return OP_SHIFT_LEFT;
	case ZYDIS_MNEMONIC_SHR:
	case ZYDIS_MNEMONIC_SAR:
		return OP_SHIFT_RIGHT;
	case ZYDIS_MNEMONIC_NEG:
		return OP_NEGATE;
	case ZYDIS_MNEMONIC_AND:
		return OP_AND;
	case ZYDIS_MNEMONIC_OR:
		return OP_OR;
	case ZYDIS_MNEMONIC_XOR:
		return OP_XOR;
	case ZYDIS_MNEMONIC_CMP:
		return OP_COMPARE;
	case ZYDIS_MNEMONIC_TEST:
		return OP_TEST;
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFQ:
		return OP_PUSH;
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFQ:
		return OP_POP;
	case ZYDIS_MNEMONIC_LEAVE:
		return OP_LEAVE;
	default:
		break;
	}
	if (decoded->meta.category == ZYDIS_CATEGORY_CMOV)
		return OP_CONDITIONAL_MOVE;
	if (decoded->meta.category == ZYDIS_CATEGORY_SETCC)
		return OP_SET_IF;
	if (decoded->meta.category == ZYDIS_CATEGORY_STRINGOP && (decoded->opcode & 0xfe) == 0xa4)
		return OP_STRING_COPY;
	if (decoded->meta.category == ZYDIS_CATEGORY_STRINGOP && (decoded->opcode & 0xfe) == 0xa6)
		return OP_STRING_COMPARE;
	return OP_OTHER;
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded, uint8_t target)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_HLT:
		return FLOW_STOP;
	case ZYDIS_MNEMONIC_JMP:
		return target == OPERAND_IMMEDIATE ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		return FLOW_CALL;
	default:
		break;
	}
	if (decoded->meta.category == ZYDIS_CATEGORY_COND_BR && target == OPERAND_IMMEDIATE)
		return FLOW_BRANCH;
	return decoded->meta.category == ZYDIS_CATEGORY_RET ? FLOW_RETURN : FLOW_NEXT;
}

static uint8_t condition_of(const ZydisDecodedInstruction *decoded)
{
	uint8_t jcc_row = decoded->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70;

	return (decoded->opcode & 0xf0) == jcc_row ? CONDITION_KNOWN + (decoded->opcode & 0xf) : 0;
}

/* These name an address but never wait for it. */
static bool only_hints(const ZydisDecodedInstruction *decoded)
{
	ZydisInstructionCategory category = decoded->meta.category;

	return category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
	       category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_PREFETCHWT1;
}

static enum address_form address_form_of(const ZydisDecodedInstruction *decoded,
					 const ZydisDecodedOperandMem *mem)
{
	if (decoded->address_width != 64 || mem->type == ZYDIS_MEMOP_TYPE_VSIB)
		return ADDRESS_OPAQUE;
	if (mem->segment == ZYDIS_REGISTER_FS)
		return ADDRESS_IN_THREAD;
	if (mem->segment == ZYDIS_REGISTER_GS)
		return ADDRESS_PER_CPU;
	return mem->base == ZYDIS_REGISTER_RIP ? ADDRESS_IN_BINARY : ADDRESS_PLAIN;
}

static void take_memory(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand,
			struct instruction *out)
{
	const ZydisDecodedOperandMem *mem = &operand->mem;
	uint8_t base = general_register(mem->base), index = general_register(mem->index);

	out->memory = (struct memory_operand){
		.displacement = mem->disp.value,
		.size = operand->size / 8,
		.base = is_register(base) ? base : OPERAND_NONE,
		.index = is_register(index) ? index : OPERAND_NONE,
		.scale = mem->scale ?: 1,
		.form = address_form_of(decoded, mem),
	};
	if (mem->base == ZYDIS_REGISTER_RIP)
		out->memory.displacement += instruction_end(out);
	if (mem->type == ZYDIS_MEMOP_TYPE_AGEN || mem->type == ZYDIS_MEMOP_TYPE_MIB ||
	    only_hints(decoded))
		return;
	out->access = (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? ACCESS_LOAD : 0) |
		      (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? ACCESS_STORE : 0);
	if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && (base == RSP || base == RBP))
		out->flags |= INSTRUCTION_STACK_ACCESS;
	if (operand->element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
	    operand->element_type <= ZYDIS_ELEMENT_TYPE_FLOAT80)
		out->flags |= INSTRUCTION_FLOATING;
}

static uint8_t operand_kind(const ZydisDecodedOperand *operand)
{
	switch (operand->type) {
	case ZYDIS_OPERAND_TYPE_REGISTER:
		if (operand->reg.value >= ZYDIS_REGISTER_AH &&
		    operand->reg.value <= ZYDIS_REGISTER_BH)
			return OPERAND_OTHER;
		return general_register(operand->reg.value);
	case ZYDIS_OPERAND_TYPE_MEMORY:
		return OPERAND_MEMORY;
	case ZYDIS_OPERAND_TYPE_IMMEDIATE:
		return OPERAND_IMMEDIATE;
	default:
		return OPERAND_OTHER;
	}
}

static void take_operands(const ZydisDecodedInstruction *decoded,
			  const ZydisDecodedOperand *operands, struct instruction *out)
{
	/* Last first, so that an operand that is spelled out wins over a hidden stack slot. */
	for (int i = decoded->operand_count - 1; i >= 0; i--) {
		const ZydisDecodedOperand *operand = &operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			out->flags &= ~INSTRUCTION_STACK_ACCESS;
			take_memory(decoded, operand, out);
		} else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
			out->immediate = operand->imm.value.u +
					 (operand->imm.is_relative ? instruction_end(out) : 0);
		} else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			   operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
			uint8_t reg = general_register(operand->reg.value);

			out->written |= is_register(reg) ? BIT(reg) : 0;
		}
	}
	out->target = decoded->operand_count > 0 ? operand_kind(&operands[0]) : OPERAND_NONE;
	out->source = decoded->operand_count > 1 ? operand_kind(&operands[1]) : OPERAND_NONE;
	out->width = decoded->operand_count > 0 ? operands[0].size / 8 : 0;
	out->source_width = decoded->operand_count > 1 ? operands[1].size / 8 : 0;
}

/* What the operand tables leave unsaid. */
static void add_special_cases(const ZydisDecodedInstruction *decoded, struct instruction *out)
{
	if (decoded->mnemonic == ZYDIS_MNEMONIC_INC || decoded->mnemonic == ZYDIS_MNEMONIC_DEC) {
		out->source = OPERAND_IMMEDIATE;
		out->immediate = decoded->mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1;
	}
	if (decoded->meta.category == ZYDIS_CATEGORY_SYSCALL ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_INT)
		out->written |= BIT(RAX) | BIT(RCX) | BIT(R11);
	if (decoded->meta.category == ZYDIS_CATEGORY_STRINGOP) {
		bool has_two =
			out->operation == OP_STRING_COPY || out->operation == OP_STRING_COMPARE;

		out->written |= has_two ? BIT(RSI) | BIT(RDI) : BIT(out->memory.base);
		if (decoded->attributes &
		    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
			out->flags |= INSTRUCTION_REPEATS;
	}
	if (is_kernel_address(out->address) && decoded->mnemonic == ZYDIS_MNEMONIC_HLT)
		out->flow = FLOW_NEXT;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_PUSHFQ || decoded->mnemonic == ZYDIS_MNEMONIC_POPFQ)
		out->target = OPERAND_OTHER;
	if (out->operation == OP_STRING_COPY) {
		out->memory.base = RSI;
		out->access = ACCESS_LOAD | ACCESS_STORE;
	}
	out->keeps_sign = decoded->mnemonic != ZYDIS_MNEMONIC_MOVZX &&
			  decoded->mnemonic != ZYDIS_MNEMONIC_SHR;
	out->store_base = out->operation == OP_STRING_COPY ? RDI : out->memory.base;
	if (out->operation == OP_EXCHANGE && out->target == out->source) {
		out->operation = out->width == 4 ? OP_OTHER : OP_NOP;
		out->written = out->width == 4 ? out->written : 0;
	}
}

/* CPUs fuse a comparison or simple arithmetic with a jcc that follows. */
static bool may_fuse(const struct instruction *at)
{
	if (at->flow == FLOW_BRANCH)
		return at->condition;
	return at->access == ACCESS_LOAD &&
	       (at->operation == OP_COMPARE || at->operation == OP_TEST ||
		at->operation == OP_ADD || at->operation == OP_SUBTRACT || at->operation == OP_AND);
}

static void add_flags(const ZydisDecodedInstruction *decoded, struct instruction *out)
{
	const ZydisAccessedFlags *cpu = decoded->cpu_flags;

	out->writes_flags = cpu && (cpu->modified | cpu->set_0 | cpu->set_1 | cpu->undefined);
	if (out->operation == OP_NOP)
		out->flags |= INSTRUCTION_NOP;
	if (out->operation == OP_MOVE && out->source == OPERAND_IMMEDIATE)
		out->flags |= INSTRUCTION_MOVES_IMMEDIATE;
	if (may_fuse(out))
		out->flags |= INSTRUCTION_FUSES;
	if (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK)
		out->flags |= INSTRUCTION_LOCKED;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_INT3)
		out->flags |= INSTRUCTION_BREAKPOINT;
	if (is_kernel_address(out->address) && decoded->mnemonic == ZYDIS_MNEMONIC_POPFQ)
		out->flags |= INSTRUCTION_UNMASKS;
	if (is_kernel_address(out->address) && decoded->mnemonic == ZYDIS_MNEMONIC_STI)
		out->flags |= INSTRUCTION_UNMASKS | INSTRUCTION_UNMASKS_LATE;
}

/* The newer encodings scale the displacement, or name a register or an opcode in the last byte. */
static struct instruction_parts parts_of(const ZydisDecodedInstruction *decoded)
{
	struct instruction_parts parts = { .displacement = decoded->raw.disp.size / 8,
					   .immediate = decoded->raw.imm[0].size / 8,
					   .is_immediate_signed = decoded->raw.imm[0].is_signed };

	if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY && !decoded->raw.imm[1].size)
		parts.stem = decoded->length - parts.displacement - parts.immediate;
	return parts;
}

bool x86_decode_parts(const uint8_t *code, size_t size, uint64_t address, struct instruction *ret,
		      struct instruction_parts *parts)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &decoded, operands))) {
		*parts = (struct instruction_parts){ 0 };
		return x86_decode_unknown(code, size, address, ret);
	}
	*ret = instruction_blank(address, decoded.length);
	ret->operation = operation_of(&decoded);
	ret->condition = condition_of(&decoded);
	take_operands(&decoded, operands, ret);
	ret->flow = flow_of(&decoded, ret->target);
	add_special_cases(&decoded, ret);
	add_flags(&decoded, ret);
	*parts = parts_of(&decoded);
	return true;
}

char *x86_disassemble(const uint8_t *code, size_t size, uint64_t address, enum syntax syntax)
{
	ZydisDisassembledInstruction decoded;
	ZyanStatus status = (syntax == SYNTAX_INTEL ? ZydisDisassembleIntel : ZydisDisassembleATT)(
		ZYDIS_MACHINE_MODE_LONG_64, address, code, size, &decoded);

	return ZYAN_SUCCESS(status) ? must_strdup(decoded.text) : NULL;
}
