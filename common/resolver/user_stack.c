/*
 * Unwinds a copy of the top of a user stack. Where the copy ends, or the thread has changed stacks,
 * goes on by the kernel's walk of the frame pointers, and checks that the functions keep one.
 */
#include "common/resolver/frames.h"
#include "common/resolver/runtimes/go.h"
#include "common/resolver/runtimes/hotspot.h"
#include "common/resolver/runtimes/libc.h"
#include "common/resolver/walk.h"
#include "common/unwind/unwind.h"

/* What stays known of a frame after the next lookup, at which a JIT module may forget it. */
struct frame {
	struct frame_rule rule;
	struct module *module;
	uint64_t address; /* in the module */
};

static struct module_function *function_of(const struct frame *frame)
{
	const struct code_point *point = module_point(frame->module, frame->address);

	return &frame->module->functions.at[point->function];
}

static bool is_call_to(const struct frame *caller, const struct frame *callee)
{
	if (!callee->module || callee->module->jit)
		return false;
	struct called_function called = called_function_of(callee->module, function_of(callee));

	return call_site_match(caller->module, module_point(caller->module, caller->address),
			       &called) == CALL_MATCHES;
}

/* Replaces `frame` with its caller. False if the walk ends before that. */
static bool add(struct walk *walk, uint64_t ip, bool interrupted, struct frame *frame)
{
	struct place place = walk_locate(walk, MODE_USER, ip, interrupted);
	struct frame callee = *frame;

	*frame = (struct frame){ *frames_rule(place.module, place.point, interrupted), place.module,
				 place.point->key };
	/* These are returned to at their very start. */
	if (frame->rule.kind == FRAME_SIGNAL || frame->rule.kind == FRAME_PLANTED)
		place = walk_locate(walk, MODE_USER, ip, true);
	if (!walk_add(walk, place))
		return false;
	walk->is_unproven |= frame->rule.may_be_planted && !is_call_to(frame, &callee);
	return true;
}

/* A word that was found without a table is believed only if something could return there. */
static bool is_return_address(struct walk *walk, uint64_t ip)
{
	struct place place = walk_locate(walk, MODE_USER, ip, false);

	if (!place.mapping || call_site_ends_at(place.module, place.point))
		return place.mapping;
	const struct frame_rule *rule = frames_rule(place.module, place.point, false);

	return rule->kind == FRAME_SIGNAL || (place.module->is_go && frame_rule_is_root(rule));
}

/* Leaves `state` as it was, but for `ran_out`, unless there is a caller. */
static enum unwind_step try_step(struct walk *walk, struct unwinding *state,
				 const struct frame_rule *rule)
{
	struct unwinding next = *state;
	enum unwind_step step = unwind_step(&next, rule);

	if (step == UNWIND_CALLER && is_return_address(walk, next.registers.ip)) {
		*state = next;
		return step;
	}
	state->ran_out |= next.ran_out;
	/*
	 * A wrong slot often holds zero, which would pass for the end of the stack. But with a link
	 * register, start-up code may clear that and jump, and then nothing else tells.
	 */
	bool may_end = rule->kind != FRAME_USUAL ||
		       (arch_has_link_register(state->arch) && !rule->guessed_entry);

	return step == UNWIND_ROOT && may_end ? step : UNWIND_STUCK;
}

/* A guess at a function's start holds if the caller calls just there, or is a thread's first. */
static bool confirms_entry(struct walk *walk, const struct frame *frame, uint64_t return_address)
{
	struct place place = walk_locate(walk, MODE_USER, return_address, false);

	return (place.module == frame->module &&
		call_site_target(place.module, place.point->key + 1) ==
			frame->address + 1 - frame->rule.guessed_entry) ||
	       frames_rule(place.module, place.point, false)->kind == FRAME_OUTERMOST;
}

