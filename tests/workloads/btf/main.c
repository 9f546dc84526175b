/* Cases where BTF's lack of addresses and local variables could mislead. */
#include "cases.h"

#define SPECIALISED static __attribute__((noinline))

struct lock {
	int held;
};

struct ledger {
	struct lock readers;
	int total;
	struct lock writers;
};

struct device {
	long id;
	unsigned long flags[1];
};

struct disk {
	struct device device;
	long sectors;
};

struct header {
	long count;
};

struct shelf {
	struct apple *apple;
	struct brick *brick;
};

struct tally {
	long limit;
	_Atomic long hits;
	long misses;
};

typedef struct {
	long value;
} metres;

typedef struct {
	long value;
} seconds;

/* Trap: struct brick.height */
static CASE long namesake(struct brick *brick)
{
	return brick->height;
}

/* Trap: struct brick.height */
static CASE long hidden_namesake(struct brick *brick)
{
	return brick->height + 1;
}

/* Both compilers drop the first parameter, and only gcc renames the function. */
/* Trap: struct brick.height */
SPECIALISED /* CASE */ long dropped_parameter(struct apple *unused, volatile struct brick *brick)
{
	(void)unused;
	return brick->height;
}

static __attribute__((cold)) APART void complain(long value)
{
	keep(value);
}

/* Expect: struct brick.height */
CASE long in_cold_part(struct apple *apple, struct brick *brick)
{
	if (!apple->pips) {
		complain(0);
		complain(brick->height);
	}
	return apple->weight;
}

APART void take(struct lock *lock)
{
	escape(lock);
}

/* The two locks are no array. */
/* Trap: struct ledger.total */
CASE int between_two_members(void *opaque)
{
	struct ledger *ledger = opaque;

	take(&ledger->readers);
	take(&ledger->writers);
	return ledger->total;
}

APART void refill(struct apple **apple)
{
	escape(apple);
}

/* Trap: struct brick.height */
CASE long beside_a_pointer(void *opaque)
{
	struct shelf *shelf = opaque;

	refill(&shelf->apple);
	return shelf->brick->height;
}

/* Trap: struct disk.sectors */
CASE long past_array_of_one(struct device *device)
{
	return ((struct disk *)device)->sectors;
}

/* Trap: struct brick.height */
CASE long array_after_header(struct header *header, long i)
{
	return ((struct brick *)(header + 1))[i].height;
}

/* Expect: struct tally.hits */
CASE void atomic_member(struct tally *tally)
{
	tally->hits++;
}

/* Expect: metres.value */
CASE long first_twin(metres *length)
{
	return length->value;
}

/* Expect: seconds.value */
CASE long second_twin(seconds *time)
{
	return time->value + 1;
}

/* Expect: struct secret.code */
CASE long declared_only(struct secret *secret)
{
	return ((long *)secret)[1];
}

int main(void)
{
	struct shelf *shelf;

	prepare_stage();
	run_conventions();
	run_other_unit();
	keep(namesake(COLD(struct brick)));
	keep(hidden_namesake(COLD(struct brick)));
	keep(dropped_parameter(WARM(struct apple), COLD(struct brick)));
	keep(in_cold_part(WARM(struct apple), COLD(struct brick)));
	keep(between_two_members(COLD(struct ledger)));
	shelf = WARM(struct shelf);
	shelf->brick = COLD(struct brick);
	keep(beside_a_pointer(shelf));
	keep(past_array_of_one(&COLD(struct disk)->device));
	keep(array_after_header(evict(allocate(PAGE, 0)), 3));
	atomic_member(COLD(struct tally));
	keep(first_twin(COLD(metres)));
	keep(second_twin(COLD(seconds)));
	keep(declared_only(open_secret()));
	return 0;
}
