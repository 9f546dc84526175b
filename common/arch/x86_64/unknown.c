/*
 * Instructions that are newer than Zydis. Extensions go into a few opcode maps, whose encoding
 * gives the length and the registers whatever the opcode means. None of them holds a jump.
 */
#include "common/arch/x86_64/x86_64.h"

enum {
	ESCAPE = 0x0f,
	VEX2 = 0xc5,
	VEX3 = 0xc4,
	EVEX = 0x62,
	UNKNOWN = -1,
};

/* What the bytes up to the ModRM byte say. */
struct opening {
	int immediate_size; /* or UNKNOWN */
	uint8_t reg_high;   /* 0 or 8, to add to the two fields of ModRM */
	uint8_t rm_high;
	uint64_t written; /* besides those two */
};

static bool is_among(uint8_t byte, const char *set)
{
	return byte && strchr(set, byte);
}

static int immediate_size_in_map(unsigned map, uint8_t opcode)
{
	switch (map) {
	case 1:
		if (opcode == 0x77) /* vzeroupper has no ModRM */
			return UNKNOWN;
		return is_among(opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6");
	case 2:
	case 5:
	case 6:
		return 0;
	case 3:
		return 1;
	default:
		return UNKNOWN;
	}
}

/* A field may name a vector register instead. It would be no use to write the stack pointer. */
static uint64_t named_by(unsigned field)
{
	return BIT(x86_register_encoded(field)) & ~BIT(RSP);
}

/* The prefix holds R, B and the extra register inverted. */
static struct opening read_vector_opening(struct cursor *code, uint8_t prefix)
{
	uint8_t first = cursor_u8(code), second = prefix == VEX2 ? first : cursor_u8(code);
	unsigned map = prefix == VEX2 ? 1 : first & (prefix == EVEX ? 0x07 : 0x1f);

	if (prefix == EVEX)
		cursor_u8(code);
	return (struct opening){ immediate_size_in_map(map, cursor_u8(code)), first & 0x80 ? 0 : 8,
				 prefix == VEX2 || first & 0x20 ? 0 : 8,
				 named_by(~second >> 3 & 15) };
}

static struct opening read_opening(struct cursor *code)
{
	uint8_t byte = cursor_u8(code), rex = 0;

	while (is_among(byte, "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"))
		byte = cursor_u8(code);
	if (byte == VEX2 || byte == VEX3 || byte == EVEX)
		return read_vector_opening(code, byte);
	if ((byte & 0xf0) == 0x40) {
		rex = byte;
		byte = cursor_u8(code);
	}
	struct opening opening = { UNKNOWN, rex & 4 ? 8 : 0, rex & 1 ? 8 : 0, 0 };
	uint8_t second = byte == ESCAPE ? cursor_u8(code) : 0;

	if (second == 0x38 || second == 0x3a) {
		opening.immediate_size =
			immediate_size_in_map(second == 0x38 ? 2 : 3, cursor_u8(code));
	} else if (is_among(second, "\x01\xa6\xa7\xae\xc7")) {
		/* Groups of system instructions, whose registers are implied. */
		opening.immediate_size = 0;
		opening.written = (BIT(REGISTER_COUNT) - 1) & ~BIT(RSP);
	}
	return opening;
}

static void skip_address(struct cursor *code, uint8_t modrm)
{
	uint8_t mode = modrm >> 6, base = (modrm & 7) == 4 ? cursor_u8(code) & 7 : modrm & 7;

	cursor_bytes(code, mode == 2 || (!mode && base == 5) ? 4 : mode);
}

bool x86_decode_unknown(const uint8_t *bytes, size_t size, uint64_t address,
			struct instruction *ret)
{
	struct cursor code = cursor_over(bytes, MIN(size, MAX_INSTRUCTION_LENGTH));
	struct opening opening = read_opening(&code);
	uint8_t modrm = cursor_u8(&code);
	bool names_memory = modrm >> 6 != 3;

	if (opening.immediate_size == UNKNOWN)
		return false;
	if (names_memory)
		skip_address(&code, modrm);
	cursor_bytes(&code, opening.immediate_size);
	if (code.failed)
		return false;
	*ret = instruction_blank(address, code.at - bytes);
	ret->flags = INSTRUCTION_UNDECODED;
	ret->memory.form = names_memory ? ADDRESS_OPAQUE : ADDRESS_PLAIN;
	ret->writes_flags = true;
	/* The three are those that mulx, pcmpestri and the like imply. */
	ret->written = opening.written | BIT(RAX) | BIT(RCX) | BIT(RDX) |
		       named_by(opening.reg_high + (modrm >> 3 & 7)) |
		       (names_memory ? 0 : named_by(opening.rm_high + (modrm & 7)));
	return true;
}
