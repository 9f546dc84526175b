#include <time.h>

#include "tests/support/fake_pmus.h"
#include "tests/support/fake_recording.h"
#include "tests/support/perf_registers.h"

#define IN_EVERY_RECORD                                                                            \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

TEST(the_default_is_precise_cycles_or_else_the_timer)
{
	static const struct {
		enum fake_model model;
		bool is_root;
		unsigned precise; /* 0 for the timer */
	} cases[] = {
		{ FAKE_VM, true, 0 },	   { FAKE_VM_WITH_PMU, true, 0 },
		{ FAKE_SKYLAKE, true, 3 }, { FAKE_ALDER_LAKE, false, 3 },
		{ FAKE_ZEN4, true, 2 },	   { FAKE_ZEN4, false, 0 },
		{ FAKE_ZEN5, false, 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		FAKE_RECORDING(run, cases[i].model);

		run.fake->is_root = cases[i].is_root;
		assert_ok(fake_record(&run, NULL));
		assert_string_equal(event_at(&run, 0)->name,
				    cases[i].precise ? "cycles:P" : "cpu-clock");
		assert_int_equal(attr_at(&run, 1)->precise_ip, cases[i].precise);
		assert_int_equal(stream_at(&run, 1)->is_ibs, cases[i].precise == 2);
		assert_int_equal(run.counters->notes.count, !cases[i].is_root);
	}
}

TEST(a_pmu_that_never_interrupts_is_no_default_and_is_explained_if_named)
{
	for (enum fake_model model = FAKE_SKYLAKE; model <= FAKE_ZEN5; model++) {
		FAKE_RECORDING(run, model);

		run.fake->is_precise_silent = true;
		assert_ok(fake_record(&run, NULL));
		assert_string_equal(event_at(&run, 0)->name, "cpu-clock");
		assert_one_note(&run, "never interrupts");
		assert_ok(fake_record(&run, "cycles"));
		assert_no_notes(&run);
		assert_ok(fake_record(&run, "instructions,cycles:p"));
		assert_one_note(&run, "cycles:p will get no samples");
		run.fake->is_silent = true;
		assert_ok(fake_record(&run, "faults,instructions"));
		assert_one_note(&run, "instructions will get no samples");
		assert_one_note(&run, "use -e cpu-clock");
	}
}

TEST(a_pmu_that_others_hold_is_not_called_silent)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	run.fake->is_crowded = true;
	assert_ok(fake_record(&run, "cycles"));
	assert_no_notes(&run);
}

TEST(the_timer_asks_for_kernel_registers_only_if_it_has_the_code)
{
	static const struct {
		const char *events;
		bool has_code;
		uint64_t registers;
	} cases[] = {
		{ "cpu-clock", true, REGS_FOR_BLAME },
		{ "mem-loads", true, REGS_FOR_ADDRESSES },
		{ "mem-loads", false, 0 },
		{ "mem-loads:u", true, 0 },
		{ "page-faults", true, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		FAKE_RECORDING(run, FAKE_VM);

		run.request.has_kernel_code = cases[i].has_code;
		assert_ok(fake_record(&run, cases[i].events));
		assert_int_equal(attr_at(&run, 1)->sample_regs_intr, cases[i].registers);
		assert_int_equal(!(attr_at(&run, 1)->sample_type & PERF_SAMPLE_REGS_INTR),
				 !cases[i].registers);
	}
}

TEST(every_stream_is_as_it_was_opened_and_can_share_a_ring)
{
	FAKE_RECORDING(run, FAKE_SAPPHIRE_RAPIDS);

	assert_ok(fake_record(&run, "{mem-loads,cycles:P},cpu-clock"));
	vector_each(counter, &run.counters->open) {
		const struct perf_event_attr *attr = attr_at(&run, counter->stream);

		assert_memory_equal(attr, &run.fake->events.at[counter->fd].attr, sizeof(*attr));
		assert_has_bits(attr->sample_type, IN_EVERY_RECORD);
		assert_true(attr->sample_id_all && attr->use_clockid && attr->watermark);
		assert_int_equal(attr->clockid, CLOCK_MONOTONIC);
		assert_int_equal(attr->disabled, counter->leads);
		assert_int_equal(attr->mmap2, counter->stream == 0);
		assert_in_set(counter->id, stream_at(&run, counter->stream)->ids.at, FAKE_CPUS);
	}
	assert_int_equal(run.fake->open_count, 5 * FAKE_CPUS);
	assert_true(attr_at(&run, 0)->comm_exec && attr_at(&run, 0)->task &&
		    attr_at(&run, 0)->build_id);
	assert_int_equal(attr_at(&run, 0)->sample_period, 0);
}

TEST(timers_get_a_fixed_period_and_no_claim_to_precision)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	assert_ok(fake_record(&run, "task-clock:P,cycles,cs/period=7/"));
	assert_int_equal(attr_at(&run, 1)->sample_type,
			 IN_EVERY_RECORD | PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER);
	assert_true(!attr_at(&run, 1)->freq && !attr_at(&run, 1)->precise_ip);
	assert_int_equal(attr_at(&run, 1)->sample_period, NS_PER_SECOND / 3999);
	assert_int_equal(attr_at(&run, 1)->sample_regs_user, REGS_FOR_BLAME);
	assert_int_equal(event_at(&run, 0)->frequency, 3999);
	assert_int_equal(attr_at(&run, 2)->sample_type,
			 IN_EVERY_RECORD | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD);
	assert_true(attr_at(&run, 2)->freq && attr_at(&run, 2)->sample_freq == 3999);
	assert_int_equal(attr_at(&run, 3)->sample_type, IN_EVERY_RECORD | PERF_SAMPLE_IP);
	assert_int_equal(event_at(&run, 2)->period, 7);
	assert_false(attr_at(&run, 0)->mmap_data);
}