static enum unwind_step step_from(struct walk *walk, struct unwinding *state,
				  const struct frame *frame)
{
	const struct frame_rule *rule = &frame->rule;
	enum unwind_step step = UNWIND_STUCK;

	if (frame->module->binary->file && binary_arch(frame->module->binary) != state->arch)
		return UNWIND_STUCK;
	if (!rule->is_derived && rule->kind != FRAME_UNKNOWN) {
		step = unwind_step(state, rule);
		/* Go's stacks end at known functions, and a zero comes from a change of stack. */
		return step == UNWIND_ROOT && rule->is_in_go && !frame_rule_is_root(rule)
			       ? UNWIND_STUCK
			       : step;
	}
	if (frame->module->is_hotspot && rule->kind == FRAME_UNKNOWN && state->interrupted &&
	    hotspot_leave_frameless_code(walk, state))
		return UNWIND_CALLER;
	if (rule->kind != FRAME_UNKNOWN)
		step = try_step(walk, state, rule);
	if (step == UNWIND_CALLER && rule->guessed_entry)
		walk->is_unproven |= !confirms_entry(walk, frame, state->registers.ip);
	if (step != UNWIND_STUCK || state->ran_out || rule->kind == FRAME_SWITCHED)
		return step;
	/* The frame pointer may be an outer function's, and those between are then skipped. */
	walk->is_unproven |= !rule->has_frame_pointer;
	return try_step(walk, state, &(struct frame_rule){ .kind = FRAME_UNKNOWN });
}

static uint64_t definer_of(const struct frame *callee)
{
	struct module_function *function = function_of(callee);

	if (!function->definer)
		function->definer =
			go_closure_parent(callee->module->binary, function->name) ?: UINT64_MAX;
	return function->definer == UINT64_MAX ? 0 : function->definer;
}

/*
 * The chain skips the caller of a function that has no frame, as systemstack has none before Go
 * 1.21. That is the function that the next frame calls, or else the one whose closure was run.
 */
static bool add_skipped_caller(struct walk *walk, const struct frame *callee, uint64_t next_ip)
{
	struct place next = walk_locate(walk, MODE_USER, next_ip, false);
	uint64_t start =
		next.module->is_go ? call_site_target(next.module, next.point->key + 1) : 0;

	if (!start && callee->module == next.module && next.module->is_go)
		start = definer_of(callee);
	struct place skipped = next;

	if (start)
		skipped = walk_locate(walk, MODE_USER, start + next.mapping->bias, true);
	/* systemstack jumps to its argument if there is no need to switch. */
	if (start && frames_rule(skipped.module, skipped.point, true)->kind == FRAME_USUAL)
		return walk_add(walk, skipped);
	walk->is_unproven = true;
	return true;
}

/* Nothing can then be said against its frame pointer. */
static bool is_unreadable(const struct frame *frame)
{
	const struct binary *binary = frame->module->binary;

	return frame->rule.kind == FRAME_UNKNOWN &&
	       (!binary->file || !binary_arch(binary)->register_count);
}

static bool starts_program(const struct frame *frame)
{
	return frame->module && !frame->module->jit &&
	       libc_starts_program_at(function_of(frame)->name);
}

/*
 * `callee` is the frame before `frame`. Few C libraries keep frame pointers, so where only those
 * were asked for, a chain that ends in their start-up counts as whole.
 */
static bool follow_chain(struct walk *walk, struct frame callee, struct frame frame,
			 struct return_chain chain, size_t index)
{
	for (; !frame_rule_is_root(&frame.rule); index++) {
		index += frame.rule.has_extra_link && index < chain.count;
		bool is_trusted = chain.is_the_stack && is_unreadable(&frame);
		bool is_linked = frame.rule.has_frame_pointer || is_trusted;

		if (chain.is_the_stack && (!is_linked || index >= chain.count) &&
		    (starts_program(&frame) || starts_program(&callee)))
			return true;
		if (index >= chain.count)
			return is_trusted && !frame.module->jit && index == chain.count &&
			       !chain.is_full;
		uint64_t ip = word_at(chain.addresses, index);

		if (!chain.is_the_stack &&
		    (!(is_linked || frame.rule.hides_one_caller) || !is_return_address(walk, ip)))
			return false;
		if (!frame.rule.hides_one_caller)
			walk->is_unproven |= !is_linked;
		else if (!add_skipped_caller(walk, &callee, ip))
			return false;
		callee = frame;
		if (!add(walk, ip, false, &frame))
			return false;
	}
	return true;
}

bool walk_user_chain(struct walk *walk, uint64_t ip, const struct registers *registers,
		     struct return_chain chain)
{
	struct frame frame = { 0 }, callee = { 0 };

	if (!add(walk, ip, true, &frame))
		return false;
	struct saved_register link = frame.rule.return_address;

