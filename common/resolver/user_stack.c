/*
 * Unwinds a copy of the top of a user stack. Where the copy ends, or the thread has changed stacks,
 * goes on by the kernel's walk of the frame pointers, for as long as the functions keep one.
 */
#include "common/resolver/frames.h"
#include "common/resolver/runtimes/go.h"
#include "common/resolver/runtimes/hotspot.h"
#include "common/resolver/walk.h"
#include "common/unwind/unwind.h"

/* What stays known of a frame after the next lookup, at which a JIT module may forget it. */
struct frame {
	struct frame_rule rule;
	struct module *module;
	uint64_t address; /* in the module */
};

/* False if the walk ends before it. */
static bool add(struct walk *walk, uint64_t ip, bool interrupted, struct frame *ret)
{
	struct place place = walk_locate(walk, MODE_USER, ip, interrupted);

	*ret = (struct frame){ *frames_rule(place.module, place.point, interrupted), place.module,
			       place.point->key };
	/* These are returned to at their very start. */
	if (ret->rule.kind == FRAME_SIGNAL || ret->rule.kind == FRAME_PLANTED)
		place = walk_locate(walk, MODE_USER, ip, true);
	return walk_add(walk, place);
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
	/* A wrong slot often holds zero, which would pass for the end of the stack. */
	return step == UNWIND_ROOT && rule->kind != FRAME_USUAL ? step : UNWIND_STUCK;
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

/* Repeats the kernel's walk past the frames that were unwound. Returns their count, or SIZE_MAX. */
static size_t count_passed_links(const struct unwinding *state, const struct registers *sampled)
{
	uint8_t fp = state->arch->frame_pointer;
	uint64_t link = sampled->values[fp];
	size_t count = 0, size = cursor_left(&state->stack);

	if (!(sampled->known & BIT(fp)))
		return SIZE_MAX;
	for (uint64_t offset;
	     (offset = link - state->stack_start) < size / 8 * 8 && !(offset % 8) &&
	     link != state->registers.values[fp] && count < KERNEL_WALK_DEPTH;
	     count++)
		link = word_at(state->stack.at + offset, 0);
	return state->registers.known & BIT(fp) && link == state->registers.values[fp] ? count
										       : SIZE_MAX;
}

static uint64_t definer_of(const struct frame *callee)
{
	const struct code_point *point = module_point(callee->module, callee->address);
	struct module_function *function = &callee->module->functions.at[point->function];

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
	walk->is_unproven |= !start;
	return !start ||
	       walk_add(walk, walk_locate(walk, MODE_USER, start + next.mapping->bias, true));
}

/* `callee` is the frame before `frame`. */
static bool follow_chain(struct walk *walk, struct frame callee, struct frame frame,
			 struct return_chain chain, size_t index)
{
	for (; index < chain.count; index++) {
		uint64_t ip = word_at(chain.addresses, index);

		if (!is_return_address(walk, ip) ||
		    (!frame.rule.has_frame_pointer &&
		     !(frame.rule.is_in_go && add_skipped_caller(walk, &callee, ip))))
			return false;
		callee = frame;
		if (!add(walk, ip, false, &frame))
			return false;
		if (frame_rule_is_root(&frame.rule))
			return true;
	}
	return false;
}

bool walk_user_stack(struct walk *walk, const struct registers *registers, struct cursor stack,
		     struct return_chain chain)
{
	const struct arch *arch = walk->resolver->arch;
	struct unwinding state = { arch, *registers, .interrupted = true,
				   .stack_start = registers->values[arch->stack_pointer],
				   .stack = stack };
	struct frame frame = { 0 }, callee;
	enum unwind_step step;

	do {
		callee = frame;
		if (!add(walk, state.registers.ip, state.interrupted, &frame))
			return false;
		step = step_from(walk, &state, &frame);
		if (step == UNWIND_CALLER && frame.module->is_hotspot && state.by_frame_pointer)
			hotspot_correct_stack_pointer(&state);
	} while (step == UNWIND_CALLER);
	if (step == UNWIND_ROOT)
		return !walk->doubts_caller || frame_rule_is_root(&frame.rule);
	walk->cause = state.ran_out ? CUT_BY_WINDOW : walk->cause;
	return follow_chain(walk, callee, frame, chain, count_passed_links(&state, registers));
}
