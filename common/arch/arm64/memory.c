/* Decodes loads and stores, but for those of SIMD structures and SVE. */
#include "common/arch/arm64/arm64.h"

/* What one register's load or store moves. */
struct transfer {
	uint8_t size;
	uint8_t kinds;	      /* enum access; 0 for a prefetch */
	uint8_t signed_width; /* of the register, if the sign is extended to it; else 0 */
	bool is_vector;
	bool is_atomic;
};

static struct memory_operand at_offset(uint32_t word, int64_t displacement)
{
	return (struct memory_operand){ displacement, .base = register_or_sp(word, RN),
					.index = OPERAND_NONE, .scale = 1 };
}

/* Returns the operand that stands for it. */
static uint8_t add_access(const struct decoding *d, struct memory_operand place,
			  struct transfer transfer)
{
	place.size = transfer.size;
	d->effects->accesses[d->effects->access_count] =
		(struct memory_access){ place, transfer.kinds, .is_atomic = transfer.is_atomic };
	return OPERAND_MEMORY + d->effects->access_count++;
}

static void add_move(const struct decoding *d, uint8_t to, uint8_t from, struct transfer transfer)
{
	struct effect move = { .kind = EFFECT_COPY,
			       .width = transfer.size <= WORD ? transfer.size : 0,
			       .to = to,
			       .a = from,
			       .b = OPERAND_NONE };

	if (is_register(to) && (transfer.signed_width || transfer.size < WORD / 2)) {
		move.kind = EFFECT_EXTEND;
		move.factor = transfer.signed_width ? -transfer.size : transfer.size;
		move.width = transfer.signed_width ?: WORD / 2;
	}
	add_effect(d, move);
}

/* `low` is where the register's field begins. */
static void add_transfer(const struct decoding *d, struct memory_operand place,
			 struct transfer transfer, unsigned low)
{
	uint8_t memory = add_access(d, place, transfer), reg = register_or_zero(d->word, low);

	if (transfer.kinds == ACCESS_LOAD)
		add_move(d, transfer.is_vector ? OPERAND_NONE : reg, memory, transfer);
	else if (transfer.kinds == ACCESS_STORE)
		add_move(d, memory, transfer.is_vector ? OPERAND_OTHER : reg, transfer);
}

static void add_pair(const struct decoding *d, int64_t displacement, struct transfer transfer)
{
	add_transfer(d, at_offset(d->word, displacement), transfer, RT);
	add_transfer(d, at_offset(d->word, displacement + transfer.size), transfer, RT2);
}

static void add_writeback(const struct decoding *d, int64_t step)
{
	uint8_t base = register_or_sp(d->word, RN);

	add_effect(d, (struct effect){ .immediate = step,
				       .factor = 1,
				       .kind = EFFECT_SUM,
				       .width = WORD,
				       .to = base,
				       .a = base,
				       .b = OPERAND_IMMEDIATE });
}

static enum access direction(uint32_t word)
{
	return bit(word, 22) ? ACCESS_LOAD : ACCESS_STORE;
}

static bool decode_pair(const struct decoding *d)
{
	uint32_t word = d->word, form = field(word, 31, 30);
	bool is_vector = bit(word, 26), writes_back = bit(word, 23);
	struct transfer transfer = { .size = is_vector ? 4 << form : 4 << form / 2,
				     .kinds = direction(word),
				     .signed_width = !is_vector && form == 1 ? WORD : 0,
				     .is_vector = is_vector };
	int64_t offset = signed_field(word, 21, 15) * transfer.size;

	add_pair(d, writes_back && !bit(word, 24) ? 0 : offset, transfer);
	if (writes_back)
		add_writeback(d, offset);
	/* The frame record. */
	if (!is_vector && register_or_sp(word, RN) == SP && register_or_sp(word, RT) == FP &&
	    register_or_sp(word, RT2) == LR)
		d->effects->accesses[0].is_implied = d->effects->accesses[1].is_implied = true;
	return form != 3 && (!transfer.signed_width || bit(word, 22));
}

/* `stored` is what goes to memory, and `loaded` gets what was there. */
static void add_exchange(const struct decoding *d, uint8_t size, uint8_t loaded,
			 struct effect stored)
{
	struct transfer transfer = { size, ACCESS_LOAD | ACCESS_STORE, .is_atomic = true };

	stored.to = add_access(d, at_offset(d->word, 0), transfer);
	stored.width = size <= WORD ? size : 0;
	add_effect(d, stored);
	add_move(d, loaded, stored.to, transfer);
}

/* Exclusives, acquires and releases, and compare-and-swap. */
static bool decode_ordered(const struct decoding *d)
{
	uint32_t word = d->word;
	bool is_exclusive = !bit(word, 23), is_double = bit(word, 21);
	uint8_t status = register_or_zero(word, RS);
	struct transfer transfer = { BIT(field(word, 31, 30)), direction(word),
				     .is_atomic = is_exclusive };
	struct effect swap = { .kind = EFFECT_CHOICE,
			       .a = OPERAND_MEMORY,
			       .b = register_or_zero(word, RT) };

	if (is_double && !is_exclusive) {
		add_exchange(d, transfer.size, status, swap);
	} else if (is_double && !bit(word, 31)) { /* casp */
		add_exchange(d, WORD * transfer.size, OPERAND_NONE, swap);
		clobber(d, status);
		clobber(d, status + 1 == SP ? OPERAND_NONE : status + 1);
	} else {
		if (is_double)
			add_pair(d, 0, transfer);
		else
			add_transfer(d, at_offset(word, 0), transfer, RT);
		if (is_exclusive && transfer.kinds == ACCESS_STORE)
			clobber(d, status);
	}
	return !bit(word, 24);
}

