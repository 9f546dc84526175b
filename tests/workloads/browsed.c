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

int main(int argc, char **argv)
{
	static struct account account;

	(void)argv;
	settle(&account, argc);
	return 0;
}
