/* Never run: tests make up samples for its accesses, and follow its jump and its call. */
#define KEEP __attribute__((noinline))

struct account {
	long id;
	struct {
		long debit;
		long credit;
	} sums;
	long flags;
};

KEEP void audit(volatile struct account *account)
{
	account->flags = 1;
}

KEEP void settle(volatile struct account *account, long rounds)
{
	do {
		account->id = 1;
		account->sums.debit = 2;
		account->sums.credit = 3;
	} while (--rounds);
	audit(account);
	account->flags = 0;
}

#define TEN(statement)                                                                             \
	statement statement statement statement statement statement statement statement statement  \
		statement

/* A short loop between two long runs of stores, and a jump over all three. */
KEEP void migrate(volatile struct account *account, long rounds)
{
	if (!rounds)
		return;
	TEN(TEN(account->id = 4;))
	do
		account->sums.debit = 5;
	while (--rounds);
	TEN(TEN(account->flags = 6;))
}

int main(int argc, char **argv)
{
	static struct account account;

	(void)argv;
	settle(&account, argc);
	return 0;
}
