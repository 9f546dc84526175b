/* Finds a sample's callers, from the kernel's own walk and from a copy of the user's stack. */
#include "common/flow/unwind.h"
#include "common/resolver/resolver_state.h"
#include "common/resolver/sampled_registers.h"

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
};

/* A return address may be the first of another function, or of another line. */
static struct place locate_frame(struct walk *walk, enum cpu_mode mode, uint64_t ip,
				 bool interrupted)
{
	if (!walk->depth)
		walk->innermost_mode = mode;
	return resolver_locate(walk->resolver, walk->process, mode, ip - !interrupted);
}

static bool add_frame(struct walk *walk, struct place place)
{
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
static bool follow_callchain(struct walk *walk, const struct raw_sample *raw)
{
	enum cpu_mode mode = MODE_UNKNOWN;
	bool interrupted = true;

	for (size_t i = 0; i < raw->callchain_length; i++) {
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
	return walk->depth != (size_t)(raw->stream->attr.sample_max_stack ?: KERNEL_WALK_DEPTH);
}

/* Whether it reached the thread's first function. */
static bool unwind_user_stack(struct walk *walk, const struct registers *registers,
			      struct cursor stack)
{
	struct unwinding state = { .registers = *registers, .interrupted = true, .stack = stack };
	enum unwind_step step = UNWIND_CALLER;

	state.stack_start = state.registers.values[RSP];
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
	}
	return step == UNWIND_ROOT;
}

static bool follow_sample(struct walk *walk, const struct raw_sample *raw)
{
	const struct perf_event_attr *attr = &raw->stream->attr;
	struct registers registers;

	if (!follow_callchain(walk, raw))
		return false;
	if (!(attr->sample_type & PERF_SAMPLE_STACK_USER) ||
	    (!attr->exclude_callchain_user && walk->depth))
		return true;
	sampled_registers(raw->user_registers, attr->sample_regs_user, &registers);
	if (!(registers.known & BIT(RSP)) || !registers.ip)
		return !raw->has_user_context;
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

void resolver_find_stack(struct resolver *resolver, struct process *process,
			 const struct raw_sample *raw, struct site *site)
{
	struct walk walk;
	bool whole = follow_sample(start_walk(&walk, resolver, process, NULL), raw);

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
