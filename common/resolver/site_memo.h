/*
 * site_memo: remembers the site that a thread's samples in a function came to, for a reader that
 * doesn't look inside functions. It may forget any at any time. A zeroed one is empty.
 */
#pragma once

#include "common/resolver/records.h"

enum {
	MEMO_SLOTS = 1 << 12,
	MEMO_SLOT_REACH = 256, /* bytes of code */
};

struct memo_slot {
	const struct stream *stream;
	uint64_t start;
	uint64_t size;
	uint64_t era;
	uint32_t pid;
	uint32_t tid;
	uint32_t misc;
	uint32_t site;
};

struct site_memo {
	struct memo_slot *slots; /* NULL until the first is kept */
	uint64_t era;
};

static inline struct memo_slot *site_memo_slot(const struct site_memo *memo,
					       const struct raw_sample *raw)
{
	uint64_t who = raw->tid + (uintptr_t)raw->stream;

	return &memo->slots[hash_mix(raw->ip / MEMO_SLOT_REACH, who << 32) % MEMO_SLOTS];
}

/* A row of the batch's sites, or NO_ID. */
static inline uint32_t site_memo_find(const struct site_memo *memo, const struct raw_sample *raw)
{
	const struct memo_slot *slot = memo->slots ? site_memo_slot(memo, raw) : NULL;

	return slot && raw->ip - slot->start < slot->size && slot->era == memo->era &&
			       slot->tid == raw->tid && slot->pid == raw->pid &&
			       slot->stream == raw->stream && slot->misc == raw->misc
		       ? slot->site
		       : NO_ID;
}

/* For the running addresses from `start` to `end`. */
static inline void site_memo_keep(struct site_memo *memo, const struct raw_sample *raw,
				  uint64_t start, uint64_t end, uint32_t site)
{
	memo->slots = memo->slots ?: must_calloc(MEMO_SLOTS, sizeof(*memo->slots));
	*site_memo_slot(memo, raw) = (struct memo_slot){
		raw->stream, start, end - start, memo->era, raw->pid, raw->tid, raw->misc, site,
	};
}

/* For a new batch, and for any change to threads or mappings. */
static inline void site_memo_forget(struct site_memo *memo)
{
	memo->era++;
}
