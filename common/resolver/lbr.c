/*
 * The CPU pushes each call and pops at each return, in a ring of at most a few dozen entries. Calls
 * that were pushed out, or made before recording began, leave no trace. So a stack is whole only
 * if it ends in a thread's first function.
 */
#include "common/resolver/lbr.h"

#include "common/resolver/frames.h"

enum {
	MOST_CALLS = 128
};

struct call {
	uint64_t from;
	uint64_t to;
	uint64_t caller; /* as function_at() gives it */
};

/* Its start in memory, or 0. */
static uint64_t function_at(struct resolver *resolver, struct process *process, uint64_t address)
{
	struct place place = resolver_locate(resolver, process, MODE_USER, address);
	const struct module_function *function = &place.module->functions.at[place.point->function];

	return place.mapping && function->end ? function->key + place.mapping->bias : 0;
}

static size_t read_user_calls(struct resolver *resolver, struct process *process,
			      const struct raw_sample *raw, struct call calls[MOST_CALLS])
{
	size_t count = 0;

	for (size_t i = 0; i < raw->branch_count && count < MOST_CALLS; i++) {
		uint64_t from = word_at(raw->branches, 3 * i);

		if (!is_kernel_address(from))
			calls[count++] = (struct call){ from, word_at(raw->branches, 3 * i + 1),
							function_at(resolver, process, from) };
	}
	return count;
}

/*
 * longjmp() and exceptions pop nothing. The function that they land in then seems to run under a
 * call to another, and is also further out. After a tail call, only the first is so.
 */
static size_t count_live_calls(struct resolver *resolver, struct process *process, uint64_t ip,
			       const struct call *calls, size_t count)
{
	uint64_t running = function_at(resolver, process, ip);

	for (size_t i = 0; i < count; running = calls[i++].caller) {
		if (!running || running == function_at(resolver, process, calls[i].to))
			continue;
		for (size_t outer = i; outer < count; outer++)
			if (calls[outer].caller == running)
				return i;
	}
	return count;
}

static bool is_in_root(struct resolver *resolver, struct process *process, uint64_t address)
{
	struct place place = resolver_locate(resolver, process, MODE_USER, address);

	return frame_rule_is_root(frames_rule(place.module, place.point, true));
}

const struct raw_sample *lbr_as_callchain(struct resolver *resolver, struct process *process,
					  const struct raw_sample *raw, struct lbr_sample *ret)
{
	struct call calls[MOST_CALLS];
	size_t count = read_user_calls(resolver, process, raw, calls);
	size_t user = raw_sample_find_context(raw, PERF_CONTEXT_USER);
	uint64_t ip = raw->ip;

	if (user + 1 < raw->callchain_length)
		ip = word_at(raw->callchain, user + 1);
	else if (raw_sample_in_kernel(raw) && count)
		ip = calls[0].to;
	else if (raw_sample_in_kernel(raw))
		return raw;
	size_t live = count_live_calls(resolver, process, ip, calls, count);
	size_t length = MIN(user, ARRAY_SIZE(ret->callchain) - MOST_CALLS - 2);

	for (size_t i = 0; i < length; i++)
		ret->callchain[i] = word_at(raw->callchain, i);
	ret->raw = *raw;
	ret->raw.is_callchain_cut =
		length < user || live < count ||
		!is_in_root(resolver, process, live ? calls[live - 1].from : ip);
	ret->callchain[length++] = PERF_CONTEXT_USER;
	ret->callchain[length++] = ip;
	/* The walk looks at the byte before each return address. */
	for (size_t i = 0; i < live; i++)
		ret->callchain[length++] = calls[i].from + 1;
	ret->raw.callchain = ret->callchain;
	ret->raw.callchain_length = length;
	return &ret->raw;
}
