#include "common/flow/frame_search.h"

#include "common/flow/frame_state.h"

enum {
	STACK_ALIGNMENT = 16, /* at a call */
	WINDOW_SIZE = 1024,
	MOST_STEPS = 4096,
	MOST_PATHS_WAITING = 32,
	FARTHEST_ENTRY = 1024, /* before the address, where no symbol tells */
	MOST_ENTRIES_TRIED = 16,
	LONGEST_LEAF = 512,
};

enum way {
	TO_RETURN = 1,
	FROM_ENTRY = 2,
};

struct path {
	uint64_t address;
	struct frame_state state;
};

struct search {
	struct binary *binary;
	const struct arch *arch;
	uint64_t goal; /* an address, or 0 for a return */
	bool goal_is_return;
	bool has_bounds;	/* the function's are known */
	struct frame_rule rule; /* the answer */
	VECTOR(struct path) waiting;
	KEY_SET(uint64_t) seen;
	/* For an address that no path reaches: the last indirect jump, or else a whole prologue. */
	struct path at_switch, after_prologue;
	uint64_t window_start;
	size_t window_size;
	uint8_t window[WINDOW_SIZE];
};

static bool decode(struct search *search, uint64_t address, struct instruction *ret)
{
	uint64_t inside = address - search->window_start;

	if (inside >= search->window_size || inside + MAX_INSTRUCTION_LENGTH > WINDOW_SIZE) {
		const GElf_Phdr *segment = elf_file_segment_at(search->binary->file, address);
		size_t size =
			segment ? MIN(WINDOW_SIZE, segment->p_vaddr + segment->p_filesz - address)
				: 0;

		search->window_start = address;
		search->window_size =
			binary_read_code(search->binary, address, search->window, size) ? size : 0;
		inside = 0;
	}
	return search->window_size &&
	       search->arch->decode(search->window + inside, search->window_size - inside, address,
				    ret);
}

/*
 * The stack is aligned at each call, and so is the frame address. This exposes a path that has run
 * on from a call that never returns into the next function, and a block that is no entry. Where a
 * symbol guards against both, it isn't asked, as gcc skips the alignment for some local calls.
 */
static bool is_aligned(const struct search *search, struct frame_value at_call,
		       struct frame_value frame)
{
	return search->has_bounds || at_call.kind != VALUE_SUM || at_call.base != frame.base ||
	       ((int64_t)frame.offset - at_call.offset) % STACK_ALIGNMENT == 0;
}

static struct saved_register saved_as_value(struct frame_value value, uint8_t reg)
{
	if (value.kind == VALUE_LOADED)
		return (struct saved_register){ value.offset, SAVED_AT_REGISTER, value.base };
	if (value.kind != VALUE_SUM || value.offset)
		return (struct saved_register){ .kind = SAVED_LOST };
	return (struct saved_register){ 0, value.base == reg ? SAVED_UNCHANGED : SAVED_IN_REGISTER,
					value.base };
}

/* `state` began at the address, and is now about to return. */
static bool take_return(struct search *search, const struct frame_state *state)
{
	const struct arch *arch = search->arch;
	struct frame_value top = state->registers[arch->stack_pointer], frame = top;
	bool pops = arch->pushed_by_call;
	struct frame_value target =
		pops ? frame_state_load(state, top) : state->registers[arch->return_column];
	struct saved_register return_address = saved_as_value(target, OPERAND_NONE);

	if (top.kind != VALUE_SUM || top.offset < 0 || return_address.kind == SAVED_LOST ||
	    (pops && (target.kind != VALUE_LOADED || target.offset != top.offset)) ||
	    __builtin_add_overflow(top.offset, arch->pushed_by_call, &frame.offset) ||
	    !is_aligned(search, state->at_call, frame))
		return false;
	search->rule = frame_rule_of_stub(arch, top.offset);
	search->rule.base = top.base;
	if (!pops)
		search->rule.return_address = return_address;
	for (int i = 0; i < arch->preserved.count; i++)
		search->rule.preserved[i] = saved_as_value(state->registers[arch->preserved.at[i]],
							   arch->preserved.at[i]);
	return true;
}

static struct saved_register saved_since_entry(const struct arch *arch,
					       const struct frame_state *state, uint8_t reg)
{
	if (frame_values_equal(state->registers[reg], frame_value_of(reg)))
		return (struct saved_register){ .kind = SAVED_UNCHANGED };
	for (size_t i = 0; i < state->slot_count; i++)
		if (state->slots[i].address.base == arch->stack_pointer &&
		    state->slots[i].address.offset < 0 &&
		    state->slots[i].address.offset > INT32_MIN + WORD &&
		    frame_values_equal(state->slots[i].value, frame_value_of(reg)))
			return (struct saved_register){ state->slots[i].address.offset -
								arch->pushed_by_call,
							SAVED_AT_FRAME, 0 };
	return (struct saved_register){ .kind = SAVED_LOST };
}

