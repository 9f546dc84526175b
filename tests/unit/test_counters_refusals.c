#include <errno.h>

#include "tests/support/fake_recording.h"

#define assert_refused(run, list, cause, remedy)                                                   \
	do {                                                                                       \
		assert_fails(fake_record(run, list), cause);                                       \
		assert_fails(fake_record(run, list), remedy);                                      \
	} while (0)

TEST(paranoid_levels)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	fake_become_user(run.fake, 4);
	assert_refused(&run, NULL, "perf_event_paranoid is 4", "perf_event_paranoid=2");
	fake_become_user(run.fake, 3);
	assert_refused(&run, "mem-loads", "perf_event_paranoid is 3", "CAP_PERFMON");
	fake_become_user(run.fake, 2);
	assert_refused(&run, "cycles:k", "cycles:k: kernel.perf_event_paranoid is 2", "modifier k");
	run.scope.pids.count = 0;
	fake_become_user(run.fake, 1);
	assert_refused(&run, NULL, "all CPUs: kernel.perf_event_paranoid is 1", "leave out -a");
	fake_become_user(run.fake, 0);
	assert_ok(fake_record(&run, NULL));
}

TEST(sandboxes)
{
	FAKE_RECORDING(run, FAKE_VM);

	run.fake->blocked_with = EPERM;
	assert_refused(&run, NULL, "seccomp", "--cap-add PERFMON");
	run.fake->blocked_with = ENOSYS;
	assert_refused(&run, NULL, "has no perf_event_open", "CONFIG_PERF_EVENTS");
	run.fake->blocked_with = EACCES;
	assert_refused(&run, NULL, "security policy", "audit log");
}

TEST(targets)
{
	FAKE_RECORDING(run, FAKE_VM);

	fake_become_user(run.fake, 2);
	fake_add_thread(run.fake, 1, (struct fake_thread){ .tid = 1, .is_foreign = true });
	vector_push(&run.scope.pids, 1);
	assert_refused(&run, NULL, "process 1: it belongs to another user", "run as root");
	run.scope.pids.at[1] = 555;
	assert_fails(fake_record(&run, NULL), "process 555: there is no such process");
	run.scope.pids.count = 0;
	vector_push(&run.scope.tids, 0);
	assert_fails(fake_record(&run, NULL), "thread 0: there is no such thread");
	vector_push(&run.scope.cpus, 4);
	assert_refused(&run, NULL, "CPU 4: it is offline", "cpu4/online");
	run.scope.cpus.at[0] = 5;
	assert_refused(&run, NULL, "CPU 5: there is no such CPU", "online is 3");
}

TEST(missing_hardware)
{
	FAKE_RECORDING(bare, FAKE_VM);
	FAKE_RECORDING(guest, FAKE_VM_WITH_PMU);
	FAKE_RECORDING(hybrid, FAKE_ALDER_LAKE);

	assert_refused(&bare, "cycles", "no hardware counters", "-e cpu-clock");
	assert_refused(&bare, "r1a8", "no hardware counters", "-e cpu-clock");
	assert_refused(&bare, "tsc", "can count it, but can't sample", "--list");
	assert_refused(&guest, "cycles:pp", "precision level 2", "modifier P");
	assert_refused(&guest, "LLC-prefetches", "doesn't have this event", "--list");
	assert_refused(&hybrid, "node-loads", "CPU 2 doesn't have this event", "cpu_core/NAME/");
}

TEST(exhausted_resources)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	assert_refused(&run, "{r1,r2,r3,r4,r5}", "r5: its group doesn't fit", "split the group");
	assert_refused(&run, "mem:8,mem:16,mem:24,mem:32,mem:40", "no debug register", "fewer");
	assert_refused(&run, "mem:0x1001/8", "can't set such a breakpoint", "divides the address");
	run.fake->most_files = 6;
	assert_refused(&run, "cycles", "too many open files", "ulimit -Hn");
}

TEST(ibs)
{
	FAKE_RECORDING(run, FAKE_ZEN4);

	assert_refused(&run, "ibs_op//u", "can't tell user space", "leave out the modifiers");
	run.fake->version = 601;
	assert_refused(&run, "ibs_op//", "before Linux 6.2", "add -a");
	fake_become_user(run.fake, 2);
	assert_refused(&run, "cycles:pp", "IBS can't leave out the kernel", "run as root");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paranoid_levels),
		cmocka_unit_test(sandboxes),
		cmocka_unit_test(targets),
		cmocka_unit_test(missing_hardware),
		cmocka_unit_test(exhausted_resources),
		cmocka_unit_test(ibs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
