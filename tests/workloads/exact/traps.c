/* Cases where no answer is fine, and where a careless analysis gives a false one. */
#include <stdint.h>

#include "cases.h"

struct header {
	long size;
	long kind;
};

struct reading {
	long sensor;
	long level;
};

struct holder {
	long kind;
	union {
		struct task *task;
		struct quota *quota;
	} to;
};

/* The register that held the task comes to hold something else. */
/* Trap: struct reading.level */
CASE long register_reused(struct task *task)
{
	return ((const struct reading *)task->deadline)->level;
}

static APART void *next_object(struct account *account)
{
	return (void *)account->flags;
}

/* The second call overwrites the result of the first. */
/* Trap: struct reading.level */
CASE long result_overwritten(struct account *account)
{
	escape(find_account(1));
	return ((const struct reading *)next_object(account))->level;
}

/* Trap: struct quota.hard_limit */
/* Vague: long */
CASE long second_of_two_types(struct account *account, struct quota *quota, int which)
{
	return *(which ? &quota->hard_limit : &account->balance);
}

/* Trap: struct account.balance */
/* Vague: long */
CASE long first_of_two_types(struct account *account, struct quota *quota, int which)
{
	const void *object = account;

	if (which) {
		keep(which);
		object = quota;
	}
	return ((const long *)object)[2];
}

static APART void retire(struct task *task)
{
	escape(task);
}

/* The object is a task only on the branch that isn't taken. */
/* Trap: struct reading.sensor */
/* Vague: long */
CASE long cast_on_one_branch(void *object, int is_task)
{
	long first = *(const long *)object;

	if (is_task) {
		struct task *task = object;

		retire(task);
		keep(task->priority);
	}
	return first;
}

/* Trap: struct reading.level */
CASE long payload_after_header(const struct header *header)
{
	return ((const struct reading *)(header + 1))->level;
}

/* Trap: struct reading.level */
CASE long payload_at_distance(const struct header *header, size_t distance)
{
	return ((const struct reading *)((const char *)header + distance))->level;
}

/* clang gives `task` no location, and the access is too wide for a char. */
/* Trap: struct task.state */
CASE int wide_read_of_bytes(const char *arena, size_t offset)
{
	const struct task *task = (const struct task *)(arena + offset);

	return task->state;
}

/* Trap: struct header.size */
CASE long header_before_payload(const struct reading *reading)
{
	return ((const struct header *)reading)[-1].size;
}

/* Trap: struct task.id */
CASE long unnamed_container(struct link *link)
{
	return container_of(link, struct task, run)->id;
}

/* Trap: struct quota.used */
CASE long union_of_pointers(const struct holder *holder)
{
	return holder->to.quota->used;
}

static APART void redirect(void **object, void *target)
{
	*object = target;
}

/* The callee rewrites the stack slot. */
/* Trap: struct reading.level */
/* Vague: long */
CASE long slot_rewritten(struct account *account, void *target)
{
	void *object = account;

	redirect(&object, target);
	return ((const long *)object)[1];
}

/* The pointer is a header only the first time round. */
/* Trap: struct reading.level */
/* Vague: long */
CASE long type_changes_in_loop(const struct header *header, int hops)
{
	const void *at = header;

	while (hops-- > 0)
		at = (const void *)((const long *)at)[1];
	return (long)at;
}

struct tally {
	long count;
	long sum;
};

struct report {
	struct tally reads;
	struct tally writes;
	long errors;
};

APART void clear_tally(struct tally *tally)
{
	tally->count = tally->sum = 0;
}

/* Two members of one type are no array, and what follows them is not a third. */
/* Trap: struct report.errors */
/* Vague: long */
CASE long after_twin_members(void *object)
{
	clear_tally(object);
	clear_tally((struct tally *)object + 1);
	return ((const volatile long *)object)[4];
}

struct counted {
	int references;
};

struct bucket {
	long hash;
	long key;
	long value;
};

struct dictionary {
	struct counted head;
	int size;
	struct bucket buckets[];
};

/* A bucket's size is a multiple of the head's, but there is no array of heads. */
/* Trap: struct dictionary.buckets.key */
CASE long table_behind_head(const struct counted *head, size_t index)
{
	return ((const struct dictionary *)head)->buckets[index].key;
}

/* Trap: struct reading.level */
CASE long rows_behind_head(const struct counted *head, size_t index)
{
	return ((const struct reading *)(head + 2))[5 * index].level;
}

struct lexer {
	union {
		struct tally number;
		struct {
			struct tally value;
		} text;
		struct {
			struct tally body, flags;
		} pattern;
		struct {
			struct tally name;
		} word;
	} token;
};

/* No cast can name the lexer's union, whose kinds all begin with a tally. */
/* Trap: struct tally.sum */
CASE long second_of_array(const struct tally *tallies, const struct lexer *lexer)
{
	return tallies[1].sum + (lexer != NULL);
}

void run_traps(void)
{
	struct task *task = WARM(struct task);
	struct account *account = WARM(struct account);
	struct holder *holder = WARM(struct holder);
	struct header *header = WARM(struct header);

	task->deadline = (intptr_t)COLD(struct reading);
	keep(register_reused(task));
	account->flags = (intptr_t)COLD(struct reading);
	keep(result_overwritten(account));
	keep(second_of_two_types(account, COLD(struct quota), 1));
	keep(first_of_two_types(COLD(struct account), WARM(struct quota), 0));
	keep(cast_on_one_branch(COLD(struct reading), 0));
	keep(payload_after_header(evict(allocate(PAGE, 0))));
	keep(payload_at_distance(evict(allocate(PAGE, 0)), 64));
	keep(wide_read_of_bytes(COLD_ARRAY(char, 512), 128));
	keep(header_before_payload(evict((struct header *)allocate(PAGE, 0) + 1)));
	keep(unnamed_container(&COLD(struct task)->run));
	holder->to.quota = COLD(struct quota);
	keep(union_of_pointers(holder));
	keep(slot_rewritten(account, COLD(struct reading)));
	header->kind = (intptr_t)COLD(struct reading);
	keep(type_changes_in_loop(header, 2));
	struct report *report = allocate(sizeof(*report), offsetof(struct report, errors));

	evict(&report->errors);
	keep(after_twin_members(report));
	keep(table_behind_head(evict(allocate(PAGE, 0)), 3));
	keep(rows_behind_head(evict(allocate(PAGE, 0)), 3));
	keep(second_of_array(COLD_ARRAY(struct tally, 2), NULL));
}
