/* Cases about how a pointer gets to the instruction that uses it. */
#include <stdint.h>

#include "cases.h"

struct scheduler {
	long ticks;
	struct task *current;
	struct task *idle;
	struct task **table;
	struct link queue;
	void *context;
	struct task *(*pick)(struct scheduler *);
};

struct particle {
	double position[3];
	double velocity[3];
	long charge;
	int alive;
	int hits;
	long cell;
};

struct buffer {
	size_t length;
	char *data;
	int *counts;
};

/* Expect: struct task.deadline */
CASE long plain_parameter(const struct task *task)
{
	return task->deadline;
}

/* Expect: struct quota.hard_limit */
CASE long unnamed_chain(const struct scheduler *scheduler)
{
	return scheduler->current->owner->quota->hard_limit;
}

/* Expect: struct task.priority */
CASE int table_of_pointers(const struct scheduler *scheduler, unsigned hash)
{
	return scheduler->table[hash % 7]->priority;
}

/* Expect: struct account.balance */
CASE void seventh_argument(long a, long b, long c, long d, long e, long f, struct task *task)
{
	task->owner->balance = a + b * c + d * e + f;
}

/* More values live across the calls than there are callee-saved registers. */
/* Expect: struct quota.soft_limit */
CASE long spilled_across_calls(struct account *account, long a, long b, long c, long d, long e)
{
	long f = a * b, g = c * d;

	for (long i = 0; i < e; i++) {
		keep(a + i);
		keep(b ^ i);
		keep(c * i);
		keep(d - i);
		keep(f | i);
		keep(g & i);
	}
	return account->quota->soft_limit + a + b + c + d + f + g;
}

/* Expect: struct task.state */
CASE int conditional_move(struct task *first, struct task *second, long a, long b)
{
	return (a < b ? first : second)->state;
}

/* Expect: struct task.id */
CASE long agreeing_branches(struct scheduler *scheduler)
{
	return (scheduler->ticks ? scheduler->current : scheduler->idle)->id;
}

/* Expect: struct particle.charge */
CASE long indexed_loop(const struct particle *particles, int count)
{
	long total = 0;

	for (int i = 0; i < count; i++)
		total += particles[i].charge;
	return total;
}

/* Expect: struct particle.hits */
CASE void descending_loop(struct particle *particles, long count)
{
	while (count-- > 0)
		particles[count].hits = (int)count;
}

/* Expect: struct particle.cell */
CASE void loop_over_two_arrays(struct particle *particles, const struct task *tasks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		particles[i].cell = tasks[i].deadline >> 4;
}

/* Expect: struct particle.alive */
CASE long previous_element(const struct particle *end)
{
	return end[-1].alive;
}

/* Expect: struct account.flags */
CASE long call_result(long uid)
{
	return find_account(uid)->flags + 1;
}

static APART struct task *pick_idle(struct scheduler *scheduler)
{
	return scheduler->idle;
}

/* Expect: struct task.deadline */
CASE long indirect_call_result(struct scheduler *scheduler)
{
	return scheduler->pick(scheduler)->deadline - 1;
}

/* Expect: struct task.run.prev */
/* Vague: struct link.prev */
CASE void embedded_link(struct task *task, struct link *before)
{
	struct link *link = &task->run;

	link->prev = before;
}

/* Expect: struct task.priority */
CASE int named_container(struct link *link)
{
	struct task *task = container_of(link, struct task, run);

	return task->priority;
}

/* Expect: struct task.deadline */
CASE long walk_intrusive_list(struct scheduler *scheduler)
{
	long latest = 0;

	for (struct link *at = scheduler->queue.next; at; at = at->next) {
		const struct task *task = container_of(at, struct task, run);

		if (task->deadline > latest)
			latest = task->deadline;
	}
	return latest;
}

/* Expect: struct account.balance */
CASE long void_callback(void *argument)
{
	const struct account *account = argument;

	return account->balance;
}

/* Expect: struct quota.used */
CASE void void_member(struct scheduler *scheduler, long amount)
{
	struct quota *quota = scheduler->context;

	quota->used = amount;
}

/* Expect: struct task.state */
CASE void record_in_bytes(const char *arena, size_t offset)
{
	const struct task *task = (const struct task *)(arena + offset);

	keep(task->state);
	escape(task);
}

/* Expect: struct account.uid */
CASE long tagged_pointer(uintptr_t tagged)
{
	const struct account *account = (const struct account *)(tagged & ~(uintptr_t)7);

	return account->uid;
}

static APART void audit(const struct account *account)
{
	escape(account);
}

/* Only the later call says what the pointer is. */
/* Expect: struct account.flags */
CASE void typed_by_later_call(void *object)
{
	((struct account *)object)->flags = 1;
	audit(object);
	keep(0);
}

/* Expect: struct task.owner */
CASE struct task *typed_by_return(void **free_list, struct account *owner)
{
	void *block = *free_list;

	((struct task *)block)->owner = owner;
	return block;
}

/* Expect: char, via struct buffer.data */
CASE int last_byte(const struct buffer *buffer)
{
	return buffer->data[buffer->length - 1];
}

/* Expect: int, via struct buffer.counts */
CASE void count_in_histogram(struct buffer *buffer, unsigned char bucket)
{
	buffer->counts[bucket]++;
}

