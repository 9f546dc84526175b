#include <linux/hw_breakpoint.h>

#include "common/base/buffer.h"
#include "tests/support/fake_pmus.h"
#include "tests/support/fake_recording.h"

TEST(names_and_terms_give_the_kernels_numbers)
{
	static const struct {
		const char *name;
		uint32_t type;
		uint64_t config, config1;
	} cases[] = {
		{ "Task-Clock", PERF_TYPE_SOFTWARE, 1, 0 },
		{ "faults", PERF_TYPE_SOFTWARE, 2, 0 },
		{ "cs", PERF_TYPE_SOFTWARE, 3, 0 },
		{ "cpu-cycles", PERF_TYPE_HARDWARE, 0, 0 },
		{ "branch-instructions", PERF_TYPE_HARDWARE, 4, 0 },
		{ "branch-misses", PERF_TYPE_HARDWARE, 5, 0 },
		{ "branch-load-misses", PERF_TYPE_HW_CACHE, 0x10005, 0 },
		{ "L1-dcache-loads", PERF_TYPE_HW_CACHE, 0, 0 },
		{ "l1-icache-misses", PERF_TYPE_HW_CACHE, 0x10001, 0 },
		{ "llc-store-misses", PERF_TYPE_HW_CACHE, 0x10102, 0 },
		{ "d-tlb-write-refs", PERF_TYPE_HW_CACHE, 0x103, 0 },
		{ "r1A8", PERF_TYPE_RAW, 0x1a8, 0 },
		{ "slots-issued", PERF_TYPE_RAW, 0x10e, 0 },
		{ "slots-issued/cmask=1/", PERF_TYPE_RAW, 0x100010e, 0 },
		{ "CPU/Event=0xa8,umask=1,inv,cmask=2/", PERF_TYPE_RAW, 0x28001a8, 0 },
		{ "cpu/config=0x1b7,config1=0x10001/", PERF_TYPE_RAW, 0x1b7, 0x10001 },
		{ "cpu/offcore_rsp=0xffffffffffffffff/", PERF_TYPE_RAW, 0, UINT64_MAX },
		{ "cpu/umask=2,Slots-Issued/", PERF_TYPE_RAW, 0x20e, 0 },
		{ "cpu/mem-loads,ldlat=28/", PERF_TYPE_RAW, 0x1cd, 28 },
		{ "cpu/instructions/", PERF_TYPE_HARDWARE, 1, 0 },
		{ "cpu/r1a8/", PERF_TYPE_RAW, 0x1a8, 0 },
		{ "software/config=2/", PERF_TYPE_SOFTWARE, 2, 0 },
	};
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_ok(fake_record(&run, cases[i].name));
		assert_string_equal(event_at(&run, 0)->name, cases[i].name);
		assert_int_equal(attr_at(&run, 1)->type, cases[i].type);
		assert_int_equal(attr_at(&run, 1)->config, cases[i].config);
		assert_int_equal(attr_at(&run, 1)->config1, cases[i].config1);
	}
}

TEST(a_field_may_span_several_ranges)
{
	FAKE_RECORDING(run, FAKE_ZEN4);

	assert_ok(fake_record(&run, "cpu/event=0x28f,umask=3/"));
	assert_int_equal(attr_at(&run, 1)->config, 0x20000038f);
	assert_fails(fake_record(&run, "cpu/event=0x1000/"),
		     "too wide for event, which takes at most 0xfff");
}

TEST(unusual_aliases)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	fake_write(run.fake, "event=0x10,umask=?", FAKE_PMU_FOLDER "cpu/events/read");
	assert_fails(fake_record(&run, "read"), "needs a value for umask");
	assert_ok(fake_record(&run, "read/umask=2/"));
	assert_int_equal(attr_at(&run, 1)->config, 0x210);
	fake_write(run.fake, "config7:0", FAKE_PMU_FOLDER "cpu/format/odd");
	assert_fails(fake_record(&run, "cpu/odd/"), "format 'config7:0'");
}

TEST(mistakes_get_the_nearest_name)
{
	static const char *const cases[][2] = {
		{ "cylces", "did you mean cycles?" },
		{ "mem-load:u", "did you mean mem-loads?" },
		{ "LLC-load-mises", "did you mean LLC-load-misses?" },
		{ "slot-issued", "did you mean slots-issued?" },
		{ "cpi/event=1/", "did you mean cpu?" },
		{ "cpu/umsk=1/", "did you mean umask?" },
		{ "cpu/slots-isued/", "did you mean slots-issued?" },
		{ "cpu-clock/perid=1/", "did you mean period?" },
		{ "cycles/umask=1/", "no term 'umask'" },
		{ "cpu/event=one/", "event needs a number" },
		{ "cpu/cpu-cycles,slots-issued/", "are both events" },
		{ "msr", "msr is a PMU" },
		{ "cs,CS", "two events are called 'CS'" },
		{ "cs,faults/name=cs/", "two events are called 'cs'" },
	};
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_fails(fake_record(&run, cases[i][0]), cases[i][1]);
	assert_ok(fake_record(&run, "cycles:p,cycles:P"));
}

