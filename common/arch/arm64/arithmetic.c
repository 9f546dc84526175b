/* Decodes the two classes of data processing on general registers. */
#include "common/arch/arm64/arm64.h"

enum {
	LARGEST_FACTOR_SHIFT = 30,
	SHIFT_LEFT = 0, /* the field `shift` */
};

/* "Rd = Rn OP Rm", to be corrected. */
static struct effect usual(uint32_t word, enum effect_kind kind)
{
	return (struct effect){ .factor = 1,
				.kind = kind,
				.width = data_width(word),
				.to = register_or_zero(word, RD),
				.a = register_or_zero(word, RN),
				.b = register_or_zero(word, RM) };
}

static struct effect with_immediate(uint32_t word, enum effect_kind kind, int64_t immediate)
{
	struct effect effect = usual(word, kind);

	effect.b = OPERAND_IMMEDIATE;
	effect.immediate = immediate;
	return effect;
}

static struct effect unary(uint32_t word, enum effect_kind kind, uint8_t from, int32_t factor)
{
	struct effect effect = usual(word, kind);

	effect.a = from;
	effect.b = OPERAND_NONE;
	effect.factor = factor;
	return effect;
}

static struct effect constant(uint32_t word, uint64_t value)
{
	struct effect effect = unary(word, EFFECT_COPY, OPERAND_IMMEDIATE, 1);

	effect.immediate = bit(word, 31) ? (int64_t)value : (int32_t)value;
	return effect;
}

/* For an operand `b` that is changed on its way in, by what no effect can say. */
static void add_with_unknown(const struct decoding *d, struct effect effect)
{
	struct effect use = unary(d->word, EFFECT_ARITHMETIC, effect.b, 1);

	use.to = OPERAND_NONE;
	effect.b = OPERAND_OTHER;
	add_effect(d, effect);
	add_effect(d, use);
}

/* Gives `effect` the sign and the flags of an add or a subtract. */
static struct effect as_sum(const struct decoding *d, struct effect effect, unsigned shift)
{
	d->instruction->writes_flags = bit(d->word, 29);
	effect.factor = (bit(d->word, 30) ? -1 : 1) * (int32_t)BIT(shift);
	if (effect.to == OPERAND_NONE)
		effect.kind = EFFECT_ARITHMETIC;
	return effect;
}

/* In the forms that can name the stack pointer. */
static struct effect with_stack_pointer(uint32_t word, struct effect effect)
{
	effect.a = register_or_sp(word, RN);
	effect.to = bit(word, 29) ? effect.to : register_or_sp(word, RD);
	return effect;
}

static void decode_add_immediate(const struct decoding *d)
{
	uint32_t word = d->word;
	int64_t addend = field(word, 21, 10) << 12 * bit(word, 22);
	struct effect sum =
		as_sum(d, with_stack_pointer(word, with_immediate(word, EFFECT_SUM, addend)), 0);

	/* "mov x29, sp" */
	if (!addend && sum.kind == EFFECT_SUM) {
		sum.kind = EFFECT_COPY;
		sum.b = OPERAND_NONE;
	}
	add_effect(d, sum);
}

static uint64_t ones(unsigned count)
{
	return count < 64 ? BIT(count) - 1 : UINT64_MAX;
}

/* A run of ones, rotated within an element that is then repeated. 0 if it is reserved. */
static uint64_t bitmask_immediate(uint32_t word)
{
	uint32_t lengths = bit(word, 22) << 6 | (~field(word, 15, 10) & 63);
	unsigned size = lengths > 1 ? BIT(31 - __builtin_clz(lengths)) : 0;
	unsigned count = size ? field(word, 15, 10) % size + 1 : 0;

	if (count == size || size > 8U * data_width(word))
		return 0;
	unsigned rotation = field(word, 21, 16) % size;
	uint64_t mask = ones(count) >> rotation | ones(count) << (size - rotation) % size;

	for (mask &= ones(size); size < 64; size *= 2)
		mask |= mask << size;
	return mask;
}

/* and, orr, eor or ands. */
static struct effect as_logical(const struct decoding *d, struct effect effect)
{
	unsigned operation = field(d->word, 30, 29);

	d->instruction->writes_flags = operation == 3;
	if (operation == 1 || operation == 2)
		effect.kind = EFFECT_SET_BITS;
	else
		effect.kind = effect.to == OPERAND_NONE ? EFFECT_TEST : EFFECT_MASK;
	return effect;
}