static bool is_below_entry(const struct arch *arch, struct frame_value value)
{
	return value.kind == VALUE_SUM && value.base == arch->stack_pointer && value.offset <= 0 &&
	       value.offset > INT32_MIN + WORD;
}

static bool has_usual_frame(const struct arch *arch, const struct frame_state *state)
{
	struct frame_value link = state->registers[arch->frame_pointer], next = link;

	if (!is_below_entry(arch, link) ||
	    !frame_values_equal(frame_state_load(state, link), frame_value_of(arch->frame_pointer)))
		return false;
	next.offset += WORD;
	return arch->pushed_by_call ? !next.offset
				    : frame_values_equal(frame_state_load(state, next),
							 frame_value_of(arch->return_column));
}

/* SAVED_UNCHANGED if it is only where the call put it. */
static struct saved_register return_address_since_entry(const struct arch *arch,
							const struct frame_state *state)
{
	if (arch->pushed_by_call)
		return (struct saved_register){ .kind = SAVED_UNCHANGED };
	if (has_usual_frame(arch, state))
		return (struct saved_register){ state->registers[arch->frame_pointer].offset + WORD,
						SAVED_AT_FRAME, 0 };
	return saved_since_entry(arch, state, arch->return_column);
}

/* `state` began at the entry, and is now at the address. */
static bool take_goal(struct search *search, const struct frame_state *state)
{
	const struct arch *arch = search->arch;
	uint8_t sp = arch->stack_pointer, fp = arch->frame_pointer;
	uint8_t base = is_below_entry(arch, state->registers[sp]) && !has_usual_frame(arch, state)
			       ? sp
			       : fp;

	/* The ABI has a thread's first function clear the frame pointer, and not save it. */
	if (frame_values_equal(state->registers[fp],
			       (struct frame_value){ .kind = VALUE_NUMBER }) &&
	    saved_since_entry(arch, state, fp).kind == SAVED_LOST) {
		search->rule.kind = FRAME_OUTERMOST;
		return true;
	}
	struct saved_register return_address = return_address_since_entry(arch, state);

	if (!is_below_entry(arch, state->registers[base]) || return_address.kind == SAVED_LOST ||
	    !is_aligned(search, search->goal_is_return ? state->registers[sp] : state->at_call,
			(struct frame_value){ arch->pushed_by_call, sp, VALUE_SUM }))
		return false;
	search->rule = frame_rule_of_stub(arch, -state->registers[base].offset);
	search->rule.base = base;
	if (return_address.kind != SAVED_UNCHANGED)
		search->rule.return_address = return_address;
	for (int i = 0; i < arch->preserved.count; i++)
		search->rule.preserved[i] = saved_since_entry(arch, state, arch->preserved.at[i]);
	return true;
}

/* For the address behind a call. */
static bool leaves_function(const struct search *search, uint64_t address)
{
	const struct symbol *symbol = binary_function_at(search->binary, address);

	return symbol ? symbol->start == address : search->has_bounds;
}

static bool is_tail_call(const struct instruction *at)
{
	return at->flow == FLOW_INDIRECT_JUMP && at->memory.form == ADDRESS_IN_BINARY;
}

/* Where all indirect jumps go through a register, only the lack of a frame tells. */
static bool may_be_tail_call(const struct arch *arch, const struct frame_state *state)
{
	return arch_has_link_register(arch) &&
	       frame_values_equal(state->registers[arch->stack_pointer],
				  frame_value_of(arch->stack_pointer));
}

/* Follows one path, and leaves its branches waiting. True if it gave the rule. */
static bool follow(struct search *search, struct path *path, bool follows_call)
{
	for (struct instruction at; search->seen.count < MOST_STEPS;) {
		bool is_new;

		if (path->address == search->goal)
			return take_goal(search, &path->state);
		key_table_add(&search->seen, &is_new, path->address);
		if (!is_new || !decode(search, path->address, &at) ||
		    (follows_call && leaves_function(search, path->address)))
			return false;
		if (at.flow == FLOW_RETURN || is_tail_call(&at))
			return !search->goal && take_return(search, &path->state);
		if (at.flow == FLOW_INDIRECT_JUMP && !may_be_tail_call(search->arch, &path->state))
			search->at_switch = *path;
		if (at.flow == FLOW_INDIRECT_JUMP || at.flow == FLOW_STOP)
			return false;
		if (at.flow == FLOW_CALL &&
		    !is_aligned(search, path->state.at_call,
				path->state.registers[search->arch->stack_pointer]))
			return false;
		frame_state_run(&path->state, search->arch, &at);
		if (search->goal && !search->after_prologue.address &&
		    has_usual_frame(search->arch, &path->state))
			search->after_prologue = *path;
		if (at.flow == FLOW_BRANCH && search->waiting.count < MOST_PATHS_WAITING)
			vector_push(&search->waiting, { at.immediate, path->state });
		follows_call = at.flow == FLOW_CALL || (follows_call && at.flags & INSTRUCTION_NOP);
		path->address =
			at.flow == FLOW_JUMP ? (uint64_t)at.immediate : instruction_end(&at);
	}
	return false;
}

