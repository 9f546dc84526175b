#include <errno.h>

#include "common/arch/arch.h"
#include "record/inspect/inspect.h"
#include "tests/support/fake_kcore.h"
#include "tests/support/unit.h"

#define assert_lacks(text, part) assert_null(strstr(text, part))

static char *list_events(const struct fake_kernel *fake)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	inspect_list_events(&fake->kernel, out);
	fclose(out);
	assert_int_equal(fake->enable_count, 0);
	return text;
}

static char *check_machine(const struct fake_kernel *fake, bool can_record)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_int_equal(inspect_machine(&fake->kernel, out), can_record);
	fclose(out);
	assert_int_equal(fake->enable_count, 0);
	return text;
}

TEST(a_virtual_machine_lists_only_what_it_can_sample)
{
	FAKE_KERNEL(fake, FAKE_VM);
	AUTO_FREE char *text = list_events(fake);

	assert_contains(text, "  mem-stores  (source: timer)\n");
	assert_contains(text, "Software events:\n  cpu-clock\n");
	assert_contains(text, "context-switches");
	assert_contains(text, "mem:ADDR");
	assert_contains(text, "mount -t tracefs");
	assert_lacks(text, "cycles");
	assert_lacks(text, "rNNN");
	assert_lacks(text, "tsc");
}

TEST(a_hybrid_machine_lists_its_pmus_and_tracepoints)
{
	FAKE_KERNEL(fake, FAKE_ALDER_LAKE);

	fake_write(fake, "1", "sys/kernel/tracing/events/sched/sched_switch/id");
	fake_write(fake, "0", "sys/kernel/tracing/events/sched/enable");
	AUTO_FREE char *text = list_events(fake);

	assert_contains(text, "(source: pebs)");
	assert_contains(text, "Hardware events:\n  cycles\n");
	assert_contains(text, "  L1-dcache-load-misses\n");
	assert_contains(text, "  cpu_core/node-loads/\n");
	assert_contains(text, "  cpu_atom/mem-loads/\n");
	assert_contains(text, "Tracepoints:\n  sched:sched_switch\n");
	assert_lacks(text, "prefetch");
	assert_lacks(text, ".scale");
	assert_lacks(text, "sched:enable");
}

TEST(the_list_depends_on_the_user)
{
	FAKE_KERNEL(fake, FAKE_ZEN4);
	AUTO_FREE char *as_root = list_events(fake);

	fake_become_user(fake, 2);
	AUTO_FREE char *as_user = list_events(fake);

	fake_become_user(fake, 3);
	AUTO_FREE char *shut_out = list_events(fake);

	assert_contains(as_root, "(source: ibs)");
	assert_contains(as_root, "ibs_op//");
	assert_contains(as_user, "(source: timer)");
	assert_lacks(as_user, "ibs_op//");
	assert_lacks(as_user, "context-switches");
	assert_contains(shut_out, "No events:\n  kernel.perf_event_paranoid is 3");
}

TEST(root_on_hardware_has_everything)
{
	FAKE_KERNEL(fake, FAKE_SAPPHIRE_RAPIDS);

	fake_write(fake, "1", "sys/kernel/tracing/events/sched/sched_switch/id");
	fake_write(fake, "", "sys/kernel/btf/vmlinux");
	fake_write_kcore(fake, "some code", 8);
	AUTO_FREE char *text = check_machine(fake, true);

	assert_string_equal(
		text,
		"Your own commands   yes, with cycles:P by default\n"
		"Kernel samples      yes\n"
		"All CPUs (-a)       yes, 4 online\n"
		"Kernel symbols      yes\n"
		"Kernel code         yes, from /proc/kcore\n"
		"Kernel BTF          yes\n"
		"Hardware counters   yes, with precise samples\n"
		"Memory source       pebs\n"
		"                    for shares of all busy time, use --memory-source timer\n"
		"Timer skid          one instruction: a tick reports the one after a stall\n"
		"                    of 100 ticks, 0 were on a stalled load and 100 just after it\n"
		"Tracepoints         yes, 1\n"
		"BPF                 no: this kernel has none\n"
		"                    until then, short processes get too few samples\n"
		"Highest rate        100000 Hz\n");
}