static bool decode_logical_immediate(const struct decoding *d)
{
	uint32_t word = d->word;
	struct effect moved = constant(word, bitmask_immediate(word));
	struct effect effect = with_immediate(word, EFFECT_OTHER, moved.immediate);

	if (field(word, 30, 29) != 3)
		effect.to = moved.to = register_or_sp(word, RD);
	effect = as_logical(d, effect);
	add_effect(d, effect.kind == EFFECT_SET_BITS && effect.a == OPERAND_NONE ? moved : effect);
	return moved.immediate;
}

static bool decode_move_wide(const struct decoding *d)
{
	uint32_t word = d->word, operation = field(word, 30, 29), shift = 16 * field(word, 22, 21);
	uint64_t value = (uint64_t)field(word, 20, 5) << shift;
	struct effect insertion =
		unary(word, EFFECT_INSERT, register_or_zero(word, RD), field(word, 20, 5));

	insertion.immediate = ones(16) << shift;
	add_effect(d, operation == 3 ? insertion : constant(word, operation ? value : ~value));
	return operation != 1 && shift < 8U * data_width(word);
}

/* bfi, or bfxil. */
static void decode_insertion(const struct decoding *d, unsigned rotation, unsigned top)
{
	struct effect effect = usual(d->word, EFFECT_INSERT);

	effect.b = rotation > top || !rotation ? effect.a : OPERAND_OTHER;
	effect.a = effect.to;
	effect.factor = 0;
	effect.immediate = rotation > top ? ones(top + 1) << (8 * effect.width - rotation)
					  : ones(top - rotation + 1);
	add_effect(d, effect);
}

/* lsl, sbfiz or ubfiz, of the low `count` bits. */
static void decode_left_shift(const struct decoding *d, unsigned shift, unsigned count)
{
	struct effect multiple = usual(d->word, EFFECT_SUM);

	multiple.b = multiple.a;
	multiple.a = OPERAND_NONE;
	multiple.factor = BIT(MIN(shift, LARGEST_FACTOR_SHIFT));
	multiple.b_extension = count == 32 && shift + count < 64 ? (bit(d->word, 30) ? 4 : -4) : 0;
	if (shift <= LARGEST_FACTOR_SHIFT &&
	    (multiple.b_extension || shift + count == 8U * multiple.width))
		add_effect(d, multiple);
	else
		add_with_unknown(d, multiple);
}

static bool decode_bitfield(const struct decoding *d)
{
	uint32_t word = d->word, size = 8 * data_width(word);
	unsigned operation = field(word, 30, 29), rotation = field(word, 21, 16),
		 top = field(word, 15, 10);
	struct effect effect = with_immediate(word, EFFECT_SHIFT_RIGHT, rotation);

	effect.factor = operation ? 1 : -1;
	if (operation == 3 || bit(word, 22) != bit(word, 31) || rotation >= size || top >= size)
		return false;
	if (operation == 1) {
		decode_insertion(d, rotation, top);
	} else if (rotation > top) {
		decode_left_shift(d, size - rotation, top + 1);
	} else if (top == size - 1) {
		add_effect(d, effect);
	} else if (!rotation && (top == 7 || top == 15 || top == 31)) {
		add_effect(d, unary(word, EFFECT_EXTEND, effect.a,
				    effect.factor * (int)(top + 1) / 8));
	} else {
		effect.kind = EFFECT_EXTRACT;
		effect.immediate = ones(top + 1) & ~ones(rotation);
		add_effect(d, effect);
	}
	return true;
}

bool arm64_decode_immediate(const struct decoding *d)
{
	uint32_t word = d->word;
	uint64_t address = d->instruction->address;
	uint64_t distance = signed_field(word, 23, 5) * 4 + field(word, 30, 29);

	switch (field(word, 25, 23)) {
	case 0:
	case 1:
		arm64_add_address(d, register_or_zero(word, RD), ADDRESS_IN_BINARY,
				  bit(word, 31) ? ((address >> 12) + distance) << 12
						: address + distance);
		return true;
	case 2:
		decode_add_immediate(d);
		return true;
	case 3: /* addg, smax and so on */
		clobber(d, bit(word, 22) ? register_or_zero(word, RD) : register_or_sp(word, RD));
		return true;
	case 4:
		return decode_logical_immediate(d);
	case 5:
		return decode_move_wide(d);
	case 6:
		return decode_bitfield(d);
	default: /* extr */
		add_effect(d, usual(word, EFFECT_ARITHMETIC));
		return true;
	}
}

