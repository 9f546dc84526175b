/*
 * site_memo: remembers the site that a thread's samples at an instruction came to, or in a whole
 * function, so that the next ones cost one look-up. It may forget any at any time.
 * Zero it but for `by_function`.
 */
#pragma once

#include "common/flow/flow_graph.h"
#include "common/resolver/records.h"

enum {
	MEMO_SLOTS = 1 << 14,
	MEMO_FUNCTION_SHIFT = 8, /* a slot for each 256 bytes of code */
};

struct memo_slot {
	const struct stream *stream;
	uint64_t start; /* as the process has it */
	uint32_t size;
	uint32_t era;
	uint32_t pid;
	uint32_t tid;
	uint32_t flags_that_count; /* of the sampled flags register */
	uint32_t flags;
	uint32_t misc;
	uint32_t site;
};

struct site_memo {
	bool by_function;
	struct memo_slot *slots; /* NULL until the first is kept */
	uint32_t era;
};

static inline struct memo_slot *site_memo_slot(const struct site_memo *memo,
					       const struct raw_sample *raw)
{
	uint64_t who = raw->tid + (uintptr_t)raw->stream;
	uint64_t where = raw->ip >> MEMO_FUNCTION_SHIFT * memo->by_function;

	return &memo->slots[hash_mix(where, who << 32) % MEMO_SLOTS];
}

/* Unless it is inlined first, gcc sees no effect in it and drops the call. */
static inline __attribute__((always_inline)) void site_memo_prefetch(const struct site_memo *memo,
								     const struct raw_sample *raw)
{
	if (!memo->slots)
		return;
	const char *slot = (const char *)site_memo_slot(memo, raw);

	__builtin_prefetch(slot);
	__builtin_prefetch(slot + sizeof(*memo->slots) - 1);
}

static inline uint32_t sampled_flags(const struct raw_sample *raw)
{
	return raw->user_registers && raw->stream->attr.sample_regs_user == REGS_FOR_BLAME
		       ? word_at(raw->user_registers, 0)
		       : 0;
}

/* A row of the batch's sites, or NO_ID. */
static inline uint32_t site_memo_find(const struct site_memo *memo, const struct raw_sample *raw)
{
	const struct memo_slot *slot = memo->slots ? site_memo_slot(memo, raw) : NULL;

	return slot && raw->ip - slot->start < slot->size && slot->era == memo->era &&
			       slot->tid == raw->tid && slot->pid == raw->pid &&
			       slot->stream == raw->stream && slot->misc == raw->misc &&
			       slot->flags == (sampled_flags(raw) & slot->flags_that_count)
		       ? slot->site
		       : NO_ID;
}

static inline void site_memo_keep(struct site_memo *memo, const struct raw_sample *raw,
				  struct address_range code, uint32_t flags_that_count,
				  uint32_t site)
{
	memo->slots = memo->slots ?: must_calloc(MEMO_SLOTS, sizeof(*memo->slots));
	*site_memo_slot(memo, raw) = (struct memo_slot){
		.stream = raw->stream,
		.start = code.start,
		.size = MIN(code.end - code.start, UINT32_MAX),
		.era = memo->era,
		.pid = raw->pid,
		.tid = raw->tid,
		.flags_that_count = flags_that_count,
		.flags = sampled_flags(raw) & flags_that_count,
		.misc = raw->misc,
		.site = site,
	};
}

/* For a new batch, and for any change to threads or mappings. */
static inline void site_memo_forget(struct site_memo *memo)
{
	if (!++memo->era)
		free(TAKE(memo->slots));
}
