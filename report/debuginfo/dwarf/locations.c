/* Reduces location expressions to "base + index * scale + constant", where they allow. */
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	STACK_SIZE = 4,
	MOST_PLACES_AT_ONCE = 4,
};

struct term {
	int64_t addend;
	uint8_t anchor;
	uint8_t time;
	uint8_t index;
	int32_t scale;
};

struct evaluation {
	const struct location_reading *reading;
	Dwarf_Attribute *attribute;
	struct term stack[STACK_SIZE];
	size_t depth;
	bool is_value; /* and not the address of the value */
	bool failed;
};

/*
 * Go writes expressions as DW_FORM_block1, which libdw refuses from DWARF 4 on. A short one has
 * the same bytes as DW_FORM_exprloc.
 */
static Dwarf_Attribute *find_location(Dwarf_Die *die, unsigned name, Dwarf_Attribute *ret)
{
	Dwarf_Block block;

	if (!dwarf_attr(die, name, ret))
		return NULL;
	if (ret->form == DW_FORM_block1 && !dwarf_formblock(ret, &block) &&
	    block.length <= INT8_MAX)
		ret->form = DW_FORM_exprloc;
	return ret;
}

static void push(struct evaluation *e, uint64_t anchor, uint8_t time, int64_t addend)
{
	e->failed |= e->depth == STACK_SIZE;
	if (!e->failed)
		e->stack[e->depth++] =
			(struct term){ .addend = addend, .anchor = anchor, .time = time };
}

static void push_register(struct evaluation *e, uint64_t reg, uint8_t time, int64_t addend)
{
	e->failed |= reg >= e->reading->arch->register_count;
	push(e, reg, time, addend);
}

static bool pop_two(struct evaluation *e, struct term **left, struct term *right)
{
	e->failed |= e->depth < 2;
	if (e->failed)
		return false;
	*right = e->stack[--e->depth];
	*left = &e->stack[e->depth - 1];
	return true;
}

/* Moves a lone register from the anchor to the index. */
static bool as_index(struct term *term)
{
	if (term->anchor == ANCHOR_CONSTANT)
		return true;
	if (term->scale || !is_register(term->anchor) || term->time != ANCHOR_NOW)
		return false;
	*term = (struct term){
		.addend = term->addend, .anchor = ANCHOR_CONSTANT, .index = term->anchor, .scale = 1
	};
	return true;
}

static bool multiply(struct term *term, int64_t factor)
{
	return as_index(term) && !__builtin_mul_overflow(term->scale, factor, &term->scale) &&
	       !__builtin_mul_overflow(term->addend, factor, &term->addend);
}

static void multiply_top_two(struct evaluation *e, bool is_shift)
{
	struct term *left, right;

	if (pop_two(e, &left, &right))
		e->failed = right.anchor != ANCHOR_CONSTANT || right.scale ||
			    (is_shift && (uint64_t)right.addend > 30) ||
			    !multiply(left, is_shift ? (int64_t)BIT(right.addend) : right.addend);
}

static void add_top_two(struct evaluation *e, bool subtract)
{
	struct term *left, right;

	if (!pop_two(e, &left, &right))
		return;
	if ((subtract && !multiply(&right, -1)) ||
	    (left->anchor != ANCHOR_CONSTANT && !as_index(&right)) ||
	    (left->scale && right.scale) ||
	    __builtin_add_overflow(left->addend, right.addend, &left->addend)) {
		e->failed = true;
		return;
	}
	if (right.anchor != ANCHOR_CONSTANT) {
		left->anchor = right.anchor;
		left->time = right.time;
	}
	if (right.scale) {
		left->index = right.index;
		left->scale = right.scale;
	}
}

static void push_entry_value(struct evaluation *e, const Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_getlocation_attr(e->attribute, op, &inner) ||
	    dwarf_getlocation(&inner, &ops, &count) || count != 1)
		e->failed = true;
	else
		push_register(e, (uint64_t)ops->atom - DW_OP_reg0, ANCHOR_AT_ENTRY, 0);
}