	/* The chain starts at the caller's record until the function has made its own. */
	if (frame.rule.kind == FRAME_USUAL && link.kind == SAVED_IN_REGISTER &&
	    registers->known & BIT(link.base) &&
	    frame_rule_saved_link(walk->arch, &frame.rule)->kind == SAVED_UNCHANGED) {
		callee = frame;
		if (!add(walk,
			 registers->values[link.base] &
				 ~walk_signature_bits(walk->arch, walk->process),
			 false, &frame))
			return false;
	}
	return follow_chain(walk, callee, frame, chain, 0);
}

/*
 * The frames between are on a stack that was not copied. Go goes on at the place where its own
 * stack was left, which need not be behind a call.
 */
static bool skip_other_stack(struct walk *walk, struct unwinding *state, struct frame_rule rule,
			     size_t depth)
{
	rule.kind = FRAME_USUAL;
	if (unwind_step(state, &rule) != UNWIND_CALLER)
		return false;
	walk_shorten(walk, depth);
	state->interrupted = walk->is_unproven = true;
	walk->cause = CUT_BY_CALLBACK;
	return true;
}

/*
 * Go makes the link for its block copies below the stack pointer, where it is not copied. With a
 * link register, that is where each function has its own.
 */
static void pass_link_below_copy(struct unwinding *state, const struct frame *left, uint64_t *head,
				 struct return_chain *chain)
{
	const struct arch *arch = state->arch;
	uint64_t *values = state->registers.values;

	if (*head >= state->stack_start || !left->rule.is_in_go)
		return;
	if (arch_has_link_register(arch))
		values[arch->frame_pointer] = values[arch->stack_pointer] - arch_word_size(arch);
	if (!left->rule.has_frame_pointer || !chain->count ||
	    word_at(chain->addresses, 0) != state->registers.ip)
		return;
	*head = values[arch->frame_pointer];
	chain->addresses = (const uint64_t *)chain->addresses + 1;
	chain->count--;
}

/* Not a coroutine, whose stack may lie inside the thread's own. */
static bool starts_thread(const struct frame *frame)
{
	const struct binary *binary = frame->module->binary;

	return frame->rule.kind == FRAME_OUTERMOST && binary->file &&
	       (function_of(frame)->key == binary->file->entry ||
		libc_may_start_thread_in(binary->path, function_of(frame)->name));
}

static void note_end(struct walk *walk, const struct unwinding *state)
{
	uint64_t address = state->registers.values[state->arch->stack_pointer];
	uint64_t size = address - state->stack_start;

	if (size >= sizeof(walk->end.word) && size <= cursor_left(&state->stack))
		walk->end = (struct stack_end){
			address, word_at(state->stack.at + size - sizeof(walk->end.word), 0)
		};
}

bool walk_user_stack(struct walk *walk, const struct registers *registers, struct cursor stack,
		     struct return_chain chain)
{
	struct unwinding state = { walk->arch,
				   *registers,
				   .interrupted = true,
				   .signature = walk_signature_bits(walk->arch, walk->process),
				   .stack_start = registers->values[walk->arch->stack_pointer],
				   .stack = stack };
	uint8_t fp = walk->arch->frame_pointer;
	uint64_t head = registers->known & BIT(fp) ? registers->values[fp] : 0; /* of `chain` */

	for (struct frame frame = { 0 };;) {
		struct frame callee = frame;

		if (!add(walk, state.registers.ip, state.interrupted, &frame))
			return false;
		enum unwind_step step = step_from(walk, &state, &frame);
		size_t depth = walk->depth;

		if (step == UNWIND_CALLER) {
			if (frame.module->is_hotspot && state.by_frame_pointer)
				hotspot_correct_stack_pointer(&state);
			pass_link_below_copy(&state, &frame, &head, &chain);
			continue;
		}
		if (starts_thread(&frame))
			note_end(walk, &state);
		if (step == UNWIND_ROOT)
			return !walk->doubts_caller || frame_rule_is_root(&frame.rule);
		if (state.ran_out && !chain.is_the_stack)
			walk->cause = CUT_BY_WINDOW;
		if (follow_chain(walk, callee, frame, chain,
				 unwind_count_links(state, head, chain.count)))
			return true;
		if (frame.rule.kind != FRAME_CALLED_BACK ||
		    !skip_other_stack(walk, &state, frame.rule, depth))
			return false;
	}
}
