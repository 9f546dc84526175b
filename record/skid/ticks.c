#include "record/skid/ticks.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "record/counters/counters.h"
#include "record/counters/self_sampler.h"
#include "record/counters/traced_child.h"
#include "record/tracer/tracee.h"

#define MOST_CPU_TIME (2 * NS_PER_SECOND)
#define LONGEST_PAUSE (4 * NS_PER_SECOND)

enum {
	TICKS_WANTED = 100,
	ENOUGH_IF_ALIKE = 25,
	STEPS_BETWEEN_LOOKS = 1 << 15,
	PATIENCE = 20, /* times the CPU time that the ticks should take */
	USUAL_PAUSE_NS = 100000,
};

static struct error *too_few(const u64_vector *ticks)
{
	return error_new("only %zu of %d ticks came", ticks->count, TICKS_WANTED);
}

struct error *ticks_by_timer(const struct machine *machine, struct skid_loop loop,
			     u64_vector *ticks)
{
	AUTO(self_sampler_close) struct self_sampler sampler = { 0 };
	struct perf_event_attr attr = machine_modest_attr();

	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.sample_type = PERF_SAMPLE_IP;
	attr.sample_period = NS_PER_SECOND / MIN(machine->max_rate, DEFAULT_FREQUENCY);
	if (!self_sampler_start(machine, attr, &sampler))
		return error_from_errno(errno, "cannot start a timer");
	uint64_t deadline = clock_ns(CLOCK_THREAD_CPUTIME_ID) +
			    MIN(attr.sample_period * TICKS_WANTED * PATIENCE, MOST_CPU_TIME);

	while (ticks->count < TICKS_WANTED && clock_ns(CLOCK_THREAD_CPUTIME_ID) < deadline) {
		arch_of_host()->run_skid_loop(&loop, STEPS_BETWEEN_LOOKS);
		self_sampler_read(&sampler, ticks);
	}
	return ticks->count < TICKS_WANTED / 2 ? too_few(ticks) : NULL;
}

static void loop_for_ever(void *loop)
{
	arch_of_host()->run_skid_loop(loop, UINT64_MAX);
}

static bool glimpse(pid_t child, struct tracee *ret)
{
	int status;

	return !ptrace(PTRACE_INTERRUPT, child, 0, 0) && waitpid(child, &status, 0) == child &&
	       tracee_read(child, ret) && !ptrace(PTRACE_CONT, child, 0, 0);
}

/* On a busy machine each stop waits twice for a CPU, so a plain case ends early. */
static bool are_enough(const u64_vector *ticks)
{
	size_t alike = 0;

	vector_each(tick, ticks)
		alike += *tick == ticks->at[0];
	return ticks->count >= (alike == ticks->count ? ENOUGH_IF_ALIKE : TICKS_WANTED);
}

/* A child that waited for a CPU is found as it was left, which is no new tick. */
static struct error *interrupt_repeatedly(pid_t child, u64_vector *ticks)
{
	struct tracee last = { 0 }, now = { 0 };

	for (uint64_t pause = USUAL_PAUSE_NS; !are_enough(ticks); last = now) {
		if (pause > LONGEST_PAUSE)
			return too_few(ticks);
		nanosleep(&(struct timespec){ pause / NS_PER_SECOND, pause % NS_PER_SECOND }, NULL);
		if (!glimpse(child, &now))
			return error_from_errno(errno, "cannot stop a child by ptrace");
		bool has_run = memcmp(last.registers, now.registers, sizeof(now.registers)) != 0;

		/* The first stop may come before the loop has begun. */
		if (has_run && last.tid)
			vector_push(ticks, tracee_ip(&now));
		pause = has_run ? USUAL_PAUSE_NS : 2 * pause;
	}
	return NULL;
}

struct error *ticks_by_ptrace(struct skid_loop loop, u64_vector *ticks)
{
	AUTO(traced_child_end) pid_t child = 0;
	int failure = traced_child_start(loop_for_ever, &loop, &child);

	if (failure)
		return error_from_errno(failure, "cannot trace a child");
	return interrupt_repeatedly(child, ticks);
}
