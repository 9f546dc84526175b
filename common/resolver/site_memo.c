#include "common/resolver/site_memo.h"

#include <sys/mman.h>

_Static_assert(sizeof(struct memo_bucket) == 64, "a bucket is one line of the cache");
_Static_assert(BATCH_MAX_ROWS <= 1 << 24, "a slot holds any site");

void site_memo_free(struct site_memo *memo)
{
	free(TAKE(memo->buckets));
}

/* In a virtual machine, to translate a page costs more than to fetch a line of it. */
static struct memo_bucket *make_buckets(void)
{
	size_t size = MEMO_BUCKETS * sizeof(struct memo_bucket);
	void *memory = must_have(aligned_alloc(size, size));

	madvise(memory, size, MADV_HUGEPAGE);
	return memset(memory, 0, size);
}

void site_memo_keep(struct site_memo *memo, const struct raw_sample *raw, struct address_range code,
		    uint32_t flags_that_count, uint32_t site)
{
	uint8_t packed = arch_pack_flags(memo->arch, flags_that_count);
	uint64_t start = MAX(code.start, raw->ip & -BIT(MEMO_FUNCTION_SHIFT));

	memo->buckets = memo->buckets ?: make_buckets();
	struct memo_slot *slots = site_memo_bucket(memo, raw)->slots;

	slots[1] = slots[0];
	slots[0] = (struct memo_slot){
		.start = start,
		.pid = raw->pid,
		.tid = raw->tid,
		.stream = (uintptr_t)raw->stream,
		.era = memo->eras[raw->pid % MEMO_ERAS],
		.site = site,
		.last = MIN(code.end - 1 - start, UINT8_MAX),
		.misc = raw->misc,
		.flags_that_count = packed,
		.flags = packed ? memo_sampled_flags(memo, raw) & packed : 0,
	};
}

void site_memo_forget_process(struct site_memo *memo, uint32_t pid)
{
	if (!++memo->eras[pid % MEMO_ERAS])
		site_memo_free(memo);
}

void site_memo_forget(struct site_memo *memo)
{
	for (uint32_t pid = 0; pid < MEMO_ERAS; pid++)
		site_memo_forget_process(memo, pid);
}
