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
#include "common/resolver/frames.h"
#include "common/resolver/lbr.h"
#include "common/resolver/walk.h"
#include "common/unwind/unwind.h"

static size_t most_frames(const struct raw_sample *raw)
{
	return raw->stream->attr.sample_max_stack ?: KERNEL_WALK_DEPTH;
}

/* Takes the first `length` entries as they are. */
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
		if (!walk_add(walk, walk_locate(walk, mode, entry, interrupted)))
			return false;
		interrupted = false;
	}
	return walk->depth + walk->passed != most_frames(raw);
}

/* False if they can't start an unwinding. */
static bool read_user_registers(struct walk *walk, const struct raw_sample *raw,
				struct registers *ret)
{
	if (raw->compat_registers && walk->arch->compat)
		walk->arch = walk->arch->compat;
	registers_read(&walk->arch->perf,
		       walk->arch->is_32_bit ? raw->compat_registers : raw->user_registers,
		       raw->stream->attr.sample_regs_user, ret);
	return ret->known & BIT(walk->arch->stack_pointer) && ret->ip;
}

/* The marker and the sample's own address come before the first return address. */
static struct return_chain chain_from(const struct raw_sample *raw, size_t marker)
{
	size_t first = MIN(marker + 2, raw->callchain_length), markers = marker ? 2 : 1;

	return (struct return_chain){
		.addresses = first ? (const uint64_t *)raw->callchain + first : NULL,
		.count = raw->callchain_length - first,
		.is_full = raw->callchain_length == most_frames(raw) + markers,
		.is_the_stack = !stream_unwinds(raw->stream),
	};
}

static bool follow_frame_pointers(struct walk *walk, const struct raw_sample *raw, size_t user)
{
	struct registers registers;

	if (user + 1 >= raw->callchain_length || stream_has_lbr_stacks(raw->stream))
		return follow_callchain(walk, raw, raw->callchain_length);
	read_user_registers(walk, raw, &registers);
	return follow_callchain(walk, raw, user) &&
	       walk_user_chain(walk, word_at(raw->callchain, user + 1), &registers,
			       chain_from(raw, user));
}

static bool follow_sample(struct walk *walk, const struct raw_sample *raw)
{
	size_t user = raw_sample_find_context(raw, PERF_CONTEXT_USER);
	bool unwinds = stream_unwinds(raw->stream);
	struct registers registers;

	if (!unwinds && walk->arch->register_count)
		walk->cause = CUT_BY_FRAME_POINTER;
	if (read_user_registers(walk, raw, &registers) && (unwinds || raw->stream->copies_only_top))
		return follow_callchain(walk, raw, user) &&
		       walk_user_stack(walk, &registers, raw->user_stack, chain_from(raw, user));
	return follow_frame_pointers(walk, raw, user) && !(unwinds && raw->has_user_context);
}

/* Whether the registers of either moment would lead to the same return address. */
static bool is_same_frame(struct walk *walk, uint64_t sampled_ip, uint64_t interrupt_ip)
{
	struct place place = walk_locate(walk, MODE_USER, sampled_ip, true);
	struct frame_rule before = *frames_rule(place.module, place.point, true);

	place = walk_locate(walk, MODE_USER, interrupt_ip, true);
	const struct frame_rule *after = frames_rule(place.module, place.point, true);

	return walk_is_in_sampled_function(walk, place) && before.kind == after->kind &&
	       before.base == after->base && before.offset == after->offset;
}

static bool follow_precise_sample(struct walk *walk, const struct raw_sample *raw, bool in_kernel)
{
	const struct stream *stream = raw->stream;
	size_t user = raw_sample_find_context(raw, PERF_CONTEXT_USER);
	bool has_mixed_walk = stream->is_ibs && walk->resolver->has_mixed_ibs_walks;
	uint64_t interrupt_ip = user + 1 < raw->callchain_length && !has_mixed_walk
					? word_at(raw->callchain, user + 1)
					: 0;
	struct registers registers;

	if (!stream_unwinds(stream)) {
		walk->doubts_caller = has_mixed_walk && !in_kernel;
		return follow_frame_pointers(walk, raw, user);
	}
	/* The user registers of a kernel sample are those from when it entered the kernel. */
	if (in_kernel && !follow_callchain(walk, raw, user))
		return false;
	if (!read_user_registers(walk, raw, &registers))
		return !raw->has_user_context;
	if (!in_kernel) {
		if (stream->is_ibs && interrupt_ip)
			registers.ip = interrupt_ip;
		else
			walk->doubts_caller =
				!interrupt_ip || !is_same_frame(walk, registers.ip, interrupt_ip);
	}
	return walk_user_stack(walk, &registers, raw->user_stack, (struct return_chain){ 0 });
}

