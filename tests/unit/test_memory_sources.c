#include <errno.h>

#include "tests/support/fake_recording.h"
#include "tests/support/perf_registers.h"

#define BOTH "<mem-loads,mem-stores>"
#define MEMORY_BITS (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT)

static void assert_columns(const struct fake_recording *run, enum event_source source)
{
	assert_int_equal(run->counters->events.count, source == SOURCE_TIMER ? 3 : 2);
	assert_int_equal(event_at(run, 0)->role, ROLE_LOADS);
	assert_int_equal(event_at(run, 1)->role, ROLE_STORES);
	vector_each(event, &run->counters->events)
		assert_int_equal(event->source, source);
	assert_true(attr_at(run, 0)->mmap_data);
}

static void assert_pebs(const struct fake_recording *run, size_t index, uint64_t config,
			uint64_t latency, uint32_t event)
{
	assert_int_equal(attr_at(run, index)->config, config);
	assert_int_equal(attr_at(run, index)->config1, latency);
	assert_int_equal(attr_at(run, index)->precise_ip, 2);
	assert_has_bits(attr_at(run, index)->sample_type, MEMORY_BITS);
	assert_int_equal(stream_at(run, index)->routing, ROUTE_TO_EVENT);
	assert_int_equal(stream_at(run, index)->event, event);
}

/* The helper, loads and stores of a big core, from stream `first` on. */
static void assert_led_by_helper(const struct fake_recording *run, size_t first)
{
	assert_int_equal(attr_at(run, first)->config, 0x8203);
	assert_true(!attr_at(run, first)->precise_ip && !attr_at(run, first)->sample_period);
	assert_int_equal(stream_at(run, first)->routing, ROUTE_NOWHERE);
	assert_pebs(run, first + 1, 0x1cd, 30, 0);
	assert_pebs(run, first + 2, 0x2cd, 0, 1);
	assert_int_equal(leader_of_stream(run, first + 1), first);
}

TEST(skylake_and_ice_lake_need_no_helper)
{
	for (enum fake_model model = FAKE_SKYLAKE; model <= FAKE_ICE_LAKE; model++) {
		FAKE_RECORDING(run, model);

		assert_ok(fake_record(&run, BOTH));
		assert_columns(&run, SOURCE_PEBS);
		assert_pebs(&run, 1, 0x1cd, 30, 0);
		assert_pebs(&run, 2, 0x82d0, 0, 1);
		assert_int_equal(leader_of_stream(&run, 2), 1);
		assert_no_notes(&run);
		assert_ok(fake_record(&run, "mem-loads/ldlat=100/,mem-stores:k"));
		assert_pebs(&run, 1, 0x1cd, 100, 0);
		assert_fails(fake_record(&run, "mem-loads/ldlat=65536/"), "too wide");
	}
}

TEST(sapphire_rapids_gets_its_helper_however_loads_are_asked_for)
{
	FAKE_RECORDING(run, FAKE_SAPPHIRE_RAPIDS);

	fake_become_user(run.fake, 2);
	assert_ok(fake_record(&run, BOTH ":uP"));
	assert_columns(&run, SOURCE_PEBS);
	assert_led_by_helper(&run, 1);
	assert_int_equal(leader_of_stream(&run, 3), 1);
	assert_ok(fake_record(&run, "Mem-Loads, mem-stores,"));
	assert_led_by_helper(&run, 1);
	assert_int_equal(leader_of_stream(&run, 3), 3);
	assert_ok(fake_record(&run, "{mem-stores,mem-loads}"));
	assert_pebs(&run, 3, 0x1cd, 30, 1);
	assert_ok(fake_record(&run, "mem-stores"));
	assert_int_equal(run.counters->streams.count, 2);
	assert_ok(fake_record(&run, "{cpu/mem-loads-aux/,cpu/mem-loads/}"));
	assert_int_equal(run.counters->streams.count, 3);
}

TEST(alder_lake_gets_a_group_for_each_pmu)
{
	FAKE_RECORDING(run, FAKE_ALDER_LAKE);

	assert_ok(fake_record(&run, BOTH));
	assert_columns(&run, SOURCE_PEBS);
	assert_pebs(&run, 1, 0x5d0, 30, 0);
	assert_pebs(&run, 2, 0x6d0, 0, 1);
	assert_int_equal(cpus_of_stream(&run, 2), 0xc);
	assert_led_by_helper(&run, 3);
	assert_int_equal(cpus_of_stream(&run, 5), 0x3);
	assert_no_notes(&run);
}

TEST(an_event_that_names_its_pmu_never_falls_back)
{
	const char *list = "{cpu_core/mem-loads,ldlat=30/P,cpu_core/mem-stores/P}";
	FAKE_RECORDING(run, FAKE_ALDER_LAKE);
	FAKE_RECORDING(guest, FAKE_VM_WITH_PMU);

	assert_ok(fake_record(&run, list));
	assert_columns(&run, SOURCE_PEBS);
	assert_string_equal(event_at(&run, 0)->name, "cpu_core/mem-loads,ldlat=30/P");
	assert_int_equal(run.counters->streams.count, 4);
	assert_led_by_helper(&run, 1);
	run.fake->pebs_error = ENXIO;
	assert_fails(fake_record(&run, list), "out of reach");
	assert_fails(fake_record(&guest, list), "-e '{mem-loads,mem-stores}'");
	assert_fails(fake_record(&guest, "cpu/mem-loads/"), "-e '{mem-loads,mem-stores}'");
}

