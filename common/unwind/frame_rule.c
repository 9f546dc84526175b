#include "common/unwind/frame_rule.h"

#include <dwarf.h>

enum {
	MOST_REMEMBERED = 32,
	OPERAND_MASK = 0x3f,
	/* Pointer authentication. A signature is stripped whether or not these announce one. */
	CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
	CFA_NEGATE_RA_STATE = 0x2d,
};

/* Numbers stay as wide as they were read, until it is known that they matter. */
struct row {
	uint64_t base;
	uint64_t offset;
	struct cursor expression; /* if it has bytes, it replaces those two */
	struct saved_register saved[MOST_REGISTERS];
	bool is_outermost;
};

struct machine {
	const struct arch *arch;
	const struct frame_common *common;
	uint64_t location;
	struct row row;
	struct row initial;
	struct row remembered[MOST_REMEMBERED];
	size_t remembered_count;
	uint64_t last_move; /* where the frame address was last defined */
	size_t moves;	    /* at how many such places, but for the start */
};

static const struct saved_register lost = { .kind = SAVED_LOST };

static bool fits_offset(uint64_t number)
{
	return (int64_t)number == (int32_t)number;
}

static struct saved_register saved_as(enum saved_kind kind, uint64_t base, uint64_t offset)
{
	return base < MOST_REGISTERS && fits_offset(offset)
		       ? (struct saved_register){ offset, kind, base }
		       : lost;
}

/* If the operation is another, `*base` is no register. */
static void read_register_plus(struct cursor *in, uint64_t *base, uint64_t *offset)
{
	uint8_t operation = cursor_u8(in);

	*base = operation == DW_OP_bregx ? cursor_varint(in) : (uint64_t)operation - DW_OP_breg0;
	*offset = cursor_signed_varint(in);
}

static struct saved_register saved_by_expression(struct cursor in)
{
	uint64_t base, offset;

	read_register_plus(&in, &base, &offset);
	return in.failed || cursor_left(&in) ? lost : saved_as(SAVED_AT_REGISTER, base, offset);
}

/* For the instructions whose first operand is the register that they describe. */
static void describe_register(struct machine *machine, uint8_t operation, uint64_t column,
			      struct cursor *in)
{
	uint64_t factor = machine->common->data_alignment;
	struct saved_register saved = lost;

	switch (operation) {
	case DW_CFA_offset_extended:
		saved = saved_as(SAVED_AT_FRAME, 0, cursor_varint(in) * factor);
		break;
	case DW_CFA_offset_extended_sf:
		saved = saved_as(SAVED_AT_FRAME, 0, cursor_signed_varint(in) * factor);
		break;
	case DW_CFA_GNU_negative_offset_extended:
		saved = saved_as(SAVED_AT_FRAME, 0, 0 - cursor_varint(in) * factor);
		break;
	case DW_CFA_restore_extended:
		saved = column < MOST_REGISTERS ? machine->initial.saved[column] : lost;
		break;
	case DW_CFA_same_value:
		saved.kind = SAVED_UNCHANGED;
		break;
	case DW_CFA_register:
		saved = saved_as(SAVED_IN_REGISTER, cursor_varint(in), 0);
		break;
	case DW_CFA_expression:
		saved = saved_by_expression(cursor_block(in));
		break;
	case DW_CFA_val_expression:
		cursor_block(in);
		break;
	case DW_CFA_val_offset:
		cursor_varint(in);
		break;
	case DW_CFA_val_offset_sf:
		cursor_signed_varint(in);
		break;
	case DW_CFA_undefined:
		break;
	default:
		cursor_fail(in);
	}
	if (column < MOST_REGISTERS)
		machine->row.saved[column] = saved;
	if (column == machine->arch->return_column)
		machine->row.is_outermost = operation == DW_CFA_undefined;
}

static void define_frame(struct machine *machine, uint8_t operation, struct cursor *in)
{
	struct row *row = &machine->row;
	bool is_whole = operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf;

	machine->moves += machine->location != machine->last_move;
	machine->last_move = machine->location;
	if (is_whole)
		row->expression = cursor_over(NULL, 0);
	else if (cursor_left(&row->expression))
		cursor_fail(in);
	if (is_whole || operation == DW_CFA_def_cfa_register)
		row->base = cursor_varint(in);
	if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset)
		row->offset = cursor_varint(in);
	else if (operation != DW_CFA_def_cfa_register)
		row->offset = (uint64_t)cursor_signed_varint(in) * machine->common->data_alignment;
}