TEST(several_lists_add_up_to_at_most_64_events)
{
	FAKE_RECORDING(run, FAKE_VM);
	AUTO_VECTOR byte_buffer list = { 0 };

	for (int i = 0; i < 63; i++)
		buffer_printf(&list, "faults/name=e%d/,", i);
	vector_push(&run.request.event_lists, must_strdup(buffer_string(&list)));
	assert_ok(fake_record(&run, "cs"));
	assert_string_equal(event_at(&run, 63)->name, "cs");
	assert_int_equal(stream_at(&run, 64)->event, 63);
	vector_push(&run.request.event_lists, must_strdup(buffer_string(&list)));
	assert_fails(fake_record(&run, "cs,faults"), "at most 64");
}

TEST(tracepoints_come_from_either_mount)
{
	FAKE_RECORDING(run, FAKE_VM);

	assert_fails(fake_record(&run, "sched:sched_switch"), "mount -t tracefs");
	fake_write(run.fake, "7", "sys/kernel/debug/tracing/events/sched/sched_switch/id");
	assert_ok(fake_record(&run, "sched:sched_switch"));
	assert_int_equal(attr_at(&run, 1)->config, 7);
	fake_write(run.fake, "316", "sys/kernel/tracing/events/sched/sched_switch/id");
	assert_ok(fake_record(&run, "Sched:Sched_Switch"));
	assert_int_equal(attr_at(&run, 1)->type, PERF_TYPE_TRACEPOINT);
	assert_int_equal(attr_at(&run, 1)->config, 316);
	assert_true(attr_at(&run, 1)->sample_period == 1 && !attr_at(&run, 1)->freq);
	assert_int_equal(event_at(&run, 0)->source, SOURCE_TRACEPOINT);
	assert_fails(fake_record(&run, "shed:sched_swich"), "did you mean sched:sched_switch?");
}

TEST(breakpoints_have_defaults)
{
	FAKE_RECORDING(run, FAKE_VM);

	assert_ok(fake_record(&run, "mem:0x1004,mem:0x2001:x"));
	assert_int_equal(attr_at(&run, 1)->bp_addr, 0x1004);
	assert_int_equal(attr_at(&run, 1)->bp_len, 4);
	assert_int_equal(attr_at(&run, 1)->bp_type, HW_BREAKPOINT_RW);
	assert_int_equal(attr_at(&run, 1)->sample_period, 1);
	assert_has_bits(attr_at(&run, 1)->sample_type, PERF_SAMPLE_ADDR);
	assert_int_equal(attr_at(&run, 2)->bp_len, sizeof(long));
}

TEST(on_a_hybrid_cpu_one_event_has_a_stream_for_each_pmu)
{
	static const char *const names[] = { "instructions", "r1a8", "slots-issued" };
	FAKE_RECORDING(run, FAKE_ALDER_LAKE);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_ok(fake_record(&run, names[i]));
		assert_int_equal(run.counters->events.count, 1);
		assert_int_equal(run.counters->streams.count, 3);
		assert_int_equal(cpus_of_stream(&run, 1), 0xc);
		assert_int_equal(cpus_of_stream(&run, 2), 0x3);
		assert_true(stream_at(&run, 1)->event == 0 && stream_at(&run, 2)->event == 0);
	}
}

TEST(a_hybrid_group_splits_and_its_software_members_run_once_on_each_cpu)
{
	FAKE_RECORDING(run, FAKE_ALDER_LAKE);

	assert_ok(fake_record(&run, "{cpu_core/cycles/,faults}"));
	assert_int_equal(run.counters->streams.count, 4);
	assert_true(stream_at(&run, 1)->event == 1 && cpus_of_stream(&run, 1) == 0xc);
	assert_true(stream_at(&run, 3)->event == 1 && cpus_of_stream(&run, 3) == 0x3);
	assert_int_equal(leader_of_stream(&run, 3), 2);

	vector_push(&run.scope.cpus, 3);
	assert_ok(fake_record(&run, "cycles"));
	assert_int_equal(run.counters->streams.count, 2);
	assert_fails(fake_record(&run, "cpu_core/cycles/"), "covers none of the CPUs");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_and_terms_give_the_kernels_numbers),
		cmocka_unit_test(a_field_may_span_several_ranges),
		cmocka_unit_test(unusual_aliases),
		cmocka_unit_test(mistakes_get_the_nearest_name),
		cmocka_unit_test(several_lists_add_up_to_at_most_64_events),
		cmocka_unit_test(tracepoints_come_from_either_mount),
		cmocka_unit_test(breakpoints_have_defaults),
		cmocka_unit_test(on_a_hybrid_cpu_one_event_has_a_stream_for_each_pmu),
		cmocka_unit_test(
			a_hybrid_group_splits_and_its_software_members_run_once_on_each_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