TEST(each_missing_thing_has_its_remedy)
{
	FAKE_KERNEL(fake, FAKE_ZEN4);

	fake_become_user(fake, 2);
	fake_set_max_rate(fake, 1000);
	AUTO_FREE char *text = check_machine(fake, true);

	assert_contains(text, "Kernel samples      no: kernel.perf_event_paranoid is 2\n");
	assert_contains(text, "sysctl kernel.perf_event_paranoid=0");
	assert_contains(text, "kptr_restrict=0");
	assert_contains(text, "Kernel code         no: /proc/kallsyms hides where");
	assert_contains(text, "CONFIG_DEBUG_INFO_BTF");
	assert_contains(text, "ibs won't open");
	assert_contains(text, "mount -t tracefs");
	assert_contains(text, "perf_event_max_sample_rate=100000");
}

TEST(both_agree_with_a_recording_about_hardware_that_gives_nothing)
{
	FAKE_KERNEL(silent, FAKE_SKYLAKE);
	FAKE_KERNEL(old, FAKE_ZEN4);

	silent->is_silent = true;
	old->version = 515;
	AUTO_FREE char *silent_check = check_machine(silent, true);
	AUTO_FREE char *silent_list = list_events(silent);
	AUTO_FREE char *old_check = check_machine(old, true);
	AUTO_FREE char *old_list = list_events(old);

	assert_contains(silent_check, "with cpu-clock by default");
	assert_contains(silent_check, "Hardware counters   no: the PMU opens but never interrupts");
	assert_contains(silent_check, "Memory source       timer");
	assert_contains(silent_list, "(source: timer)");
	assert_lacks(silent_list, "cycles");
	assert_contains(old_check, "Memory source       timer");
	assert_contains(old_list, "(source: timer)");
}

TEST(the_check_measures_the_skid_on_any_cpu)
{
	FAKE_KERNEL(fake, FAKE_VM);

	fake->ticks = (struct fake_ticks){ .elsewhere = 100 };
	AUTO_FREE char *emulated = check_machine(fake, true);

	assert_contains(emulated, "Timer skid          inconclusive");
	assert_contains(emulated, "no member is named from a timer");
	fake->ticks = (struct fake_ticks){ .on_load = 100 };
	AUTO_FREE char *stalled = check_machine(fake, true);

	assert_contains(stalled, "Timer skid          none");
	assert_lacks(stalled, "member");
	fake_write(fake, "vendor_id : AuthenticAMD\ncpu family : 25\nmodel : 1", "proc/cpuinfo");
	AUTO_FREE char *posing = check_machine(fake, true);

	assert_contains(posing, "Timer skid          none");
	if (arch_of_host()->usual_skid)
		assert_contains(posing, "may name wrong members");
}

TEST(a_container_that_blocks_the_call_fails_the_check)
{
	FAKE_KERNEL(fake, FAKE_VM);

	fake->blocked_with = EPERM;
	AUTO_FREE char *text = check_machine(fake, false);

	assert_contains(text, "Your own commands   no: perf_event_open is blocked");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_virtual_machine_lists_only_what_it_can_sample),
		cmocka_unit_test(a_hybrid_machine_lists_its_pmus_and_tracepoints),
		cmocka_unit_test(the_list_depends_on_the_user),
		cmocka_unit_test(root_on_hardware_has_everything),
		cmocka_unit_test(each_missing_thing_has_its_remedy),
		cmocka_unit_test(both_agree_with_a_recording_about_hardware_that_gives_nothing),
		cmocka_unit_test(the_check_measures_the_skid_on_any_cpu),
		cmocka_unit_test(a_container_that_blocks_the_call_fails_the_check),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