/* Expect: struct quota.hard_limit */
CASE long after_jump_table(struct task *task, int request)
{
	switch (request) {
	case 0:
		keep(task->id);
		return 1;
	case 1:
		return task->priority * 3L;
	case 2:
		escape(task->name);
		return 2;
	case 3:
		return task->owner->quota->hard_limit / 3;
	case 4:
		task->state = 4;
		return 0;
	case 5:
		return task->deadline ^ 5;
	default:
		return -1;
	}
}

/* The first turn is peeled, as a compiler does when it unrolls. */
/* Expect: struct quota.soft_limit */
CASE void unrolled_by_two(struct quota *quotas, long count)
{
	char *at = (char *)quotas, *end = (char *)(quotas + count);

	if (count & 1) {
		keep(quotas->used);
		at += sizeof(*quotas);
	}
	for (; at != end; at += 2 * sizeof(*quotas))
		keep(((struct quota *)at)[1].soft_limit);
}

static APART void overdrawn(struct account *account)
{
	keep(account->uid);
}

#define UNBOX(word) ((struct account *)((word) & (UINTPTR_MAX >> 16)))

/* Only the branch that is not taken names the type. */
/* Expect: struct account.balance */
CASE void boxed_pointer(uintptr_t word)
{
	if (UNBOX(word)->balance < 0)
		overdrawn(UNBOX(word));
	keep(0);
}

static APART __attribute__((cold)) void complain(long id)
{
	keep(id);
}

/* gcc moves the unlikely branch to a function of its own. */
/* Expect: struct account.flags */
CASE long in_cold_part(struct task *task)
{
	if (__builtin_expect(task->state < 0, 0)) {
		complain(task->id);
		task->owner->flags = task->id;
		complain(task->deadline);
	}
	return task->priority;
}

INLINE struct quota *quota_of(const struct task *task)
{
	return task->owner->quota;
}

INLINE long headroom(const struct quota *quota, long wanted)
{
	return quota->soft_limit - wanted;
}

/* Expect: struct quota.soft_limit */
CASE long inlined_helpers(const struct scheduler *scheduler, long wanted)
{
	return headroom(quota_of(scheduler->current), wanted);
}

static struct task *task_with_quota(void)
{
	struct task *task = WARM(struct task);

	task->owner = WARM(struct account);
	task->owner->quota = COLD(struct quota);
	return task;
}

static struct task *task_with_owner(void)
{
	struct task *task = WARM(struct task);

	task->state = -1;
	task->owner = COLD(struct account);
	return task;
}

static void run_scheduler_cases(void)
{
	struct scheduler *scheduler = WARM(struct scheduler);
	struct task *queued = allocate(sizeof(*queued), offsetof(struct task, deadline));

	scheduler->current = task_with_quota();
	keep(unnamed_chain(scheduler));
	scheduler->current = task_with_quota();
	keep(inlined_helpers(scheduler, 2));
	scheduler->table = WARM_ARRAY(struct task *, 7);
	scheduler->table[3] = COLD(struct task);
	keep(table_of_pointers(scheduler, 10));
	scheduler->idle = COLD(struct task);
	keep(agreeing_branches(scheduler));
	scheduler->idle = COLD(struct task);
	scheduler->pick = pick_idle;
	keep(indirect_call_result(scheduler));
	scheduler->queue.next = &queued->run;
	evict(&queued->deadline);
	keep(walk_intrusive_list(scheduler));
	scheduler->context = COLD(struct quota);
	void_member(scheduler, 5);
}

void run_flow(void)
{
	struct buffer buffer = { 9, COLD_ARRAY(char, 9), COLD_ARRAY(int, 256) };
	struct particle *particles = WARM_ARRAY(struct particle, 200);
	void *free_list = COLD(struct task);

	run_scheduler_cases();
	keep(plain_parameter(COLD(struct task)));
	seventh_argument(1, 2, 3, 4, 5, 6, task_with_owner());
	keep(spilled_across_calls(task_with_quota()->owner, 1, 2, 3, 4, 5));
	keep(conditional_move(WARM(struct task), COLD(struct task), 2, 1));
	evict(&particles[100]);
	keep(indexed_loop(particles, 200));
	evict(&particles[100]);
	descending_loop(particles, 200);
	evict(&particles[100]);
	loop_over_two_arrays(particles, WARM_ARRAY(struct task, 200), 200);
	keep(previous_element(COLD_ARRAY(struct particle, 4) + 4));
	keep(call_result(7));
	embedded_link(COLD(struct task), NULL);
	keep(named_container(&COLD(struct task)->run));
	keep(void_callback(COLD(struct account)));
	record_in_bytes(COLD_ARRAY(char, 512), 128);
	keep(tagged_pointer((uintptr_t)COLD(struct account) | 3));
	typed_by_later_call(COLD(struct account));
	escape(typed_by_return(&free_list, NULL));
	keep(last_byte(&buffer));
	count_in_histogram(&buffer, 'x');
	keep(after_jump_table(task_with_quota(), 3));
	unrolled_by_two(COLD_ARRAY(struct quota, 8), 8);
	boxed_pointer((uintptr_t)COLD(struct account) | (uintptr_t)1 << 60);
	keep(in_cold_part(task_with_owner()));
}