static void run_extended(struct machine *machine, uint8_t operation, struct cursor *in)
{
	switch (operation) {
	case DW_CFA_nop:
	case CFA_NEGATE_RA_STATE_WITH_PC:
	case CFA_NEGATE_RA_STATE:
		break;
	case DW_CFA_GNU_args_size:
		cursor_varint(in);
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		machine->location += cursor_uint(in, BIT(operation - DW_CFA_advance_loc1)) *
				     machine->common->code_alignment;
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		define_frame(machine, operation, in);
		break;
	case DW_CFA_def_cfa_expression:
		machine->row.expression = cursor_block(in);
		machine->row.base = OPERAND_NONE;
		break;
	case DW_CFA_remember_state:
		if (machine->remembered_count == MOST_REMEMBERED)
			cursor_fail(in);
		else
			machine->remembered[machine->remembered_count++] = machine->row;
		break;
	case DW_CFA_restore_state:
		if (machine->remembered_count)
			machine->row = machine->remembered[--machine->remembered_count];
		else
			cursor_fail(in);
		break;
	default:
		describe_register(machine, operation, cursor_varint(in), in);
	}
}

static bool run(struct machine *machine, struct cursor in, uint64_t address)
{
	while (cursor_left(&in) && machine->location <= address) {
		uint8_t operation = cursor_u8(&in), operand = operation & OPERAND_MASK;

		if (operation - operand == DW_CFA_advance_loc)
			machine->location += operand * machine->common->code_alignment;
		else if (operation - operand == DW_CFA_offset)
			describe_register(machine, DW_CFA_offset_extended, operand, &in);
		else if (operation - operand == DW_CFA_restore)
			describe_register(machine, DW_CFA_restore_extended, operand, &in);
		else
			run_extended(machine, operation, &in);
	}
	return !in.failed;
}

static bool take_operations(struct cursor *in, const uint8_t *wanted, size_t size)
{
	return cursor_left(in) >= size && !memcmp(in->at, wanted, size) && cursor_bytes(in, size);
}

#define TAKE_OPERATIONS(in, ...)                                                                   \
	take_operations(in, (const uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }))

static bool read_frame_address(const struct machine *machine, uint64_t address,
			       struct frame_rule *rule)
{
	const struct row *row = &machine->row;
	uint64_t base = row->base, offset = row->offset, addend = 0;
	struct cursor in = row->expression;

	if (cursor_left(&in))
		read_register_plus(&in, &base, &offset);
	if (TAKE_OPERATIONS(&in, DW_OP_deref)) {
		/* Functions that realign the stack keep the frame address in memory. */
		rule->indirect = true;
		addend = TAKE_OPERATIONS(&in, DW_OP_plus_uconst) ? cursor_varint(&in) : 0;
	} else if (TAKE_OPERATIONS(&in, DW_OP_breg0 + machine->arch->return_column, 0, DW_OP_lit15,
				   DW_OP_and)) {
		/* One rule serves all of a PLT: a word more if (IP & 15) >= N, past the push. */
		size_t word = arch_word_size(machine->arch);

		offset += (address & 15) >= (uint64_t)cursor_u8(&in) - DW_OP_lit0 ? word : 0;
		if (!TAKE_OPERATIONS(&in, DW_OP_ge, DW_OP_lit0 + __builtin_ctz(word), DW_OP_shl,
				     DW_OP_plus))
			return false;
	}
	if (in.failed || cursor_left(&in) || base >= machine->arch->register_count ||
	    !fits_offset(offset) || !fits_offset(addend))
		return false;
	rule->base = base;
	rule->offset = offset;
	rule->addend = addend;
	return true;
}

