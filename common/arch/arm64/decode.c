/* Sorts instructions into their classes, and decodes branches and system instructions. */
#include "common/arch/arm64/arm64.h"

enum {
	NOP = 0xd503201f,
	ZEROED_BLOCK = 64, /* by "dc zva", on all server cores */
};

void arm64_add_address(const struct decoding *d, uint8_t to, enum address_form form,
		       int64_t displacement)
{
	d->effects->accesses[d->effects->access_count++] =
		(struct memory_access){ .place = { displacement, 0, OPERAND_NONE, OPERAND_NONE, 1,
						   .form = form } };
	add_effect(d, (struct effect){ .kind = EFFECT_ADDRESS,
				       .width = WORD,
				       .to = to,
				       .a = OPERAND_MEMORY,
				       .b = OPERAND_NONE });
}

static void set_target(const struct decoding *d, enum flow flow, int64_t instructions)
{
	d->instruction->flow = flow;
	d->instruction->target = OPERAND_IMMEDIATE;
	d->instruction->immediate = d->instruction->address + INSTRUCTION_SIZE * instructions;
}

/* cbz and tbz, and their opposites. */
static void decode_test_and_branch(const struct decoding *d)
{
	uint32_t word = d->word;
	uint8_t tested = register_or_zero(word, RT);
	bool tests_bit = bit(word, 25);

	set_target(d, FLOW_BRANCH, signed_field(word, tests_bit ? 18 : 23, 5));
	add_effect(d, (struct effect){
			      .immediate = BIT(32 * bit(word, 31) + field(word, 23, 19)),
			      .kind = EFFECT_TEST,
			      .width = data_width(word),
			      .to = OPERAND_NONE,
			      .a = tested,
			      .b = tests_bit ? OPERAND_IMMEDIATE : tested,
		      });
}

/* With or without pointer authentication. */
static bool decode_register_branch(const struct decoding *d)
{
	static const uint8_t flows[8] = { FLOW_INDIRECT_JUMP, FLOW_CALL,
					  FLOW_RETURN, [4] = FLOW_RETURN };
	struct instruction *at = d->instruction;

	at->flow = flows[field(d->word, 23, 21)];
	if (at->flow != FLOW_RETURN)
		at->target = register_or_zero(d->word, RN);
	if (at->flow == FLOW_CALL)
		clobber(d, LR);
	return at->flow != FLOW_NEXT;
}

static void decode_exception(const struct decoding *d)
{
	bool is_call = !field(d->word, 23, 21);

	/* A hypervisor or the firmware may answer in up to four registers. */
	if (is_call)
		d->effects->clobbered |= field(d->word, 1, 0) == 1 ? BIT(X0) : BIT(4) - 1;
	else
		d->instruction->flow = FLOW_STOP;
}

static void decode_system(const struct decoding *d)
{
	uint32_t word = d->word, operation = word & ~31U;
	struct instruction *at = d->instruction;
	uint8_t reg = register_or_zero(word, RT);

	if (word == NOP || matches(word, 0xffffff3f, 0xd503241f)) { /* bti */
		at->flags |= INSTRUCTION_NOP;
	} else if (operation == 0xd53bd040) { /* mrs tpidr_el0 */
		arm64_add_address(d, reg, ADDRESS_IN_THREAD, 0);
	} else if (operation == 0xd538d080 || operation == 0xd53cd040) { /* tpidr_el1, tpidr_el2 */
		arm64_add_address(d, reg, ADDRESS_PER_CPU, 0);
	} else if (operation == 0xd50b7420 && is_register(reg)) { /* dc zva */
		d->effects->accesses[d->effects->access_count++] =
			(struct memory_access){ .place = { 0, ZEROED_BLOCK, reg, OPERAND_NONE,
							   .scale = 1 },
						.kinds = ACCESS_STORE };
	} else if (operation == 0xd51b4220 || matches(word, 0xfffff0ff, 0xd50340ff) ||
		   operation == 0xd5184600) { /* msr daif, daifclr, icc_pmr_el1 */
		at->flags |= INSTRUCTION_UNMASKS | INSTRUCTION_UNMASKS_LATE;
	} else if (bit(word, 21)) {
		clobber(d, reg);
	} else {
		/* Hints and barriers keep the flags. Signing a pointer leaves it the same pointer.
		 */
		at->writes_flags = !matches(word, 0xffffe000, 0xd5032000);
	}
}

