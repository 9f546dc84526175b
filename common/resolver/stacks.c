/*
 * Finds a sample's callers, from the kernel's own walk and from a copy of the user's stack.
 *
 * A precise sample is made of two moments. The hardware notes its IP, and the thread runs on,
 * perhaps through calls and returns, until the interrupt:
 *
 *                                  IP in the registers   other registers   walk, stack copy
 *     IBS                          precise               interrupt         interrupt
 *     PEBS with REGS_INTR          precise               precise           interrupt
 *     PEBS without it              precise               either            interrupt
 *
 * So the kernel's walk, and on IBS the copy, give the interrupt's stack, in which the sampled
 * function is then sought. Otherwise the copy is unwound from the precise IP, and that is believed
 * only if the interrupt found the same frame, or the return address is behind a call to the
 * function.
 */
#include "common/resolver/call_sites.h"
#include "common/resolver/resolver_state.h"
#include "common/unwind/unwind.h"

/* What the kernel walks, unless kernel.perf_event_max_stack has been raised. */
enum {
	KERNEL_WALK_DEPTH = 127
};

struct walk {
	struct resolver *resolver;
	struct process *process;
	u64_vector *addresses;		     /* if not NULL, it is filled in place of `locations` */
	uint32_t locations[MAX_STACK_DEPTH]; /* innermost first, from the sample's own */
	size_t depth;
	enum cpu_mode innermost_mode;
	/* For a precise sample. */
	struct called_function sampled; /* frames inside its innermost call are passed over */
	size_t passed;
	bool doubts_caller; /* the first return address may be from another function's frame */
	bool is_unproven;
};

static bool is_in_sampled_function(const struct walk *walk, struct place place)
{
	return place.module == walk->sampled.module &&
	       place.module->functions.at[place.point->function].key == walk->sampled.start;
}

/* A return address may be the first of another function, or of another line. */
static struct place locate_frame(struct walk *walk, enum cpu_mode mode, uint64_t ip,
				 bool interrupted)
{
	if (!walk->depth)
		walk->innermost_mode = mode;
	return resolver_locate(walk->resolver, walk->process, mode, ip - !interrupted);
}

/* False if it can't be the caller. */
static bool check_caller(struct walk *walk, struct place place)
{
	enum call_match match = call_site_match(place.module, place.point->key + 1, &walk->sampled);

	walk->is_unproven = match != CALL_MATCHES;
	return match != CALL_DIFFERS;
}

static bool add_frame(struct walk *walk, struct place place)
{
	if (!walk->depth && walk->sampled.module && !is_in_sampled_function(walk, place))
		return ++walk->passed < MAX_STACK_DEPTH;
	if (walk->depth == 1 && walk->doubts_caller && !check_caller(walk, place))
		return false;
	if (walk->depth == MAX_STACK_DEPTH ||
	    (walk->depth && !place.mapping && place.module != walk->resolver->kernel.nameless))
		return false;
	if (walk->addresses)
		vector_push(walk->addresses,
			    place.point->key + (place.mapping ? place.mapping->bias : 0));
	else
		walk->locations[walk->depth] =
			batch_builder_location(&walk->resolver->builder, place.module, place.point);
	walk->depth++;
	return true;
}

/* Whether it is whole, as far as can be told. */
static bool follow_callchain(struct walk *walk, const struct raw_sample *raw, size_t length)
{
	enum cpu_mode mode = MODE_UNKNOWN;
	bool interrupted = true;

	for (size_t i = 0; i < length; i++) {
		uint64_t entry = word_at(raw->callchain, i);

		if (entry >= (uint64_t)PERF_CONTEXT_MAX) {
			mode = entry == (uint64_t)PERF_CONTEXT_USER	? MODE_USER
			       : entry == (uint64_t)PERF_CONTEXT_KERNEL ? MODE_KERNEL
									: MODE_GUEST;
			interrupted = true;
			continue;
		}
		if (!add_frame(walk, locate_frame(walk, mode, entry, interrupted)))
			return false;
		interrupted = false;
	}
	return walk->depth + walk->passed !=
	       (size_t)(raw->stream->attr.sample_max_stack ?: KERNEL_WALK_DEPTH);
}