static bool run_entry(struct machine *machine, const struct frame_entry *entry, uint64_t address)
{
	const struct arch *arch = machine->arch;

	machine->common = &entry->common;
	machine->location = machine->last_move = entry->start;
	machine->remembered_count = machine->moves = 0;
	machine->row = (struct row){ .base = OPERAND_NONE, .expression = cursor_over(NULL, 0) };
	for (int i = 0; i < arch->preserved.count; i++)
		machine->row.saved[arch->preserved.at[i]].kind = SAVED_UNCHANGED;
	machine->row.saved[arch->return_column].kind = SAVED_UNCHANGED;
	machine->initial = machine->row;
	if (!run(machine, entry->common.instructions, address))
		return false;
	machine->initial = machine->row;
	return run(machine, entry->instructions, address);
}

/* Lost if there is no link register. */
static struct saved_register in_link_register(const struct arch *arch)
{
	return arch->pushed_by_call ? lost : saved_as(SAVED_IN_REGISTER, arch->return_column, 0);
}

struct frame_rule frame_rule_from_entry(const struct arch *arch, const struct frame_entry *entry,
					uint64_t address)
{
	struct frame_rule rule = { .kind = FRAME_UNKNOWN };
	struct machine machine;
	const struct row *row = &machine.row;

	machine.arch = arch;
	if (entry->common.return_column != arch->return_column ||
	    !run_entry(&machine, entry, address))
		return rule;
	rule.return_address = row->saved[arch->return_column];
	if (rule.return_address.kind == SAVED_UNCHANGED)
		rule.return_address = in_link_register(arch);
	for (int i = 0; i < arch->preserved.count; i++)
		rule.preserved[i] = row->saved[arch->preserved.at[i]];
	if (entry->common.is_signal_frame)
		rule.kind = FRAME_SIGNAL;
	else if (!read_frame_address(&machine, address, &rule))
		rule.kind = FRAME_TOO_COMPLEX;
	else
		rule.kind = row->is_outermost ? FRAME_OUTERMOST : FRAME_USUAL;
	return rule;
}

bool frame_entry_may_lag(const struct arch *arch, const struct frame_entry *entry)
{
	struct machine machine;

	machine.arch = arch;
	return arch_has_link_register(arch) && run_entry(&machine, entry, entry->end - 1) &&
	       machine.moves == 1;
}

struct frame_rule frame_rule_of_stub(const struct arch *arch, int pushed)
{
	struct frame_rule rule = { .kind = FRAME_USUAL,
				   .base = arch->stack_pointer,
				   .offset = arch->pushed_by_call + pushed,
				   .return_address = in_link_register(arch) };

	if (arch->pushed_by_call)
		rule.return_address = saved_as(SAVED_AT_FRAME, 0, -arch->pushed_by_call);
	for (int i = 0; i < arch->preserved.count; i++)
		rule.preserved[i].kind = SAVED_UNCHANGED;
	return rule;
}

struct saved_register *frame_rule_saved_link(const struct arch *arch, struct frame_rule *rule)
{
	int i = 0;

	while (i < arch->preserved.count - 1 && arch->preserved.at[i] != arch->frame_pointer)
		i++;
	return &rule->preserved[i];
}

bool frame_rule_saves_record(const struct arch *arch, struct frame_rule rule)
{
	const struct saved_register *link = frame_rule_saved_link(arch, &rule);

	return rule.kind == FRAME_USUAL &&
	       (link->kind == SAVED_AT_FRAME || link->kind == SAVED_AT_REGISTER) &&
	       rule.return_address.kind == link->kind && rule.return_address.base == link->base &&
	       (int64_t)rule.return_address.offset - link->offset == (int64_t)arch_word_size(arch);
}

bool frame_rule_is_linked(const struct arch *arch, struct frame_rule rule)
{
	const struct saved_register *link = frame_rule_saved_link(arch, &rule);

	if (rule.kind != FRAME_USUAL || rule.base != arch->frame_pointer)
		return false;
	/* To realign its stack, gcc makes the link beside a copy of the return address. */
	if (rule.indirect)
		return link->kind == SAVED_AT_REGISTER && link->base == rule.base && !link->offset;
	if (!arch_has_link_register(arch))
		return rule.offset == 2 * arch->pushed_by_call;
	/* The record may lie anywhere in the frame. */
	return frame_rule_saves_record(arch, rule) &&
	       (link->kind == SAVED_AT_FRAME ? (int64_t)link->offset + rule.offset == 0
					     : link->base == rule.base && !link->offset);
}
