#include "common/binary/call_frames.h"

#include <dwarf.h>

#include "common/binary/binary.h"
#include "common/binary/plt.h"

enum {
	RETURN_ADDRESS_COLUMN = 16,
	ENTRY_CODE_SIZE = 80,
};

const uint8_t preserved_registers[PRESERVED_COUNT] = { RBP, RBX, R12, R13, R14, R15 };

void call_frames_free(struct call_frames *frames)
{
	dwarf_cfi_end(frames->eh_frame);
	dwarf_end(frames->dwarf);
}

/* libdw gives all of a file's DWARF at once, so it is opened only if the section is there. */
static Dwarf *open_debug_frame(const struct elf_file *file)
{
	GElf_Shdr header;

	return file && elf_file_section(file, ".debug_frame", &header)
		       ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL)
		       : NULL;
}

static Dwarf_Frame *find_frame(struct binary *binary, uint64_t address)
{
	struct call_frames *frames = &binary->call_frames;
	Dwarf_Frame *frame = NULL;

	if (!frames->eh_frame_sought)
		frames->eh_frame = dwarf_getcfi_elf(binary->file->elf);
	frames->eh_frame_sought = true;
	if (!dwarf_cfi_addrframe(frames->eh_frame, address, &frame))
		return frame;
	if (!frames->debug_frame_sought)
		frames->dwarf = open_debug_frame(binary->file)
					?: open_debug_frame(binary_debug_file(binary));
	frames->debug_frame_sought = true;
	return dwarf_cfi_addrframe(dwarf_getcfi(frames->dwarf), address, &frame) ? NULL : frame;
}

static bool read_register_plus(const Dwarf_Op *op, uint8_t *base, int32_t *offset)
{
	uint64_t reg = op->atom == DW_OP_bregx ? op->number : (uint64_t)op->atom - DW_OP_breg0;

	*base = reg;
	*offset = op->atom == DW_OP_bregx ? op->number2 : op->number;
	return reg < REGISTER_COUNT;
}

/* One rule serves all the stubs of a PLT: rsp + 8, and 8 more if (rip & 15) >= N, past the push. */
static bool is_plt_rule(const Dwarf_Op *ops, size_t count)
{
	return count == 9 && ops[1].atom == DW_OP_breg16 && ops[2].atom == DW_OP_lit15 &&
	       ops[5].atom == DW_OP_ge;
}

static bool read_frame_address(Dwarf_Frame *frame, uint64_t address, struct frame_rule *rule)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count ||
	    !read_register_plus(ops, &rule->base, &rule->offset))
		return false;
	if (is_plt_rule(ops, count)) {
		rule->offset += (address & 15) >= (uint64_t)(ops[4].atom - DW_OP_lit0) ? 8 : 0;
		return true;
	}
	/* Functions that realign the stack keep the frame address in memory. */
	rule->indirect = count > 1 && ops[1].atom == DW_OP_deref;
	if (rule->indirect && count == 3 && ops[2].atom == DW_OP_plus_uconst) {
		rule->addend = ops[2].number;
		return true;
	}
	return count == 1u + rule->indirect;
}

static struct saved_register read_saved(Dwarf_Frame *frame, int column)
{
	struct saved_register saved = { .kind = SAVED_LOST };
	Dwarf_Op space[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, column, space, &ops, &count))
		return saved;
	if (!count) {
		/* libdw 0.188 takes rbx for undefined, and the ABI says that it is preserved. */
		saved.kind = column == RETURN_ADDRESS_COLUMN ? SAVED_LOST : SAVED_UNCHANGED;
	} else if (ops[0].atom == DW_OP_regx && ops[0].number < REGISTER_COUNT) {
		saved = (struct saved_register){ .kind = SAVED_IN_REGISTER, .base = ops[0].number };
	} else if (ops[0].atom == DW_OP_call_frame_cfa &&
		   (count == 1 || (count == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		saved = (struct saved_register){ .kind = SAVED_AT_FRAME,
						 .offset = count == 2 ? ops[1].number : 0 };
	} else if (count <= 2 && read_register_plus(&ops[count - 1], &saved.base, &saved.offset)) {
		saved.kind = SAVED_AT_REGISTER;
	}
	return saved;
}

static bool return_address_is_undefined(Dwarf_Frame *frame)
{
	Dwarf_Op space[3], *ops;
	size_t count;

	return !dwarf_frame_register(frame, RETURN_ADDRESS_COLUMN, space, &ops, &count) && !count &&
	       ops;
}

/* The dynamic linker's entry point has no table, and no size either. */
static bool is_bare_entry_code(struct binary *binary, uint64_t address)
{
	uint64_t entry = binary->file->entry;

	if (!entry || address - entry >= ENTRY_CODE_SIZE)
		return false;
	AUTO_FREE Dwarf_Frame *frame = find_frame(binary, entry);

	return !frame;
}

static struct frame_rule rule_without_table(struct binary *binary, uint64_t address)
{
	int pushed = plt_words_pushed(binary->file, address);

	if (pushed < 0)
		return (struct frame_rule){ .kind = is_bare_entry_code(binary, address)
							    ? FRAME_OUTERMOST
							    : FRAME_UNKNOWN };
	struct frame_rule rule = { .kind = FRAME_USUAL,
				   .base = RSP,
				   .offset = 8 * (1 + pushed),
				   .return_address = { .kind = SAVED_AT_FRAME, .offset = -8 } };

	for (int i = 0; i < PRESERVED_COUNT; i++)
		rule.preserved[i].kind = SAVED_UNCHANGED;
	return rule;
}

struct frame_rule call_frames_rule(struct binary *binary, uint64_t address)
{
	struct frame_rule rule = { .kind = FRAME_UNKNOWN };

	if (!binary->file || !binary->file->is_x86_64)
		return rule;
	AUTO_FREE Dwarf_Frame *frame = find_frame(binary, address);
	bool is_signal_frame = false;

	if (!elf_file_is_unchanged(binary->file))
		return rule;
	if (!frame)
		return rule_without_table(binary, address);
	if (dwarf_frame_info(frame, NULL, NULL, &is_signal_frame) != RETURN_ADDRESS_COLUMN)
		return rule;
	rule.return_address = read_saved(frame, RETURN_ADDRESS_COLUMN);
	for (int i = 0; i < PRESERVED_COUNT; i++)
		rule.preserved[i] = read_saved(frame, preserved_registers[i]);
	if (is_signal_frame)
		rule.kind = FRAME_SIGNAL;
	else if (!read_frame_address(frame, address, &rule))
		rule.kind = FRAME_TOO_COMPLEX;
	else
		rule.kind = return_address_is_undefined(frame) ? FRAME_OUTERMOST : FRAME_USUAL;
	return rule;
}
