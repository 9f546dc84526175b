#include "record/tracer/stops.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "record/tracer/privileges.h"
#include "record/tracer/transfers.h"

enum {
	SYSTEM_CALL_STOP = SIGTRAP | 0x80,
	LONGEST_SEIZING_US = 100000,
	MOST_CARRIED = 6, /* looks' worth of time */
	MOST_RESTARTS = 16,
	USER_TIME_STEP_NS = 10000000,
	MOST_OWED_NS = 3 * USER_TIME_STEP_NS,
};

/*
 * PTRACE_SEIZE waits for an exec in the same process, which waits for the other threads to be
 * reaped, some perhaps by us. Only a signal gets us out, and the call would restart after it.
 */
static sigjmp_buf after_seizing;
static volatile sig_atomic_t is_seizing;

static void give_up_seizing(int number)
{
	if (is_seizing)
		siglongjmp(after_seizing, number);
}

void stops_init(void)
{
	struct timeval interval = { .tv_usec = LONGEST_SEIZING_US };

	sigaction(SIGALRM,
		  &(struct sigaction){ .sa_handler = give_up_seizing,
				       .sa_flags = SA_RESTART | SA_NODEFER },
		  NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ interval, interval }, NULL);
}

/* Whether it worked shows at the next request, as it may have though it was given up. */
static bool seize_unless_forbidden(uint32_t tid)
{
	if (sigsetjmp(after_seizing, 0)) {
		is_seizing = false;
		return true;
	}
	is_seizing = true;
	bool is_allowed =
		!ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC) ||
		errno != EPERM;

	is_seizing = false;
	return is_allowed;
}

bool stops_request(struct stops *stops, struct member *member)
{
	if (!seize_unless_forbidden(member->key))
		return false;
	if (!ptrace(PTRACE_INTERRUPT, member->key, 0, 0))
		member->seized_at = now_ns();
	stops->imminent += placement_note(stops->placement, member->state.cpu);
	return true;
}

static void forget_hold(struct member *member)
{
	member->seized_at = 0;
	member->repeats_exec = false;
	free(TAKE(member->transfer));
}

void stops_check_hold(struct member *member)
{
	member->seized_at = now_ns();
	if (probe_status_number(member->key, "TracerPid", 10) != (uint64_t)getpid())
		forget_hold(member);
}

/*
 * A sample stands for the CPU time since the thread's last stop, in whole periods. Those are one
 * unless a tick was missed, or the thread had to share its CPU.
 */
static uint64_t take_periods(struct member *member, const struct link *link)
{
	int64_t period = link->period;

	if (member->unsampled < period / 4)
		return 0;
	int64_t taken = MAX((member->unsampled + period / 4) / period, 1) * period;

	member->unsampled -= taken;
	return taken;
}

/* Of a thread that is stopped. */
static uint64_t count_time(struct member *member, const struct link *link)
{
	probe_read_clock(&member->probe, &member->idle);
	return member_count_time(member, member->idle, link);
}

/* Whether its samples add up to less than the kernel's count of its user time, of late. */
static bool is_owed_time(struct member *member)
{
	int64_t user_time = member->state.user_time + USER_TIME_STEP_NS / 2;

	member->user_time_sampled = MIN(MAX(member->user_time_sampled, user_time - MOST_OWED_NS),
					user_time + MOST_OWED_NS);
	return member->user_time_sampled < user_time;
}

/*
 * A stop in the kernel stands for the time before it, which is then left out. But a thread that
 * waits for a CPU is mostly in the kernel, however it spends its time: it has just woken, or a
 * system call woke another or found its slice used up. While it is owed user time, it loses only
 * what it ran after the tick, and what would make too heavy a sample.
 */
static void drop_kernel_time(struct member *member, const struct link *link)
{
	int64_t since_tick = member->idle.time - MIN(member->time_when_seized, member->idle.time);
	int64_t most = (int64_t)link->period * MOST_CARRIED * MAX(member->pause, 1);

	if (is_owed_time(member))
		member->unsampled = MAX(MIN(member->unsampled - since_tick, most), 0);
	else
		take_periods(member, link);
}

/* A long call that loses its work at each stop, as fallocate() can, gets ever more time. */
static void allow_for_restarts(struct stops *stops, struct member *member, int64_t call)
{
	member->restarts = call >= 0 && call == member->restarted_call
				   ? MIN(member->restarts + 1, MOST_RESTARTS)
				   : 0;
	member->restarted_call = call;
	member->next_look = MAX(member->next_look, stops->tick + BIT(member->restarts));
}

static void read_mappings(struct family *family, struct member *member)
{
	if (family_observe(family, member))
		mappings_read(&member->process->mappings, family->outbox, member->process->pid,
			      member->key, member->state.mapped_bytes);
}

/* Leaves the period 0 if the thread was in the kernel. It is still stopped. */
static void read_sample(struct stops *stops, struct member *member, const struct tracee *tracee,
			struct traced_sample *sample)
{
	struct outbox *outbox = stops->family->outbox;
	struct relative *process = member->process;
	int64_t call = tracee->call.number;
	uint64_t ran = count_time(member, outbox->link);
	bool restarts = tracee_restarts(tracee) || tracee->result == -EINTR;