static void step(struct evaluation *e, const Dwarf_Op *op)
{
	const struct placement *base = &e->reading->frame_base;
	uint8_t atom = op->atom;

	if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
		push_register(e, atom - DW_OP_reg0, ANCHOR_NOW, 0);
		e->is_value = true;
	} else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
		push_register(e, atom - DW_OP_breg0, ANCHOR_NOW, op->number);
	} else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
		push(e, ANCHOR_CONSTANT, ANCHOR_NOW, atom - DW_OP_lit0);
	} else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
		push(e, ANCHOR_CONSTANT, ANCHOR_NOW, op->number);
	} else if (atom == DW_OP_fbreg && e->reading->has_frame_base) {
		push(e, base->anchor, ANCHOR_IN_BODY, base->addend + op->number);
	} else if (atom == DW_OP_call_frame_cfa) {
		push(e, ANCHOR_FRAME, ANCHOR_NOW, 0);
	} else if (atom == DW_OP_entry_value || atom == DW_OP_GNU_entry_value) {
		push_entry_value(e, op);
	} else if (atom == DW_OP_plus_uconst) {
		push(e, ANCHOR_CONSTANT, ANCHOR_NOW, op->number);
		add_top_two(e, false);
	} else if (atom == DW_OP_plus || atom == DW_OP_minus) {
		add_top_two(e, atom == DW_OP_minus);
	} else if (atom == DW_OP_shl || atom == DW_OP_mul) {
		multiply_top_two(e, atom == DW_OP_shl);
	} else if (atom == DW_OP_stack_value) {
		e->is_value = true;
	} else if (atom != DW_OP_GNU_uninit) {
		e->failed = true;
	}
}

static bool take_result(const struct evaluation *e, struct placement *placement)
{
	struct term result = e->stack[0];

	if (e->failed || e->depth != 1 || result.anchor == ANCHOR_CONSTANT ||
	    result.addend != (int32_t)result.addend || (result.scale && !e->is_value))
		return false;
	placement->anchor = result.anchor;
	placement->time = result.time;
	placement->addend = result.addend;
	placement->index = result.index;
	placement->scale = result.scale;
	placement->in_memory = !e->is_value;
	return true;
}

void locations_read_frame_base(Dwarf_Die *function, struct location_reading *reading)
{
	Dwarf_Attribute attribute;
	struct evaluation e = { .reading = reading, .attribute = &attribute };
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_getlocation(find_location(function, DW_AT_frame_base, &attribute), &ops,
			      &count) ||
	    count != 1)
		return;
	step(&e, ops);
	reading->has_frame_base = take_result(&e, &reading->frame_base);
}

static void add_piece(const struct evaluation *e, struct placement placement,
		      const range_vector *code, bool whole_scope)
{
	if (!take_result(e, &placement))
		return;
	if (whole_scope && placement.in_memory &&
	    (placement.anchor == e->reading->arch->stack_pointer ||
	     placement.anchor == e->reading->arch->frame_pointer))
		placement.time = ANCHOR_IN_BODY;
	placement.is_single = whole_scope;
	vector_each(range, code) {
		placement.code = *range;
		vector_push(&e->reading->function->placements, placement);
	}
}

static void read_expression(struct evaluation fresh, const Dwarf_Op *ops, size_t count,
			    struct placement placement, const range_vector *code, bool whole_scope)
{
	struct evaluation e = fresh;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (op->atom == DW_OP_bit_piece)
			return;
		if (op->atom != DW_OP_piece) {
			step(&e, op);
			continue;
		}
		placement.piece_size = op->number;
		add_piece(&e, placement, code, whole_scope);
		placement.piece_offset += op->number;
		e = fresh;
	}
	placement.piece_size = MIN(placement.type->size, UINT32_MAX);
	if (!placement.piece_offset)
		add_piece(&e, placement, code, whole_scope);
}

/*
 * Go's lists follow a value wherever it lives. So in a type switch, they put the variable of each
 * case in all the others too.
 */