/* Leaves `locations` as it is, since clearing it would cost more than most walks. */
static struct walk *start_walk(struct walk *walk, struct resolver *resolver,
			       struct process *process, u64_vector *addresses)
{
	walk->resolver = resolver;
	walk->process = process;
	walk->arch = resolver->arch;
	walk->addresses = addresses;
	walk->depth = 0;
	walk->innermost_mode = MODE_UNKNOWN;
	walk->sampled.module = NULL;
	walk->passed = 0;
	walk->end = (struct stack_end){ 0 };
	walk->cause = CUT_BY_CODE;
	walk->doubts_caller = walk->is_unproven = false;
	return walk;
}

bool resolver_list_frames(struct resolver *resolver, struct process *process,
			  const struct raw_sample *raw, u64_vector *addresses)
{
	struct walk walk;
	bool is_whole = follow_sample(start_walk(&walk, resolver, process, addresses), raw);

	if (resolver->setup.stack_ends && walk.end.address)
		stack_ends_set(resolver->setup.stack_ends, raw->tid, walk.end);
	return is_whole && !walk.is_unproven;
}

bool resolver_unwind_frames(struct resolver *resolver, struct process *process,
			    const struct registers *registers, struct cursor stack,
			    u64_vector *addresses)
{
	struct walk walk;

	return walk_user_stack(start_walk(&walk, resolver, process, addresses), registers, stack,
			       (struct return_chain){ 0 }) &&
	       !walk.is_unproven;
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

	walk->sampled = called_function_of(place.module,
					   &place.module->functions.at[place.point->function]);
	return follow_precise_sample(walk, raw, in_kernel) && walk->depth;
}

/* The kernel's copy ends at the first page that a large frame has left unused, so that is mapped.
 */
static void mend_hole(struct resolver *resolver, const struct raw_sample *raw)
{
	struct thread *thread = key_table_find(&resolver->tasks.threads, raw->tid);
	const struct perf_event_attr *attr = &raw->stream->attr;
	struct registers registers;

	registers_read(&resolver->arch->perf, raw->user_registers, attr->sample_regs_user,
		       &registers);
	uint64_t start = registers.values[resolver->arch->stack_pointer];
	uint64_t end = start + cursor_left(&raw->user_stack);

	if (!thread || !resolver->setup.threads.touch_stack || end % getpagesize() ||
	    end == thread->stack_hole)
		return;
	thread->stack_hole = end;
	resolver->setup.threads.touch_stack(raw->tid, end, start + attr->sample_stack_user);
}

void resolver_find_stack(struct resolver *resolver, struct process *process,
			 const struct raw_sample *raw, struct site *site)
{
	struct walk walk;
	struct lbr_sample lbr;
	bool is_precise = stream_is_precise(raw->stream) && resolver->arch->decode &&
			  (site->mode == MODE_USER || site->mode == MODE_KERNEL);

	if (stream_has_lbr_stacks(raw->stream))
		raw = lbr_as_callchain(resolver, process, raw, &lbr);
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
	if (whole && !walk.is_unproven && !raw->is_callchain_cut)
		return;
	site->flags |= SITE_STACK_CUT;
	resolver->cuts_by_cause[walk.cause]++;
	if (walk.cause == CUT_BY_WINDOW)
		mend_hole(resolver, raw);
}

/* A precise sample's copy may be of another frame, so prep checks where each call leads. */
uint32_t resolver_find_caller(struct resolver *resolver, struct process *process,
			      const struct raw_sample *raw)
{
	struct place sampled = resolver_locate(resolver, process, MODE_USER, raw->ip);
	const struct frame_rule *rule = frames_rule(sampled.module, sampled.point, true);
	struct unwinding state = { .arch = resolver->arch,
				   .signature = walk_signature_bits(resolver->arch, process),
				   .stack = raw->user_stack };
	bool is_derived = rule->is_derived;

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
	if (!place.mapping || !place.module->binary->file ||
	    (is_derived && !call_site_ends_at(place.module, place.point)))
		return NO_ID;
	return batch_builder_location(&resolver->builder, place.module, place.point);
}