static bool can_unwind(const struct walk *walk, const struct registers *registers)
{
	return registers->known & BIT(walk->resolver->arch->stack_pointer) && registers->ip;
}

/* Whether it reached the thread's first function. */
static bool unwind_user_stack(struct walk *walk, const struct registers *registers,
			      struct cursor stack)
{
	struct unwinding state = { .arch = walk->resolver->arch,
				   .registers = *registers,
				   .interrupted = true,
				   .stack = stack };
	enum unwind_step step = UNWIND_CALLER;

	state.stack_start = state.registers.values[state.arch->stack_pointer];
	while (step == UNWIND_CALLER) {
		struct place place =
			locate_frame(walk, MODE_USER, state.registers.ip, state.interrupted);
		const struct frame_rule *rule = module_frame_rule(place.module, place.point);

		/* A signal handler returns to the very start of its trampoline. */
		if (rule->kind == FRAME_SIGNAL)
			place = locate_frame(walk, MODE_USER, state.registers.ip, true);
		if (!add_frame(walk, place))
			return false;
		step = unwind_step(&state, rule);
		/* A wrong slot often holds zero, which would pass for the end of the stack. */
		if (walk->doubts_caller && step == UNWIND_ROOT)
			return rule->kind == FRAME_OUTERMOST;
	}
	return step == UNWIND_ROOT;
}

static bool follow_sample(struct walk *walk, const struct raw_sample *raw)
{
	const struct perf_event_attr *attr = &raw->stream->attr;
	struct registers registers;

	if (!follow_callchain(walk, raw, raw->callchain_length))
		return false;
	if (!stream_unwinds(raw->stream) || (!attr->exclude_callchain_user && walk->depth))
		return true;
	registers_read(&walk->resolver->arch->perf, raw->user_registers, attr->sample_regs_user,
		       &registers);
	if (!can_unwind(walk, &registers))
		return !raw->has_user_context;
	return unwind_user_stack(walk, &registers, raw->user_stack);
}

/* The index of the marker before the walk's user frames, or else its length. */
static size_t find_user_frames(const struct raw_sample *raw)
{
	size_t index = 0;

	while (index < raw->callchain_length &&
	       word_at(raw->callchain, index) != (uint64_t)PERF_CONTEXT_USER)
		index++;
	return index;
}

/* Whether the registers of either moment would lead to the same return address. */
static bool is_same_frame(struct walk *walk, uint64_t sampled_ip, uint64_t interrupt_ip)
{
	struct place place = locate_frame(walk, MODE_USER, sampled_ip, true);
	struct frame_rule before = *module_frame_rule(place.module, place.point);

	place = locate_frame(walk, MODE_USER, interrupt_ip, true);
	const struct frame_rule *after = module_frame_rule(place.module, place.point);

	return is_in_sampled_function(walk, place) && before.kind == after->kind &&
	       before.base == after->base && before.offset == after->offset;
}

static bool follow_precise_sample(struct walk *walk, const struct raw_sample *raw, bool in_kernel)
{
	const struct stream *stream = raw->stream;
	size_t user = find_user_frames(raw);
	bool has_mixed_walk = stream->is_ibs && walk->resolver->has_mixed_ibs_walks;
	uint64_t interrupt_ip = user + 1 < raw->callchain_length && !has_mixed_walk
					? word_at(raw->callchain, user + 1)
					: 0;
	struct registers registers;

	registers_read(&walk->resolver->arch->perf, raw->user_registers,
		       stream->attr.sample_regs_user, &registers);
	if (!stream_unwinds(stream)) {
		walk->doubts_caller = has_mixed_walk && !in_kernel;
		return follow_callchain(walk, raw, raw->callchain_length);
	}
	/* The user registers of a kernel sample are those from when it entered the kernel. */
	if (in_kernel && !follow_callchain(walk, raw, user))
		return false;
	if (!can_unwind(walk, &registers))
		return !raw->has_user_context;
	if (!in_kernel) {
		if (stream->is_ibs && interrupt_ip)
			registers.ip = interrupt_ip;
		else
			walk->doubts_caller =
				!interrupt_ip || !is_same_frame(walk, registers.ip, interrupt_ip);
	}
	return unwind_user_stack(walk, &registers, raw->user_stack);
}