TEST(rates_are_clamped_with_one_note)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	fake_set_max_rate(run.fake, 2000);
	assert_ok(fake_record(&run, "cycles,cpu-clock"));
	assert_int_equal(attr_at(&run, 1)->sample_freq, 2000);
	assert_int_equal(attr_at(&run, 2)->sample_period, 500000);
	assert_one_note(&run, "2000 Hz, not 3999: that is the limit set by kernel.perf_event_max");

	fake_set_max_rate(run.fake, 500000);
	run.request.frequency = 400000;
	assert_ok(fake_record(&run, "cycles,cpu-clock"));
	assert_int_equal(attr_at(&run, 1)->sample_freq, 400000);
	assert_int_equal(attr_at(&run, 2)->sample_period, 10000);
	assert_one_note(&run, "the timer's limit");

	run.request = (struct sampling_request){ .period = 1 };
	assert_ok(fake_record(&run, "faults,cpu-clock"));
	assert_int_equal(attr_at(&run, 1)->sample_period, 1);
	assert_one_note(&run, "every 10000 ns, not 1");
}

TEST(data_addresses)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	assert_ok(fake_record(&run, "minor-faults,cycles"));
	assert_has_bits(attr_at(&run, 1)->sample_type, PERF_SAMPLE_ADDR);
	assert_lacks_bits(attr_at(&run, 2)->sample_type, PERF_SAMPLE_ADDR);
	assert_true(attr_at(&run, 0)->mmap_data);
	run.request.data_addresses = true;
	assert_ok(fake_record(&run, "cpu-clock,cycles"));
	assert_int_equal(attr_at(&run, 1)->sample_regs_user, REGS_FOR_ADDRESSES);
	assert_lacks_bits(attr_at(&run, 1)->sample_type, PERF_SAMPLE_ADDR);
	assert_has_bits(attr_at(&run, 2)->sample_type, PERF_SAMPLE_ADDR);
}

TEST(call_graphs)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	run.request.call_graph = CALL_GRAPH_FRAME_POINTERS;
	assert_ok(fake_record(&run, "cycles"));
	assert_has_bits(attr_at(&run, 1)->sample_type, PERF_SAMPLE_CALLCHAIN);
	assert_int_equal(attr_at(&run, 1)->sample_stack_user, 512);
	assert_false(attr_at(&run, 1)->exclude_callchain_user);
	run.request.call_graph = CALL_GRAPH_UNWIND;
	run.request.stack_bytes = 8190;
	assert_ok(fake_record(&run, "cycles"));
	assert_has_bits(attr_at(&run, 1)->sample_type,
			PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_USER);
	assert_false(attr_at(&run, 1)->exclude_callchain_user);
	assert_int_equal(attr_at(&run, 1)->sample_stack_user, 8192);
	assert_int_equal(attr_at(&run, 1)->sample_regs_user, REGS_FOR_ADDRESSES);
}

TEST(stacks_are_unwound_from_the_registers_of_one_moment)
{
	static const char *const lists[] = { NULL, "cycles:P", "cycles:p", "cycles:upp",
					     "{mem-loads,mem-stores}" };

	for (enum fake_model model = FAKE_SKYLAKE; model <= FAKE_ZEN5; model++) {
		FAKE_RECORDING(run, model);

		run.request.call_graph = CALL_GRAPH_UNWIND;
		for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
			if (model == FAKE_ZEN4 && lists[i] && strchr(lists[i], 'u'))
				continue;
			assert_ok(fake_record(&run, lists[i]));
			assert_int_equal(event_at(&run, 0)->source == SOURCE_TIMER, !lists[i]);
			vector_each(counter, &run.counters->open)
				assert_true(fake_pmus_give_matching_ip(
					&run.fake->events.at[counter->fd]));
		}
	}
}

