/* Decodes what SIMD, floating-point and SVE instructions do to memory and general registers. */
#include "common/arch/arm64/arm64.h"

static void add_access(const struct decoding *d, struct memory_operand place, bool loads)
{
	d->effects->accesses[d->effects->access_count++] =
		(struct memory_access){ place, .kinds = loads ? ACCESS_LOAD : ACCESS_STORE };
	add_effect(d, (struct effect){ .kind = EFFECT_COPY,
				       .to = loads ? OPERAND_NONE : OPERAND_MEMORY,
				       .a = loads ? OPERAND_MEMORY : OPERAND_OTHER,
				       .b = OPERAND_NONE });
}

/* The bytes that ld1 to ld4, or such a store, moves; 0 if it is reserved. */
static unsigned structure_size(uint32_t word)
{
	static const uint8_t registers[16] = {
		[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2
	};
	unsigned scale = field(word, 15, 14);

	if (!bit(word, 24))
		return registers[field(word, 15, 12)] * (bit(word, 30) ? 16 : 8);
	/* One lane, or one element for all lanes. */
	if (scale == 3)
		scale = field(word, 11, 10);
	else if (scale == 2)
		scale += bit(word, 10);
	return (1 + 2 * bit(word, 13) + bit(word, 21)) << scale;
}

bool arm64_decode_simd_memory(const struct decoding *d)
{
	uint32_t word = d->word, size = structure_size(word);
	uint8_t base = register_or_sp(word, RN), step = register_or_zero(word, RM);

	add_access(d, (struct memory_operand){ 0, size, base, OPERAND_NONE, .scale = 1 },
		   bit(word, 22));
	if (bit(word, 23))
		add_effect(d, (struct effect){ .immediate = size,
					       .factor = 1,
					       .kind = EFFECT_SUM,
					       .width = WORD,
					       .to = base,
					       .a = base,
					       .b = is_register(step) ? step : OPERAND_IMMEDIATE });
	return size;
}

static void add_from_vector(const struct decoding *d, bool is_wide, bool is_plain_move)
{
	add_effect(d, (struct effect){ .kind = is_plain_move ? EFFECT_OTHER : EFFECT_ARITHMETIC,
				       .width = is_wide ? WORD : WORD / 2,
				       .to = register_or_zero(d->word, RD),
				       .a = OPERAND_NONE,
				       .b = is_plain_move ? OPERAND_OTHER : OPERAND_NONE });
}

static void add_to_vector(const struct decoding *d, bool is_plain_move)
{
	add_effect(d, (struct effect){ .kind = is_plain_move ? EFFECT_COPY : EFFECT_ARITHMETIC,
				       .to = OPERAND_NONE,
				       .a = register_or_zero(d->word, RN),
				       .b = OPERAND_NONE });
}

bool arm64_decode_simd(const struct decoding *d)
{
	uint32_t word = d->word, conversion = field(word, 18, 16), copy = field(word, 14, 11);
	bool is_scalar = matches(word, 0x7f000000, 0x1e000000);

	if (is_scalar && (!bit(word, 21) || !field(word, 15, 10))) {
		/* scvtf, ucvtf and one fmov read a general register. The rest write one. */
		if (conversion == 2 || conversion == 3 || conversion == 7)
			add_to_vector(d, conversion == 7);
		else
			add_from_vector(d, bit(word, 31), conversion == 6);
		d->instruction->writes_flags = matches(word, 0xfffffc00, 0x1e7e0000); /* fjcvtzs */
	} else if (is_scalar) { /* fcmp, fccmp */
		d->instruction->writes_flags = field(word, 13, 10) == 8 || field(word, 11, 10) == 1;
	} else if (matches(word, 0xbfe08400, 0x0e000400)) {
		if (copy == 5 || copy == 7) /* smov, umov */
			add_from_vector(d, bit(word, 30), copy == 7);
		else if (copy) /* dup, ins */
			add_to_vector(d, true);
	}
	return true;
}

static void decode_sve_memory(const struct decoding *d)
{
	uint32_t word = d->word, form = field(word, 15, 13), scale = field(word, 24, 23);
	bool stores = field(word, 31, 29) == 7;
	bool is_contiguous = stores || field(word, 31, 29) == 5;
	struct memory_operand place = { .base = register_or_sp(word, RN), .index = OPERAND_NONE };

	/* The loads that extend a sign count their sizes backwards. */
	if (!stores && field(word, 22, 21) < scale)
		scale = 3 - scale;
	place.size = place.scale = BIT(scale);
	if (is_contiguous && form == 2 && !matches(word, 0xffc00000, 0xe5800000))
		place.index = register_or_zero(word, RM);
	else if (!is_contiguous || form != (stores ? 7 : 5) || field(word, 20, 16))
		place = (struct memory_operand){
			0, 1, OPERAND_NONE, OPERAND_NONE, 1, .form = ADDRESS_OPAQUE
		};
	add_access(d, place, !stores);
	d->effects->accesses[d->effects->access_count - 1].is_scalable = true;
}

bool arm64_decode_sve(const struct decoding *d)
{
	uint32_t word = d->word;

	d->instruction->writes_flags = true;
	if (bit(word, 31))
		decode_sve_memory(d);
	else if (matches(word, 0xffa0f000, 0x04205000)) /* addvl, addpl */
		clobber(d, register_or_sp(word, RD));
	else if (matches(word, 0xff20f000, 0x04205000) || /* rdvl */
		 matches(word, 0xff20e000, 0x0420e000) || /* cntb, incb and so on */
		 matches(word, 0xff2ee000, 0x0520a000) || /* lasta, clasta */
		 matches(word, 0xff20c000, 0x25208000))	  /* cntp, incp */
		clobber(d, register_or_zero(word, RD));
	return true;
}
