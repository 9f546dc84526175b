/*
 * site_memo: remembers the site that a thread's samples at an instruction came to, or in a whole
 * function, so that the next ones cost one look-up. It may forget any at any time.
 */
#pragma once

#include "common/flow/flow_graph.h"
#include "common/resolver/records.h"

enum {
	MEMO_BUCKETS = 1 << 15,	 /* one huge page */
	MEMO_FUNCTION_SHIFT = 8, /* a bucket for each 256 bytes of code */
	MEMO_ERAS = 256,
};

struct memo_slot {
	uint64_t start; /* as the process has it */
	uint32_t pid;
	uint32_t tid;
	uint32_t stream; /* the low half of its address */
	uint32_t era;
	uint32_t site : 24;
	uint32_t last : 8; /* the last address that it holds for, less `start` */
	uint16_t misc;
	uint8_t flags_that_count; /* both are from arch_pack_flags() */
	uint8_t flags;
};

/* One line of the cache. */
struct memo_bucket {
	struct memo_slot slots[2]; /* the newer first */
};

struct site_memo {
	const struct arch *arch;
	bool by_function;
	/* The rest starts as zeros. */
	struct memo_bucket *buckets; /* NULL until the first is kept */
	uint32_t eras[MEMO_ERAS];    /* by pid */
};

void site_memo_free(struct site_memo *memo);
void site_memo_keep(struct site_memo *memo, const struct raw_sample *raw, struct address_range code,
		    uint32_t flags_that_count, uint32_t site);
/* For any change to its threads or mappings. */
void site_memo_forget_process(struct site_memo *memo, uint32_t pid);
void site_memo_forget(struct site_memo *memo);

static inline struct memo_bucket *site_memo_bucket(const struct site_memo *memo,
						   const struct raw_sample *raw)
{
	uint64_t who = raw->tid + (uintptr_t)raw->stream;
	uint64_t where = raw->ip >> MEMO_FUNCTION_SHIFT * memo->by_function;

	return &memo->buckets[hash_mix(where, who << 32) % MEMO_BUCKETS];
}

/* Unless it is inlined first, gcc sees no effect in it and drops the call. */
static ALWAYS_INLINE void site_memo_prefetch(const struct site_memo *memo,
					     const struct raw_sample *raw)
{
	if (memo->buckets)
		__builtin_prefetch(site_memo_bucket(memo, raw));
}

/* Unless its sites are by function, the memo is only for samples with no other register. */
static inline uint8_t memo_sampled_flags(const struct site_memo *memo, const struct raw_sample *raw)
{
	const void *registers =
		raw_sample_in_kernel(raw) ? raw->interrupt_registers : raw->user_registers;

	return registers ? arch_pack_flags(memo->arch, word_at(registers, 0)) : 0;
}

static inline bool memo_slot_fits(const struct site_memo *memo, const struct memo_slot *slot,
				  const struct raw_sample *raw)
{
	return raw->ip - slot->start <= slot->last && slot->tid == raw->tid &&
	       slot->pid == raw->pid && slot->era == memo->eras[raw->pid % MEMO_ERAS] &&
	       slot->stream == (uint32_t)(uintptr_t)raw->stream && slot->misc == raw->misc &&
	       (!slot->flags_that_count ||
		slot->flags == (memo_sampled_flags(memo, raw) & slot->flags_that_count));
}

/* A row of the builder's sites, or NO_ID. */
static inline uint32_t site_memo_find(const struct site_memo *memo, const struct raw_sample *raw)
{
	if (!memo->buckets)
		return NO_ID;
	const struct memo_slot *slots = site_memo_bucket(memo, raw)->slots;
	/* Which of the two has the address can't be predicted, so this must not be a branch. */
	const struct memo_slot *likely = &slots[raw->ip - slots->start > slots->last];

	if (memo_slot_fits(memo, likely, raw))
		return likely->site;
	return memo_slot_fits(memo, &slots[1], raw) ? slots[1].site : NO_ID;
}
