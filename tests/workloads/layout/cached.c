/* Reads two far members of one struct, behind a branch that is mispredicted. Nothing misses. */
struct settings {
	long first;
	char name[200];
	long last;
};

__attribute__((noinline)) long work(const volatile struct settings *settings)
{
	unsigned long state = 1;
	long total = 0;

	for (long i = 0; i < 40000000; i++) {
		state = state * 6364136223846793005 + 1442695040888963407;
		if (state >> 63)
			total += settings->first * settings->last;
	}
	return total;
}

int main(void)
{
	static struct settings settings;

	return work(&settings);
}