static bool explore(struct search *search, uint64_t start, bool follows_call)
{
	struct path path = { .address = start };

	frame_state_init(&path.state);
	if (follows_call)
		path.state.at_call = frame_value_of(search->arch->stack_pointer);
	/* The call has overwritten it. */
	if (search->goal_is_return && !search->goal && arch_has_link_register(search->arch))
		path.state.registers[search->arch->return_column].kind = VALUE_UNKNOWN;
	key_table_clear(&search->seen);
	search->waiting.count = search->at_switch.address = search->after_prologue.address = 0;
	while (!follow(search, &path, follows_call)) {
		if (!search->waiting.count)
			return false;
		path = search->waiting.at[--search->waiting.count];
		follows_call = false;
	}
	return true;
}

/*
 * Where no symbol tells, a function may start behind any jump, return or call. Only the alignment
 * at a call tells a true entry from a block, so the goal must be a return address.
 */
static bool explore_from_guesses(struct search *search)
{
	const GElf_Phdr *segment = elf_file_segment_at(search->binary->file, search->goal);
	uint64_t address = search->goal - MIN(search->goal - segment->p_vaddr, FARTHEST_ENTRY);
	AUTO_VECTOR u64_vector guesses = { 0 };
	bool is_fallen_into = true;

	for (struct instruction at; address < search->goal; address += at.length) {
		if (!decode(search, address, &at)) {
			at.length = 1;
			continue;
		}
		if (at.flags & (INSTRUCTION_NOP | INSTRUCTION_BREAKPOINT))
			continue;
		if (!is_fallen_into)
			vector_push(&guesses, address);
		is_fallen_into = instruction_falls_through(&at) && at.flow != FLOW_CALL;
	}
	for (size_t tried = 0;
	     address == search->goal && tried < MIN(guesses.count, MOST_ENTRIES_TRIED); tried++) {
		uint64_t guess = guesses.at[guesses.count - 1 - tried];

		if (explore(search, guess, false)) {
			search->rule.guessed_entry = search->goal - guess;
			return true;
		}
	}
	return false;
}

static bool explore_from_entry(struct search *search, const struct symbol *function)
{
	if (!function || symbol_is_cold_part(function))
		return !function && search->goal_is_return && explore_from_guesses(search);
	if (explore(search, function->start, false))
		return true;
	/* A switch's cases run with the frame that its jump had. */
	if (search->at_switch.address)
		return take_goal(search, &search->at_switch.state);
	return search->after_prologue.address && search->goal_is_return &&
	       take_goal(search, &search->after_prologue.state);
}

/* Such a callee surely returns, and gcc doesn't align the stack for it. */
static bool follows_call_to_leaf(struct search *search, uint64_t ip)
{
	struct instruction at;

	if (!decode(search, ip - search->arch->direct_call_length, &at) || at.flow != FLOW_CALL ||
	    at.target != OPERAND_IMMEDIATE || instruction_end(&at) != ip)
		return false;
	for (uint64_t address = at.immediate, end = address + LONGEST_LEAF;
	     address < end && decode(search, address, &at) &&
	     (at.flow == FLOW_NEXT || at.flow == FLOW_BRANCH);)
		address = instruction_end(&at);
	return at.flow == FLOW_RETURN;
}

static bool explore_to_return(struct search *search, uint64_t ip, bool is_return)
{
	return explore(search, ip, is_return) ||
	       (is_return && follows_call_to_leaf(search, ip) && explore(search, ip, false));
}

static struct frame_rule find_rule(struct binary *binary, uint64_t ip, bool is_return,
				   enum way ways)
{
	struct search search = { binary, binary_arch(binary), .goal_is_return = is_return };

	if (!binary->file || !search.arch->decode || !elf_file_segment_at(binary->file, ip))
		return search.rule;
	const struct symbol *function = binary_function_at(binary, ip - is_return);

	search.has_bounds = function && function->sized;
	if (!(ways & TO_RETURN && explore_to_return(&search, ip, is_return)) && ways & FROM_ENTRY) {
		search.goal = ip;
		explore_from_entry(&search, function);
	}
	vector_free(&search.waiting);
	key_table_free(&search.seen);
	search.rule.is_derived = true;
	return search.rule;
}

struct frame_rule frame_search_rule(struct binary *binary, uint64_t ip, bool is_return)
{
	return find_rule(binary, ip, is_return, TO_RETURN | FROM_ENTRY);
}

struct frame_rule frame_search_to_return(struct binary *binary, uint64_t ip, bool is_return)
{
	return find_rule(binary, ip, is_return, TO_RETURN);
}

struct frame_rule frame_search_from_entry(struct binary *binary, uint64_t ip, bool is_return)
{
	return find_rule(binary, ip, is_return, FROM_ENTRY);
}
