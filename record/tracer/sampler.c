#include "record/tracer/sampler.h"

#include <linux/sched/types.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "record/command.h"
#include "record/tracer/stops.h"

#define LONG_HOLD (100 * NS_PER_MS)
#define LONGEST_LEAVING NS_PER_SECOND
#define IDLE_TICK (100 * NS_PER_MS)

enum {
	LOOKS_A_TICK = 48,  /* at active threads, and as many at idle ones */
	FREQUENT_CALLS = 2, /* in 16 stops */
	LONGEST_SPIN_NS = 50000,
	SHORTEST_SLICE_NS = 100000,
};

struct sampler {
	struct link *link;
	struct outbox outbox;
	struct family family;
	struct stops stops;
	size_t active_count; /* at the last tick */
	pid_t command;	     /* 0 once it has ended */
	int channel;
	sigset_t awaited;
};

static void omit(struct sampler *sampler, struct member *member, struct thread_clock clock,
		 enum omission why)
{
	sampler->link->omitted[why] += member_count_time(member, clock, sampler->link);
}

/* Between its fork and its exec, a child may be about to ask its parent to trace it. */
static bool is_too_young(const struct sampler *sampler, const struct member *member,
			 struct thread_clock clock)
{
	return !member->state.has_execed && member->key == member->process->pid &&
	       (clock.time < sampler->link->period || member->key == (uint32_t)sampler->command);
}

static void stop_if_allowed(struct sampler *sampler, struct member *member,
			    struct thread_clock clock)
{
	enum image_kind image = member->state.image_kind;

	if (image == IMAGE_NONE || is_too_young(sampler, member, clock))
		return;
	member->time_when_seized = clock.time;
	if (family_expects_rival(&sampler->family, member))
		omit(sampler, member, clock, OMITTED_FOR_DEBUGGER);
	else if (image == IMAGE_32_BIT)
		omit(sampler, member, clock, OMITTED_32_BIT);
	else if (image == IMAGE_PROTECTED || !stops_request(&sampler->stops, member))
		omit(sampler, member, clock, OMITTED_PROTECTED);
}

/* With thousands of threads, each is looked at less often; and an idle one, ever less. */
static void put_off(struct sampler *sampler, struct member *member, bool is_active)
{
	size_t count = sampler->family.members.count - sampler->family.gone;

	member->is_active = is_active;
	member->pause = is_active ? howmany(sampler->active_count + 1, LOOKS_A_TICK)
				  : MIN(2 * member->pause + 1, howmany(count, LOOKS_A_TICK));
	member->next_look = sampler->stops.tick + member->pause;
}

/* False if it has gone. One that hasn't run since it was last seen costs a single reading. */
static bool look_at(struct sampler *sampler, struct member *member, bool samples)
{
	struct thread_clock clock;

	if (!probe_read_clock(&member->probe, &clock))
		return false;
	bool has_run = !clock.turns || clock.turns != member->idle.turns ||
		       clock.time != member->idle.time;

	if (has_run && !family_observe(&sampler->family, member))
		return false;
	put_off(sampler, member, has_run || member->state.is_runnable);
	bool is_in_reach = !has_run || !samples ||
			   __builtin_popcount(member->calls) < FREQUENT_CALLS ||
			   placement_visit(sampler->stops.placement, member->state.cpu,
					   clock.time - MIN(member->counted, clock.time));

	if (!member->state.is_runnable)
		member->idle = clock;
	else if (has_run && samples && is_in_reach)
		stop_if_allowed(sampler, member, clock);
	return true;
}

static void tick(struct sampler *sampler, bool samples)
{
	uint64_t now = now_ns();
	size_t active_count = 0;

	sampler->stops.tick++;
	sampler->stops.imminent = 0;
	if (sampler->link->follows_children)
		family_update(&sampler->family);
	vector_each(member, &sampler->family.members) {
		if (!member->process)
			continue;
		active_count += member->is_active && !member->seized_at;
		if (member->seized_at && member->seized_at + LONG_HOLD < now)
			stops_check_hold(member);
		if (!member->seized_at && member->next_look <= sampler->stops.tick &&
		    !look_at(sampler, member, samples))
			family_remove(&sampler->family, member);
	}
	sampler->active_count = active_count;
}

/* Whether leaving now could show in a thread. One that hasn't stopped for long may be a zombie. */
static bool has_work_left(const struct sampler *sampler, uint64_t since)
{
	vector_each(member, &sampler->family.members)
		if (member->process && member->seized_at &&
		    (member->transfer || now_ns() < since + LONGEST_LEAVING))
			return true;
	return false;
}