/* Leaves `locations` as it is, since clearing it would cost more than most walks. */
static struct walk *start_walk(struct walk *walk, struct resolver *resolver,
			       struct process *process, u64_vector *addresses)
{
	walk->resolver = resolver;
	walk->process = process;
	walk->addresses = addresses;
	walk->depth = 0;
	walk->innermost_mode = MODE_UNKNOWN;
	walk->sampled.module = NULL;
	walk->passed = 0;
	walk->doubts_caller = walk->is_unproven = false;
	return walk;
}

bool resolver_list_frames(struct resolver *resolver, struct process *process,
			  const struct raw_sample *raw, u64_vector *addresses)
{
	struct walk walk;

	return follow_sample(start_walk(&walk, resolver, process, addresses), raw);
}

bool resolver_unwind_frames(struct resolver *resolver, struct process *process,
			    const struct registers *registers, struct cursor stack,
			    u64_vector *addresses)
{
	struct walk walk;

	return unwind_user_stack(start_walk(&walk, resolver, process, addresses), registers, stack);
}

/* Whether it is whole. It is empty if the sampled function had returned by the interrupt. */
static bool find_precise_stack(struct walk *walk, const struct raw_sample *raw, enum cpu_mode mode)
{
	const struct perf_event_attr *attr = &raw->stream->attr;
	bool in_kernel = mode == MODE_KERNEL;

	/* The attr may leave out the frames of the sample's own mode. */
	if (in_kernel && attr->exclude_callchain_kernel)
		return follow_precise_sample(walk, raw, true);
	if (!in_kernel && attr->exclude_callchain_user && !stream_unwinds(raw->stream))
		return true;
	struct place place = resolver_locate(walk->resolver, walk->process, mode, raw->ip);
	const struct module_function *function = &place.module->functions.at[place.point->function];

	walk->sampled = (struct called_function){ .module = place.module, .start = function->key };
	if (function->end && !place.module->jit)
		walk->sampled.name = function->name;
	return follow_precise_sample(walk, raw, in_kernel) && walk->depth && !walk->is_unproven;
}

void resolver_find_stack(struct resolver *resolver, struct process *process,
			 const struct raw_sample *raw, struct site *site)
{
	struct walk walk;
	bool is_precise = stream_is_precise(raw->stream) && resolver->arch->decode &&
			  (site->mode == MODE_USER || site->mode == MODE_KERNEL);

	start_walk(&walk, resolver, process, NULL);
	bool whole =
		is_precise ? find_precise_stack(&walk, raw, site->mode) : follow_sample(&walk, raw);

	/*
	 * The innermost is the sample itself, or where the interrupt that reported it came; unless
	 * the kernel's frames were left out.
	 */
	size_t skipped = site->mode != MODE_KERNEL || walk.innermost_mode != MODE_USER;

	while (walk.depth > skipped)
		site->stack = batch_builder_frame(&resolver->builder, site->stack,
						  walk.locations[--walk.depth]);
	site->flags |= whole ? 0 : SITE_STACK_CUT;
}

/* A precise sample's copy may be of another frame, so prep checks where each call leads. */
uint32_t resolver_find_caller(struct resolver *resolver, struct process *process,
			      const struct raw_sample *raw)
{
	struct place sampled = resolver_locate(resolver, process, MODE_USER, raw->ip);
	const struct frame_rule *rule = module_frame_rule(sampled.module, sampled.point);
	struct unwinding state = { .arch = resolver->arch, .stack = raw->user_stack };

	registers_read(&state.arch->perf, raw->user_registers, raw->stream->attr.sample_regs_user,
		       &state.registers);
	if (rule->kind != FRAME_USUAL || !(state.registers.known & BIT(state.arch->stack_pointer)))
		return NO_ID;
	state.stack_start = state.registers.values[state.arch->stack_pointer];
	if (unwind_step(&state, rule) != UNWIND_CALLER)
		return NO_ID;
	struct place place = resolver_locate(resolver, process, MODE_USER, state.registers.ip - 1);

	/* A word that is no address in a file's code is data, and must stay out of the recording.
	 */
	if (!place.mapping || !place.module->binary->file)
		return NO_ID;
	return batch_builder_location(&resolver->builder, place.module, place.point);
}