static bool decode_control(const struct decoding *d)
{
	uint32_t word = d->word;

	if (field(word, 30, 26) == 5) {
		set_target(d, bit(word, 31) ? FLOW_CALL : FLOW_JUMP, signed_field(word, 25, 0));
		clobber(d, bit(word, 31) ? LR : OPERAND_NONE);
	} else if (field(word, 30, 26) == 13) {
		decode_test_and_branch(d);
	} else if (is_conditional_branch(word)) {
		set_target(d, field(word, 3, 0) >= ALWAYS ? FLOW_JUMP : FLOW_BRANCH,
			   signed_field(word, 23, 5));
	} else if (field(word, 31, 24) == 0xd4) {
		decode_exception(d);
	} else if (matches(word, 0xffc00000, 0xd5000000)) {
		decode_system(d);
	} else {
		return matches(word, 0xfe1f0000, 0xd61f0000) && decode_register_branch(d);
	}
	return true;
}

static bool decode_class(const struct decoding *d)
{
	uint32_t word = d->word;

	switch (field(word, 28, 25)) {
	case 0:
		d->instruction->flow = FLOW_STOP; /* udf */
		return !(word >> 16);
	case 2:
		return arm64_decode_sve(d);
	case 4:
	case 6:
	case 12:
	case 14:
		return matches(word, 0xbe000000, 0x0c000000) ? arm64_decode_simd_memory(d)
							     : arm64_decode_memory(d);
	case 5:
	case 13:
		return arm64_decode_registers(d);
	case 7:
	case 15:
		return arm64_decode_simd(d);
	case 8:
	case 9:
		return arm64_decode_immediate(d);
	case 10:
	case 11:
		return decode_control(d);
	default:
		return false;
	}
}

static void decode_word(uint32_t word, uint64_t address, struct instruction *at,
			struct effects *effects)
{
	*at = instruction_blank(address, INSTRUCTION_SIZE);
	effects->clobbered = effects->access_count = effects->count = 0;
	if (!decode_class(&(struct decoding){ word, at, effects })) {
		*at = instruction_blank(address, INSTRUCTION_SIZE);
		at->flags = INSTRUCTION_UNDECODED;
		at->writes_flags = true;
		at->memory.form = ADDRESS_OPAQUE;
		effects->access_count = effects->count = 0;
		effects->clobbered = BIT(SP) - 1;
	}
	at->encoding = word;
}

/* A pair is one access to all but recovery. A page's address is that of nothing in particular. */
static void take_accesses(struct instruction *at, const struct effects *effects)
{
	const struct memory_access *first = effects->accesses;

	if (!effects->access_count || matches(at->encoding, 0x9f000000, 0x90000000))
		return;
	at->memory = first->place;
	at->memory.size *= effects->access_count;
	at->store_base = first->place.base;
	at->access = first->kinds;
	at->flags |= (first->is_implied ? INSTRUCTION_STACK_ACCESS : 0) |
		     (first->is_atomic ? INSTRUCTION_LOCKED : 0);
}

bool arm64_decode(const void *code, size_t size, uint64_t address, struct instruction *ret)
{
	struct cursor in = cursor_over(code, size);
	uint32_t word = cursor_u32(&in);
	struct effects effects;

	if (in.failed || address % INSTRUCTION_SIZE)
		return false;
	decode_word(word, address, ret, &effects);
	take_accesses(ret, &effects);
	ret->written = effects.clobbered;
	each_effect(effect, &effects)
		ret->written |= is_register(effect->to) ? BIT(effect->to) : 0;
	return true;
}

void arm64_lift(const struct instruction *at, struct effects *effects)
{
	struct instruction again;

	if (!(at->flags & INSTRUCTION_UNDECODED))
		decode_word(at->encoding, at->address, &again, effects);
}
