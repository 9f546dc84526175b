/* Takes a known number of page faults in each function, and on each member. */
#include <sys/mman.h>

enum {
	PAGE = 4096,
	RECORDS = 100,
};

struct record {
	long head;
	long unused[PAGE / sizeof(long)];
	long tail;
	long rest[PAGE / sizeof(long) - 3];
	long never;
};

struct ledger {
	char debits[5 * PAGE];
	char credits[3 * PAGE];
};

volatile struct ledger ledger __attribute__((aligned(PAGE)));

__attribute__((noinline)) void write_heads(volatile struct record *records, long count)
{
	for (long i = 0; i < count; i++)
		records[i].head = i;
}

__attribute__((noinline)) long read_tails(volatile struct record *records, long count)
{
	long sum = 0;

	for (long i = 0; i < count; i++)
		sum += records[i].tail;
	return sum;
}

__attribute__((noinline)) void write_ledger(void)
{
	for (unsigned long at = 0; at < sizeof(ledger.debits); at += PAGE)
		ledger.debits[at] = 1;
	for (unsigned long at = 0; at < sizeof(ledger.credits); at += PAGE)
		ledger.credits[at] = 1;
}

int main(void)
{
	struct record *records = mmap(0, RECORDS * sizeof(*records), PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(records, RECORDS * sizeof(*records), MADV_NOHUGEPAGE);
	madvise((void *)&ledger, sizeof(ledger), MADV_NOHUGEPAGE);
	write_heads(records, RECORDS);
	write_ledger();
	return (int)read_tails(records, 37);
}