static void decode_logical_registers(const struct decoding *d)
{
	struct effect effect = as_logical(d, usual(d->word, EFFECT_OTHER));
	unsigned shift = field(d->word, 15, 10);

	/* gcc multiplies a small index by "orr x1, x1, x1, lsl #3", whose bits can't overlap. */
	if (matches(d->word, 0x7fe00000, 0x2a000000) && effect.a == effect.b && shift &&
	    shift <= LARGEST_FACTOR_SHIFT) {
		effect.kind = EFFECT_SUM;
		effect.factor = BIT(shift);
		add_effect(d, effect);
	} else if (shift || bit(d->word, 21)) {
		add_with_unknown(d, effect);
	} else if (effect.kind == EFFECT_SET_BITS && effect.a == OPERAND_NONE) {
		add_effect(d, unary(d->word, EFFECT_COPY, effect.b, 1));
	} else {
		add_effect(d, effect);
	}
}

static void decode_add_shifted(const struct decoding *d)
{
	unsigned shift = field(d->word, 15, 10);
	struct effect sum = usual(d->word, EFFECT_SUM);

	if (!shift || (field(d->word, 23, 22) == SHIFT_LEFT && shift <= LARGEST_FACTOR_SHIFT))
		add_effect(d, as_sum(d, sum, shift));
	else
		add_with_unknown(d, as_sum(d, sum, 0));
}

static void decode_add_extended(const struct decoding *d)
{
	uint32_t word = d->word;
	int bytes = BIT(field(word, 14, 13));
	struct effect sum =
		as_sum(d, with_stack_pointer(word, usual(word, EFFECT_SUM)), field(word, 12, 10));

	if (bytes < sum.width)
		sum.b_extension = bit(word, 15) ? -bytes : bytes;
	add_effect(d, sum);
}

/* csel, csinc, csinv or csneg. */
static void decode_select(const struct decoding *d)
{
	struct effect effect = usual(d->word, EFFECT_CHOICE);
	bool inverts = bit(d->word, 30), increments = bit(d->word, 10);

	if (!inverts && increments && effect.a == OPERAND_NONE && effect.b == OPERAND_NONE)
		effect.kind = EFFECT_BOOLEAN;
	if (effect.kind == EFFECT_CHOICE && (inverts || increments))
		add_with_unknown(d, effect);
	else
		add_effect(d, effect);
}

/* madd and msub, and their long forms. */
static void decode_multiply(const struct decoding *d)
{
	uint32_t word = d->word, form = field(word, 23, 21);
	struct effect effect = usual(word, EFFECT_PRODUCT_SUM);

	effect.addend = register_or_zero(word, RA);
	effect.factor = bit(word, 15) ? -1 : 1;
	if (form == 1 || form == 5)
		effect.b_extension = form == 1 ? -4 : 4;
	else if (form)
		effect = usual(word, EFFECT_ARITHMETIC);
	add_effect(d, effect);
}

static void decode_few_sources(const struct decoding *d)
{
	uint32_t word = d->word;
	struct effect effect = usual(word, EFFECT_ARITHMETIC);

	if (matches(word, 0xffff0000, 0xdac10000)) { /* pacia, autia, xpaci and so on */
		effect = unary(word, EFFECT_COPY, effect.to, 1);
	} else if (bit(word, 30)) {
		effect.b = OPERAND_NONE;
	} else if (matches(word, 0xffe0f800, 0x9ac01000) && !bit(word, 10)) { /* irg */
		effect.to = register_or_sp(word, RD);
	}
	d->instruction->writes_flags = bit(word, 29);
	add_effect(d, effect);
}

bool arm64_decode_registers(const struct decoding *d)
{
	uint32_t word = d->word;
	struct effect other = usual(word, EFFECT_ARITHMETIC);

	if (!bit(word, 28) && !bit(word, 24)) {
		decode_logical_registers(d);
	} else if (!bit(word, 28)) {
		(bit(word, 21) ? decode_add_extended : decode_add_shifted)(d);
	} else if (bit(word, 24)) {
		decode_multiply(d);
	} else if (field(word, 23, 21) == 4) {
		decode_select(d);
	} else if (field(word, 23, 21) == 6) {
		decode_few_sources(d);
	} else if (!field(word, 23, 21) && !field(word, 15, 10)) { /* adc, sbc */
		d->instruction->writes_flags = bit(word, 29);
		add_effect(d, other);
	} else { /* ccmp, rmif, setf8 and so on */
		d->instruction->writes_flags = true;
		other.to = OPERAND_NONE;
		other.b = field(word, 23, 21) == 2 && !bit(word, 11) ? other.b : OPERAND_NONE;
		add_effect(d, other);
		return bit(word, 29) && !(field(word, 23, 21) & 5);
	}
	return true;
}
