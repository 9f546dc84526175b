/* Cases about objects that aren't on the heap. */
#include "cases.h"

struct OWN_PAGES statistics {
	long started;
	long finished;
	long dropped;
};

struct bucket {
	long hash;
	int probes;
	int depth;
	void *item;
};

struct scratch {
	char below[PAGE];
	long depth;
	long marks[4];
	char above[PAGE];
};

struct statistics totals;
struct bucket buckets[512] OWN_PAGES;
struct task *running;
_Thread_local struct statistics thread_totals;
_Thread_local struct account *thread_account;

/* Expect: struct statistics.finished */
CASE void global_struct(void)
{
	totals.finished++;
}

/* Expect: struct bucket.depth */
CASE int global_array(unsigned hash)
{
	return buckets[hash % 512].depth;
}

/* Expect: struct bucket.probes */
CASE long loop_over_global(void)
{
	long total = 0;

	for (int i = 0; i < 512; i++)
		total += buckets[i].probes;
	return total;
}

/* Expect: struct task.deadline */
CASE long global_pointer(void)
{
	return running->deadline;
}

/* Expect: struct statistics.dropped */
CASE void static_local(long count)
{
	static struct statistics seen;

	evict(&seen);
	seen.dropped = count;
}

/* gcc gets at it by a copy relocation, and clang through the GOT. */
/* Expect: struct library_state.requests */
CASE long variable_of_library(void)
{
	return library_state.requests;
}

/* Expect: struct statistics.dropped */
CASE void thread_local_struct(long count)
{
	thread_totals.dropped = count;
}

/* Expect: struct account.balance */
CASE long thread_local_pointer(void)
{
	return thread_account->balance;
}

/* Expect: struct scratch.depth */
CASE void struct_on_stack(long depth)
{
	struct scratch scratch;

	evict(&scratch.depth);
	scratch.depth = depth;
	escape(&scratch);
}

/* Expect: struct scratch.marks */
CASE void array_on_stack(int which)
{
	struct scratch scratch;

	evict(&scratch.marks[2]);
	scratch.marks[which] = 1;
	escape(&scratch);
}

static OWN_PAGES struct account ledgers[PAGE / sizeof(struct account)];
static OWN_PAGES struct link chains[PAGE / sizeof(struct link)];

/* For arm64, gcc adds the index to the address of the first array, and the distance after that. */
/* Expect: struct link.prev */
CASE long second_of_two_arrays(long i)
{
	return ledgers[i].balance + (long)chains[2 * i].prev;
}

void run_storage(void)
{
	escape(ledgers);
	evict(chains);
	keep(second_of_two_arrays(3));
	evict(&totals);
	global_struct();
	evict(&buckets[300]);
	keep(global_array(300));
	evict(&buckets[300]);
	keep(loop_over_global());
	running = COLD(struct task);
	keep(global_pointer());
	static_local(3);
	evict(&library_state);
	keep(variable_of_library());
	evict(&thread_totals);
	thread_local_struct(2);
	thread_account = COLD(struct account);
	keep(thread_local_pointer());
	struct_on_stack(1);
	array_on_stack(2);
}