TEST(ibs_serves_both_from_one_stream)
{
	FAKE_RECORDING(run, FAKE_ZEN4);

	run.request.period = 10001;
	assert_ok(fake_record(&run, BOTH ":P"));
	assert_columns(&run, SOURCE_IBS);
	assert_int_equal(run.counters->streams.count, 2);
	const struct stream *stream = stream_at(&run, 1);

	assert_true(stream->is_ibs && stream->routing == ROUTE_BY_DATA_SOURCE);
	assert_true(stream->load_event == 0 && stream->store_event == 1 && stream->event == NO_ID);
	assert_has_bits(stream->attr.sample_type, MEMORY_BITS);
	assert_int_equal(stream->attr.config, BIT(19)); /* operations, not cycles */
	assert_int_equal(stream->attr.sample_period, 10000);
	assert_one_note(&run, "multiples of 16");
	run.request.period = 1;
	assert_ok(fake_record(&run, "mem-stores"));
	assert_int_equal(attr_at(&run, 1)->sample_period, 144);
	assert_ok(fake_record(&run, "ibs_op/l3missonly=1/"));
	assert_lacks_bits(attr_at(&run, 1)->sample_type, MEMORY_BITS);
	run.request.data_addresses = true;
	assert_ok(fake_record(&run, "ibs_op/l3missonly=1/"));
	assert_has_bits(attr_at(&run, 1)->sample_type, MEMORY_BITS);
}

TEST(ibs_filters_in_software_only_when_needed)
{
	FAKE_RECORDING(run, FAKE_ZEN5);

	assert_ok(fake_record(&run, BOTH));
	assert_int_equal(attr_at(&run, 1)->config2, 0);
	fake_become_user(run.fake, 2);
	assert_ok(fake_record(&run, BOTH));
	assert_columns(&run, SOURCE_IBS);
	assert_true(attr_at(&run, 1)->config2 == 1 && attr_at(&run, 1)->exclude_kernel);
}

TEST(without_hardware_the_timer_serves_silently)
{
	for (enum fake_model model = FAKE_VM; model <= FAKE_VM_WITH_PMU; model++) {
		FAKE_RECORDING(run, model);

		assert_ok(fake_record(&run, BOTH));
		assert_columns(&run, SOURCE_TIMER);
		assert_string_equal(event_at(&run, 2)->name, "other");
		assert_int_equal(event_at(&run, 2)->role, ROLE_OTHER);
		assert_int_equal(event_at(&run, 1)->frequency, 3999);
		assert_int_equal(run.counters->streams.count, 2);
		const struct stream *stream = stream_at(&run, 1);

		assert_true(stream->routing == ROUTE_BY_INSTRUCTION && stream->attr.exclude_idle);
		assert_true(stream->load_event == 0 && stream->store_event == 1 &&
			    stream->event == 2);
		assert_int_equal(stream->attr.sample_regs_user, REGS_FOR_ADDRESSES);
		assert_no_notes(&run);
	}
}

TEST(the_timer_among_other_events)
{
	FAKE_RECORDING(run, FAKE_VM);

	assert_ok(fake_record(&run, "cs,mem-stores,faults"));
	assert_true(stream_at(&run, 2)->load_event == NO_ID &&
		    stream_at(&run, 2)->store_event == 1);
	assert_string_equal(event_at(&run, 2)->name, "other");
	assert_int_equal(stream_at(&run, 3)->event, 3);
	assert_ok(fake_record(&run, "mem-stores,{mem-loads:P,faults}"));
	assert_int_equal(run.counters->streams.count, 3);
	assert_int_equal(stream_at(&run, 1)->load_event, 1);
	assert_ok(fake_record(&run, BOTH ":S"));
	assert_lacks_bits(attr_at(&run, 1)->sample_type, PERF_SAMPLE_READ);
	assert_ok(fake_record(&run, "mem-loads/ldlat=50/"));
	assert_one_note(&run, "ldlat has no effect");
}

TEST(a_source_that_will_not_open_gives_way_to_the_timer)
{
	FAKE_RECORDING(intel, FAKE_ALDER_LAKE);
	FAKE_RECORDING(amd, FAKE_ZEN4);

	intel.fake->pebs_error = EBUSY;
	assert_ok(fake_record(&intel, BOTH));
	assert_columns(&intel, SOURCE_TIMER);
	assert_one_note(&intel, "pebs won't open: cannot record mem-loads: another program");
	fake_become_user(amd.fake, 2);
	assert_ok(fake_record(&amd, BOTH ":u"));
	assert_columns(&amd, SOURCE_TIMER);
	assert_one_note(&amd, "IBS can't leave out the kernel");
}

