/* Each function begins with its access, so a test can make up a sample there. */
struct pair {
	long left;
	long right;
};

__attribute__((noinline)) long read_left(const struct pair *pair)
{
	return pair->left;
}

__attribute__((noinline)) long read_right(const struct pair *pair)
{
	return pair->right;
}

void set_first(struct pair *pair, long value)
{
	pair->left = value;
}

void bump_second(struct pair *pair)
{
	pair->right++;
}

static inline long twice_right(const struct pair *pair)
{
	return 2 * pair->right;
}

__attribute__((noinline)) long read_inlined(const struct pair *pair)
{
	return twice_right(pair);
}

int main(void)
{
	static volatile long seed;
	struct pair pair = { seed, seed };

	return read_left(&pair) + read_right(&pair) + read_inlined(&pair);
}