/* 0 if there is none. For a stop, the usage would cost a pass over all threads of its process. */
static pid_t next_news(struct command_ending *ret)
{
	siginfo_t next = { 0 };

	if (waitid(P_ALL, 0, &next, WEXITED | WNOHANG | WNOWAIT | __WALL) || !next.si_pid)
		return 0;
	pid_t tid = wait4(next.si_pid, &ret->status, WNOHANG | __WALL,
			  next.si_code == CLD_TRAPPED ? NULL : &ret->usage);

	return tid > 0 ? tid : next_news(ret);
}

static void take_news(struct sampler *sampler)
{
	struct command_ending ending = { 0 };

	for (pid_t tid; (tid = next_news(&ending));) {
		struct member *member = family_find(&sampler->family, tid);

		if (WIFSTOPPED(ending.status)) {
			stops_handle(&sampler->stops, tid, ending.status);
			continue;
		}
		if (member)
			family_remove(&sampler->family, member);
		if (tid != sampler->command)
			continue;
		sampler->command = 0;
		ending.time = now_ns();
		ending.keeper_stays = has_work_left(sampler, ending.time);
		send(sampler->channel, &ending, sizeof(ending), MSG_NOSIGNAL);
		if (getppid() == sampler->link->recorder)
			kill(sampler->link->recorder, SIGCHLD);
	}
}

/* Waking from a sleep would take about as long again as the rest of a stop. */
static void await_quick_stops(struct sampler *sampler)
{
	for (uint64_t end = now_ns() + LONGEST_SPIN_NS;
	     sampler->stops.imminent > 0 && now_ns() < end;)
		take_news(sampler);
}

/* What the command sends to its parent is meant for prec. */
static void wait_until(struct sampler *sampler, uint64_t time)
{
	uint64_t left = time - MIN(time, now_ns());
	siginfo_t info;
	int number = sigtimedwait(&sampler->awaited, &info,
				  &(struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND });

	if (number == SIGCHLD)
		take_news(sampler);
	else if (number > 0 && info.si_code == SI_USER && getppid() == sampler->link->recorder &&
		 family_find(&sampler->family, info.si_pid))
		sigqueue(sampler->link->recorder, number, (union sigval){ 0 });
}

/*
 * A stopped or killed tracer would hold a thread up, so no signal from a terminal reaches it. It
 * keeps no pipe open. Its short time slice lets it preempt at once, from Linux 6.12.
 */
static void settle_in(struct sampler *sampler)
{
	static const int awaited[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGUSR2 };
	struct sched_attr schedule = { 0 };
	sigset_t blocked;

	sigfillset(&blocked);
	sigdelset(&blocked, SIGALRM);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	sigemptyset(&sampler->awaited);
	for (size_t i = 0; i < ARRAY_SIZE(awaited); i++)
		sigaddset(&sampler->awaited, awaited[i]);
	prctl(PR_SET_NAME, "prec-sampler");
	prctl(PR_SET_TIMERSLACK, 1);
	if (!syscall(SYS_sched_getattr, 0, &schedule, sizeof(schedule), 0)) {
		schedule.sched_runtime = SHORTEST_SLICE_NS;
		syscall(SYS_sched_setattr, 0, &schedule, 0);
	}
	sampler->channel = dup2(sampler->channel, STDERR_FILENO + 1);
	closefrom(sampler->channel + 1);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		close(fd);
	probes_init();
	stops_init();
}

void sampler_run(void *context, pid_t command, int channel)
{
	struct link *link = context;
	struct sampler sampler = { link, { .link = link }, .command = command, .channel = channel };
	uint64_t period_start = now_ns(), next_tick = period_start;

	settle_in(&sampler);
	family_init(&sampler.family, &sampler.outbox, command);
	sampler.stops = (struct stops){ &sampler.family, .placement = placement_create() };
	take_news(&sampler);
	while (sampler.command && getppid() == link->recorder) {
		enum link_state state = link->state;
		uint64_t now = now_ns(), period = link->period;

		if (now >= next_tick) {
			if (period && state != LINK_OVER) {
				tick(&sampler, state == LINK_SAMPLING);
				await_quick_stops(&sampler);
				placement_move(sampler.stops.placement, sampler.stops.tick);
			}
			period = state == LINK_OVER ? IDLE_TICK : period ?: NS_PER_MS;
			period_start = MAX(period_start + period, now_ns());
			/* Stops hold a loop up, and so would pull it into step with even ticks. */
			next_tick = period_start + (uint64_t)random() % period;
		}
		wait_until(&sampler, next_tick);
	}
	link->state = LINK_OVER;
	for (uint64_t since = now_ns(); has_work_left(&sampler, since);)
		wait_until(&sampler, now_ns() + IDLE_TICK);
	_exit(0);
}