static bool decode_atomic(const struct decoding *d)
{
	uint32_t word = d->word, operation = field(word, 15, 12);
	struct transfer acquire = { BIT(field(word, 31, 30)), .kinds = ACCESS_LOAD };
	struct effect stored = { .factor = 1,
				 .kind = operation ? EFFECT_ARITHMETIC : EFFECT_SUM,
				 .a = OPERAND_MEMORY,
				 .b = register_or_zero(word, RS) };

	if (operation == 8) /* swp */
		stored = (struct effect){ .kind = EFFECT_COPY, .a = stored.b, .b = OPERAND_NONE };
	if (operation <= 8)
		add_exchange(d, acquire.size, register_or_zero(word, RT), stored);
	else /* ldapr */
		add_transfer(d, at_offset(word, 0), acquire, RT);
	return !bit(word, 26) && (operation <= 8 || operation == 12);
}

/* From the fields `size`, `V` and `opc`. Its size is 0 if they are reserved. */
static struct transfer single_transfer(uint32_t word)
{
	uint8_t size = BIT(field(word, 31, 30));

	if (!bit(word, 23))
		return (struct transfer){ size, direction(word), .is_vector = bit(word, 26) };
	if (bit(word, 26))
		return (struct transfer){ size == 1 ? 16 : 0, direction(word), .is_vector = true };
	if (size == WORD)
		return (struct transfer){ .size = bit(word, 22) ? 0 : size };
	uint8_t width = bit(word, 22) ? WORD / 2 : WORD;

	return (struct transfer){ size < width ? size : 0, ACCESS_LOAD, .signed_width = width };
}

static struct memory_operand indexed(uint32_t word, uint8_t size)
{
	struct memory_operand place = at_offset(word, 0);

	place.index = register_or_zero(word, RM);
	place.scale = bit(word, 12) ? size : 1;
	if (!bit(word, 13))
		place.index_extension = bit(word, 15) ? -4 : 4;
	return place;
}

/* ldraa and ldrab. */
static bool decode_authenticated(const struct decoding *d)
{
	uint32_t word = d->word;
	int64_t offset = WORD * (512 * signed_field(word, 22, 22) + field(word, 20, 12));

	add_transfer(d, at_offset(word, offset), (struct transfer){ WORD, .kinds = ACCESS_LOAD },
		     RT);
	if (bit(word, 11))
		add_writeback(d, offset);
	return field(word, 31, 30) == 3 && !bit(word, 26);
}

static bool decode_single(const struct decoding *d)
{
	uint32_t word = d->word;
	struct transfer transfer = single_transfer(word);
	int64_t offset = signed_field(word, 20, 12);

	if (bit(word, 24)) {
		add_transfer(d, at_offset(word, (int64_t)field(word, 21, 10) * transfer.size),
			     transfer, RT);
	} else if (!bit(word, 21)) {
		add_transfer(d, at_offset(word, field(word, 11, 10) == 1 ? 0 : offset), transfer,
			     RT);
		if (bit(word, 10))
			add_writeback(d, offset);
	} else if (field(word, 11, 10) == 2) {
		add_transfer(d, indexed(word, transfer.size), transfer, RT);
	} else {
		return bit(word, 10) ? decode_authenticated(d) : decode_atomic(d);
	}
	return transfer.size;
}

static bool decode_literal(const struct decoding *d)
{
	uint32_t word = d->word, form = field(word, 31, 30);
	bool is_vector = bit(word, 26), is_signed = !is_vector && form == 2;
	struct memory_operand place = { d->instruction->address +
						INSTRUCTION_SIZE * signed_field(word, 23, 5),
					.base = OPERAND_NONE, .index = OPERAND_NONE, .scale = 1,
					.form = ADDRESS_IN_BINARY };

	add_transfer(d, place,
		     (struct transfer){ is_signed ? 4 : 4 << form, form == 3 ? 0 : ACCESS_LOAD,
					is_signed ? WORD : 0, .is_vector = is_vector },
		     RT);
	return form != 3 || !is_vector;
}

bool arm64_decode_memory(const struct decoding *d)
{
	uint32_t word = d->word;

	switch (field(word, 29, 28)) {
	case 0:
		return !bit(word, 26) && decode_ordered(d);
	case 1:
		if (!bit(word, 24))
			return decode_literal(d);
		/* ldapur and stlur. Tags, and the instructions for memcpy(), are not known. */
		add_transfer(d, at_offset(word, signed_field(word, 20, 12)), single_transfer(word),
			     RT);
		return matches(word, 0x04200c00, 0) && d->effects->accesses->kinds &&
		       d->effects->accesses->place.size;
	case 2:
		return decode_pair(d);
	default:
		return decode_single(d);
	}
}