static void read_in_scope(struct evaluation fresh, const Dwarf_Op *ops, size_t count,
			  struct placement placement, struct address_range range,
			  const range_vector *scope)
{
	AUTO_VECTOR range_vector code = { 0 };

	vector_each(part, scope)
		if (MAX(part->start, range.start) < MIN(part->end, range.end))
			vector_push(&code,
				    { MAX(part->start, range.start), MIN(part->end, range.end) });
	read_expression(fresh, ops, count, placement, &code, false);
}

void locations_read(struct location_reading *reading, Dwarf_Die *variable, struct placement common,
		    const range_vector *scope)
{
	Dwarf_Attribute attribute;
	struct evaluation fresh = { .reading = reading, .attribute = &attribute };
	struct address_range range;
	Dwarf_Addr base;
	Dwarf_Op *ops;
	size_t count;

	if (!find_location(variable, DW_AT_location, &attribute))
		return;
	for (ptrdiff_t at = 0; (at = dwarf_getlocations(&attribute, at, &base, &range.start,
							&range.end, &ops, &count)) > 0;) {
		bool whole_scope = !range.start && range.end == UINT64_MAX;

		if (whole_scope || !reading->function->is_go)
			read_expression(fresh, ops, count, common,
					whole_scope ? scope : &(range_vector){ &range, 1, 1 },
					whole_scope);
		else
			read_in_scope(fresh, ops, count, common, range, scope);
	}
}

static bool is_expression(Dwarf_Attribute *attribute)
{
	unsigned form = dwarf_whatform(attribute);

	return form == DW_FORM_exprloc || form == DW_FORM_block1 || form == DW_FORM_block;
}

void locations_read_at(struct location_reading *reading, Dwarf_Die *variable,
		       struct placement common, uint64_t address)
{
	Dwarf_Attribute attribute;
	struct evaluation fresh = { .reading = reading, .attribute = &attribute };
	struct address_range only = { address, address + 1 };
	Dwarf_Op *ops[MOST_PLACES_AT_ONCE];
	size_t counts[MOST_PLACES_AT_ONCE];
	int found = dwarf_getlocation_addr(find_location(variable, DW_AT_location, &attribute),
					   address, ops, counts, MOST_PLACES_AT_ONCE);

	for (int i = 0; i < found; i++)
		read_expression(fresh, ops[i], counts[i], common, &(range_vector){ &only, 1, 1 },
				is_expression(&attribute));
}

static uint64_t read_static_operand(struct cursor *in, uint8_t atom, Dwarf_CU *unit,
				    struct form_sizes sizes)
{
	Dwarf_Attribute indexed = { .form = DW_FORM_addrx,
				    .valp = (unsigned char *)in->at,
				    .cu = unit };
	Dwarf_Addr value = 0;

	if (atom == DW_OP_addr)
		return cursor_uint(in, MIN(sizes.address, sizeof(value)));
	if (atom >= DW_OP_const1u && atom <= DW_OP_const8s)
		return cursor_uint(in, BIT((atom - DW_OP_const1u) / 2));
	if (atom == DW_OP_constu)
		return cursor_varint(in);
	cursor_varint(in);
	if ((atom != DW_OP_addrx && atom != DW_OP_GNU_addr_index && atom != DW_OP_constx &&
	     atom != DW_OP_GNU_const_index) ||
	    in->failed || dwarf_formaddr(&indexed, &value))
		cursor_fail(in);
	return value;
}

/* libdw would keep each expression that it parses, and most are those of local variables. */
bool location_static(Dwarf_Attribute *location, struct form_sizes sizes, uint64_t *address,
		     bool *is_thread_local)
{
	Dwarf_Block block;

	if (!is_expression(location) || dwarf_formblock(location, &block))
		return false;
	struct cursor in = cursor_over(block.data, block.length);
	uint8_t atom = cursor_u8(&in);

	*address = read_static_operand(&in, atom, location->cu, sizes);
	*is_thread_local = cursor_left(&in) == 1 && (*in.at == DW_OP_form_tls_address ||
						     *in.at == DW_OP_GNU_push_tls_address);
	return *is_thread_local ||
	       (!in.failed && !cursor_left(&in) && (atom < DW_OP_const1u || atom > DW_OP_constu));
}