TEST(ibs_serves_only_where_it_tells_loads_from_stores)
{
	FAKE_RECORDING(run, FAKE_ZEN4);

	run.scope.pids.count = 0;
	run.fake->version = 600;
	assert_ok(fake_record(&run, BOTH));
	assert_columns(&run, SOURCE_TIMER);
	assert_one_note(&run, "ibs can't tell loads from stores before Linux 6.1");
	assert_ok(fake_record(&run, "ibs_op//"));
	assert_int_equal(event_at(&run, 0)->source, SOURCE_IBS);
	assert_no_notes(&run);
	run.fake->version = 601;
	assert_ok(fake_record(&run, BOTH));
	assert_columns(&run, SOURCE_IBS);
	run.fake->version = 514;
	run.fake->has_ibs_backport = true;
	assert_ok(fake_record(&run, BOTH));
	assert_columns(&run, SOURCE_IBS);
}

TEST(a_source_that_never_interrupts_gives_way_to_the_timer)
{
	for (enum fake_model model = FAKE_SKYLAKE; model <= FAKE_ZEN5; model++) {
		FAKE_RECORDING(run, model);

		if (model == FAKE_ZEN5)
			fake_become_user(run.fake, 2);
		run.fake->is_precise_silent = true;
		assert_ok(fake_record(&run, model == FAKE_ZEN5 ? BOTH ":u" : BOTH));
		assert_columns(&run, SOURCE_TIMER);
		assert_one_note(&run, "opens but never interrupts");
	}
}

TEST(the_timer_can_be_chosen_on_any_machine)
{
	for (enum fake_model model = FAKE_VM; model <= FAKE_ZEN5; model++) {
		FAKE_RECORDING(run, model);

		run.request.memory_source = SOURCE_TIMER;
		assert_ok(fake_record(&run, BOTH));
		assert_columns(&run, SOURCE_TIMER);
		assert_no_notes(&run);
		assert_fails(fake_record(&run, "cpu-clock"), "--memory-source is for");
	}
}

TEST(a_chosen_source_never_gives_way)
{
	FAKE_RECORDING(intel, FAKE_ALDER_LAKE);
	FAKE_RECORDING(amd, FAKE_ZEN4);
	FAKE_RECORDING(guest, FAKE_VM_WITH_PMU);

	intel.request.memory_source = amd.request.memory_source = SOURCE_IBS;
	assert_fails(fake_record(&intel, BOTH), "use --memory-source pebs");
	assert_ok(fake_record(&amd, BOTH));
	assert_columns(&amd, SOURCE_IBS);
	amd.fake->is_precise_silent = true;
	assert_fails(fake_record(&amd, BOTH), "ibs opens but never interrupts");

	intel.request.memory_source = guest.request.memory_source = SOURCE_PEBS;
	assert_fails(fake_record(&guest, BOTH), "this machine has no pebs");
	assert_ok(fake_record(&intel, BOTH));
	assert_columns(&intel, SOURCE_PEBS);
	intel.fake->pebs_error = EBUSY;
	assert_fails(fake_record(&intel, BOTH), "another program");
}

TEST(one_stream_cannot_serve_two_wishes)
{
	FAKE_RECORDING(run, FAKE_VM);
	FAKE_RECORDING(amd, FAKE_ZEN5);

	assert_fails(fake_record(&run, "mem-loads:u,mem-stores"), "the same modifiers");
	assert_fails(fake_record(&amd, "mem-loads:u,mem-stores:k"), "the ibs source takes both");
	assert_fails(fake_record(&run, "mem-loads/freq=9/,mem-stores"), "the same rate");
	assert_fails(fake_record(&run, "mem-loads,mem-loads:P"), "only one of them");
	assert_fails(fake_record(&run, "{faults,mem-loads}:S"), "leave out :S");
	assert_fails(fake_record(&run, "mem-loads,cs/name=other/"), "called 'other'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(skylake_and_ice_lake_need_no_helper),
		cmocka_unit_test(sapphire_rapids_gets_its_helper_however_loads_are_asked_for),
		cmocka_unit_test(alder_lake_gets_a_group_for_each_pmu),
		cmocka_unit_test(an_event_that_names_its_pmu_never_falls_back),
		cmocka_unit_test(ibs_serves_both_from_one_stream),
		cmocka_unit_test(ibs_filters_in_software_only_when_needed),
		cmocka_unit_test(without_hardware_the_timer_serves_silently),
		cmocka_unit_test(the_timer_among_other_events),
		cmocka_unit_test(a_source_that_will_not_open_gives_way_to_the_timer),
		cmocka_unit_test(ibs_serves_only_where_it_tells_loads_from_stores),
		cmocka_unit_test(a_source_that_never_interrupts_gives_way_to_the_timer),
		cmocka_unit_test(the_timer_can_be_chosen_on_any_machine),
		cmocka_unit_test(a_chosen_source_never_gives_way),
		cmocka_unit_test(one_stream_cannot_serve_two_wishes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