TEST(lockdown_leaves_pebs_its_precision_and_the_ip_of_the_interrupt)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	run.fake->is_locked_down = true;
	run.request.call_graph = CALL_GRAPH_UNWIND;
	assert_ok(fake_record(&run, "mem-loads"));
	assert_int_equal(attr_at(&run, 1)->precise_ip, 2);
	assert_false(attr_at(&run, 1)->exclude_callchain_user);
}

TEST(highest_precision_leaves_room_for_the_rest_of_the_group)
{
	FAKE_RECORDING(run, FAKE_SAPPHIRE_RAPIDS);

	assert_ok(fake_record(&run, "{r1c4,r1c5}:P"));
	assert_true(attr_at(&run, 1)->precise_ip == 3 && attr_at(&run, 2)->precise_ip == 2);
	assert_ok(fake_record(&run, "{r1c4:P,mem-stores}"));
	assert_true(attr_at(&run, 1)->precise_ip == 2 && attr_at(&run, 2)->precise_ip == 2);
}

TEST(with_S_only_the_leader_samples)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	assert_ok(fake_record(&run, "{cycles,instructions}:PS"));
	assert_has_bits(attr_at(&run, 1)->sample_type, PERF_SAMPLE_READ);
	assert_has_bits(attr_at(&run, 1)->read_format, PERF_FORMAT_GROUP | PERF_FORMAT_ID);
	assert_true(attr_at(&run, 1)->inherit);
	assert_int_equal(attr_at(&run, 2)->sample_period, 0);
	assert_true(stream_at(&run, 2)->routing == ROUTE_TO_EVENT &&
		    stream_at(&run, 2)->event == 1);
	assert_no_notes(&run);

	run.fake->version = 611;
	assert_ok(fake_record(&run, "{cycles,instructions}:S,cs"));
	assert_true(!attr_at(&run, 1)->inherit && attr_at(&run, 0)->inherit &&
		    attr_at(&run, 3)->inherit);
	assert_one_note(&run, "won't follow new threads");
}

TEST(an_old_kernel_gets_only_what_it_knows)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	run.fake->version = 504;
	assert_ok(fake_record(&run, "mem-loads"));
	assert_int_equal(event_at(&run, 0)->source, SOURCE_PEBS);
	assert_has_bits(attr_at(&run, 1)->sample_type, PERF_SAMPLE_WEIGHT);
	assert_false(attr_at(&run, 0)->build_id);
	assert_int_equal(counters_read_lost(run.counters).own, 0);
	assert_no_notes(&run);
}

TEST(an_ordinary_user_gets_user_space)
{
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	fake_become_user(run.fake, 2);
	run.request.call_graph = CALL_GRAPH_FRAME_POINTERS;
	assert_ok(fake_record(&run, "cycles,cpu-clock"));
	assert_string_equal(event_at(&run, 0)->name, "cycles");
	assert_int_equal(event_at(&run, 1)->flags, EVENT_NO_KERNEL);
	assert_one_note(&run, "user space only");
	assert_ok(fake_record(&run, "cycles:u"));
	assert_no_notes(&run);
	assert_ok(fake_record(&run, "cs:u"));
	assert_one_note(&run, "cs:u will get no samples");
	fake_become_user(run.fake, 1);
	assert_ok(fake_record(&run, "cycles,cycles:k"));
	assert_true(event_at(&run, 0)->flags == 0 && event_at(&run, 1)->flags == EVENT_NO_USER);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_default_is_precise_cycles_or_else_the_timer),
		cmocka_unit_test(
			a_pmu_that_never_interrupts_is_no_default_and_is_explained_if_named),
		cmocka_unit_test(a_pmu_that_others_hold_is_not_called_silent),
		cmocka_unit_test(the_timer_asks_for_kernel_registers_only_if_it_has_the_code),
		cmocka_unit_test(every_stream_is_as_it_was_opened_and_can_share_a_ring),
		cmocka_unit_test(timers_get_a_fixed_period_and_no_claim_to_precision),
		cmocka_unit_test(rates_are_clamped_with_one_note),
		cmocka_unit_test(data_addresses),
		cmocka_unit_test(call_graphs),
		cmocka_unit_test(stacks_are_unwound_from_the_registers_of_one_moment),
		cmocka_unit_test(lockdown_leaves_pebs_its_precision_and_the_ip_of_the_interrupt),
		cmocka_unit_test(highest_precision_leaves_room_for_the_rest_of_the_group),
		cmocka_unit_test(with_S_only_the_leader_samples),
		cmocka_unit_test(an_old_kernel_gets_only_what_it_knows),
		cmocka_unit_test(an_ordinary_user_gets_user_space),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