	member->unsampled += ran;
	member->calls = member->calls << 1 | (call >= 0);
	allow_for_restarts(stops, member, restarts && ran >= outbox->link->period / 2 ? call : -1);
	if (call >= 0 || tracee_has_faulted(tracee, &member->probe, &member->state)) {
		drop_kernel_time(member, outbox->link);
		return;
	}
	sample->period = take_periods(member, outbox->link);
	if (!sample->period)
		return;
	member->user_time_sampled += (int64_t)sample->period;
	/* Once it runs again, it may exit before its mappings have been read. */
	if (!mappings_have_code_at(&process->mappings, tracee_ip(tracee)))
		read_mappings(stops->family, member);
	vector_resize(&stops->stack, outbox->link->stack_bytes);
	if (stops->stack.count)
		stops->stack.count = tracee_read_memory(tracee, tracee_stack_pointer(tracee),
							stops->stack.at, stops->stack.count);
	sample->stack = cursor_over(stops->stack.at, stops->stack.count);
}

static void send_sample(struct stops *stops, struct member *member, struct traced_sample *sample,
			uint64_t ip)
{
	struct outbox *outbox = stops->family->outbox;
	struct relative *process = member->process;
	uint64_t image = process->image;

	if (outbox->link->state != LINK_SAMPLING)
		return;
	if (!outbox_takes_samples(outbox)) {
		outbox->link->lost += sample->period / outbox->link->period;
		return;
	}
	if (mappings_are_stale(&process->mappings, member->key, ip, member->state.mapped_bytes))
		read_mappings(stops->family, member);
	sample->pid = process->pid;
	sample->tid = member->key;
	sample->cpu = member->state.cpu;
	/* Since it was detached, it may have gone on to another program. */
	if (process->image == image)
		outbox_add_sample(outbox, sample);
}

struct stop {
	uint32_t tid;
	int signal;	    /* that it is about to get, or 0 */
	bool is_group_stop; /* as by SIGSTOP */
};

/* Whether it would have cut a system call short without us. */
static bool is_real_interruption(struct stop stop)
{
	return stop.is_group_stop ||
	       (stop.signal && probe_status_number(stop.tid, "SigCgt", 16) & BIT(stop.signal - 1));
}

/* Stays on as the tracer only if there is more to mend. */
static void resume(struct member *member, struct stop stop)
{
	bool stays = member && (member->transfer || member->repeats_exec);

	ptrace(stays ? PTRACE_SYSCALL : PTRACE_DETACH, stop.tid, 0, stop.signal);
	if (member && !stays)
		forget_hold(member);
}

/*
 * Most calls restart after a stop, but epoll_wait() and a few more fail with EINTR. With this
 * result they do only if a handler runs. close() has done its work by then, and must not restart.
 * A kernel that has forgotten the call is past looking at its result.
 */
static void mend_call(struct member *member, struct stop stop, const struct tracee *tracee)
{
	int64_t call = tracee->call.number;

	if (call < 0 || call == SYS_close || is_real_interruption(stop))
		return;
	if (tracee->result == -EINTR && !tracee->places->call_made_set)
		tracee_set_result(*tracee, -ERESTARTNOHAND);
	else if (member)
		member->transfer = transfer_begin(tracee);
}

static void handle_first_stop(struct stops *stops, struct member *member, struct stop stop)
{
	struct tracee tracee;
	struct traced_sample sample = { .registers = tracee.registers };

	if (tracee_read(stop.tid, &tracee)) {
		if (member)
			read_sample(stops, member, &tracee, &sample);
		mend_call(member, stop, &tracee);
	}
	resume(member, stop);
	if (member && sample.period)
		send_sample(stops, member, &sample, tracee_ip(&tracee));
}

/* A thread that execs takes the first one's tid. */
static void handle_exec(struct stops *stops, struct member *member, uint32_t tid)
{
	unsigned long former_tid = 0;

	ptrace(PTRACE_GETEVENTMSG, tid, 0, &former_tid);
	struct member *former = family_find(stops->family, former_tid);

	if (former && former != member)
		family_remove(stops->family, former);
	if (member) {
		forget_hold(member);
		count_time(member, stops->family->outbox->link);
		member->repeats_exec = privileges_are_due(tid);
		member->seized_at = now_ns();
	}
	resume(member, (struct stop){ .tid = tid });
}

/* The rest of the call was time in the kernel, which no later sample stands for. */
static void finish_transfer(struct stops *stops, struct member *member)
{
	free(TAKE(member->transfer));
	count_time(member, stops->family->outbox->link);
}

static void handle_call_stop(struct stops *stops, struct member *member, uint32_t tid)
{
	struct tracee tracee;

	if (member && member->repeats_exec) {
		if (tracee_read(tid, &tracee))
			privileges_repeat_exec(&tracee);
		member->repeats_exec = false;
	} else if (member && member->transfer && !transfer_continue(member->transfer)) {
		finish_transfer(stops, member);
	}
	resume(member, (struct stop){ .tid = tid });
}

void stops_handle(struct stops *stops, uint32_t tid, int status)
{
	struct member *member = family_find(stops->family, tid);
	int event = status >> 16, signal = WSTOPSIG(status);
	struct stop stop = { tid, event ? 0 : signal,
			     event == PTRACE_EVENT_STOP && signal != SIGTRAP };

	stops->imminent--;
	if (event == PTRACE_EVENT_EXEC) {
		handle_exec(stops, member, tid);
	} else if (signal == SYSTEM_CALL_STOP) {
		handle_call_stop(stops, member, tid);
	} else if (member && member->transfer) {
		if (is_real_interruption(stop)) {
			transfer_end(member->transfer);
			finish_transfer(stops, member);
		}
		resume(member, stop);
	} else {
		handle_first_stop(stops, member, stop);
	}
}
