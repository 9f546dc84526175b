/* Page faults that lead from members to lines and functions: one fault for each access. */

struct cell {
	long tag;
	union {
		long whole;
		unsigned long bits;
	};
	char rest[8192 - 16];
};

static inline __attribute__((always_inline)) void set_tag(volatile struct cell *cell)
{
	cell->tag = 1;
}

__attribute__((noinline)) static void tag_cells(struct cell *cells, int count)
{
	for (int i = 0; i < count; i++)
		set_tag(&cells[i]);
}

__attribute__((noinline)) static void fill_cells(volatile struct cell *cells, int count)
{
	for (int i = 0; i < count; i++)
		cells[i].whole = i;
}

struct cell all_cells[400] __attribute__((aligned(4096)));

int main(int argc, char **argv)
{
	(void)argv;
	tag_cells(all_cells + argc, 99 + argc);
	fill_cells(all_cells + 100 + argc, 199 + argc);
	return 0;
}
