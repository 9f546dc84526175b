#include <sys/resource.h>

#include "common/arch/arch.h"
#include "tests/support/fake_recording.h"

static size_t count_open_on(const struct fake_recording *run, pid_t tid)
{
	size_t count = 0;

	vector_each(event, &run->fake->events)
		count += event->is_open && event->tid == tid;
	return count;
}

static const struct fake_event *first_of_stream(const struct fake_recording *run, uint32_t stream)
{
	const struct counter *counter = run->counters->open.at;

	while (counter->stream != stream)
		counter++;
	return &run->fake->events.at[counter->fd];
}

TEST(every_cpu_is_tracked_whichever_are_sampled)
{
	FAKE_RECORDING(run, FAKE_VM);

	run.scope.pids.count = 0;
	vector_push(&run.scope.cpus, 2);
	assert_ok(fake_record(&run, NULL));
	assert_int_equal(cpus_of_stream(&run, 0), 0xf);
	assert_int_equal(cpus_of_stream(&run, 1), 0x4);
	assert_int_equal(count_open_on(&run, -1), FAKE_CPUS + 1);
	assert_int_equal(run.counters->threads.count, 0);
}

TEST(processes_inherit_and_threads_do_not)
{
	FAKE_RECORDING(run, FAKE_VM);

	fake_add_thread(run.fake, FAKE_PID, (struct fake_thread){ .tid = 99 });
	fake_add_thread(run.fake, FAKE_PID, (struct fake_thread){ .tid = 102, .has_exited = true });
	fake_add_thread(run.fake, 50, (struct fake_thread){ .tid = 51 });
	vector_push(&run.scope.tids, 51);
	vector_push(&run.scope.tids, 99);
	assert_ok(fake_record(&run, NULL));
	assert_int_equal(run.counters->threads.count, 3);
	assert_memory_equal(run.counters->threads.at, ((uint32_t[]){ 51, 99, FAKE_PID }), 12);
	assert_int_equal(count_open_on(&run, 99), 2 * FAKE_CPUS);
	assert_int_equal(stream_at(&run, 1)->ids.count, 3 * FAKE_CPUS);
	vector_each(event, &run.fake->events)
		if (event->is_open)
			assert_int_equal(event->attr.inherit, event->tid != 51);
}

static void exit_midway(struct fake_kernel *fake, pid_t tid)
{
	if (tid == 101 && fake->open_count == 3 * FAKE_CPUS)
		vector_last(&fake->threads).has_exited = true;
}

TEST(a_thread_that_exits_midway_leaves_nothing_behind)
{
	FAKE_RECORDING(run, FAKE_VM);

	fake_add_thread(run.fake, FAKE_PID, (struct fake_thread){ .tid = 101 });
	run.fake->before_open = exit_midway;
	assert_ok(fake_record(&run, NULL));
	assert_int_equal(run.counters->threads.count, 1);
	assert_int_equal(count_open_on(&run, 101), 0);
}

static void start_a_thread_each_time(struct fake_kernel *fake, pid_t tid)
{
	if (tid == FAKE_PID && fake->open_count == 1)
		fake_add_thread(fake, FAKE_PID,
				(struct fake_thread){ .tid = FAKE_PID + fake->threads.count });
}

static void start_one_thread(struct fake_kernel *fake, pid_t tid)
{
	if (fake->threads.count == 1)
		start_a_thread_each_time(fake, tid);
}

TEST(a_thread_born_midway_is_counted_once)
{
	FAKE_RECORDING(run, FAKE_VM);
	const struct fake_event *inherited = NULL;

	run.fake->before_open = start_one_thread;
	assert_ok(fake_record(&run, NULL));
	assert_int_equal(count_open_on(&run, FAKE_PID + 1), 2 * FAKE_CPUS);
	assert_int_equal(count_open_on(&run, FAKE_PID), 2 * FAKE_CPUS);
	vector_each(event, &run.fake->events)
		if (!inherited && event->tid == FAKE_PID)
			inherited = event;
	assert_true(inherited && !inherited->is_open);
	assert_no_notes(&run);
}

TEST(endless_births_end_in_a_note)
{
	FAKE_RECORDING(run, FAKE_VM);

	run.fake->before_open = start_a_thread_each_time;
	assert_ok(fake_record(&run, NULL));
	assert_int_equal(count_open_on(&run, vector_last(&run.fake->threads).tid), 0);
	assert_one_note(&run, "threads kept starting");
}

TEST(starting_and_stopping_touch_leaders_only)
{
	FAKE_RECORDING(run, FAKE_VM);

	assert_ok(fake_record(&run, "{cpu-clock,faults}"));
	assert_int_equal(run.fake->enable_count, 0);
	assert_ok(counters_start_tracking(run.counters));
	assert_true(first_of_stream(&run, 0)->is_enabled && !first_of_stream(&run, 1)->is_enabled);
	assert_ok(counters_start_sampling(run.counters));
	assert_true(first_of_stream(&run, 1)->is_enabled);
	assert_int_equal(run.fake->enable_count, 2 * FAKE_CPUS);
	counters_stop(run.counters);
	vector_each(counter, &run.counters->open)
		assert_int_equal(run.fake->events.at[counter->fd].is_enabled, !counter->leads);
}

TEST(a_held_command_starts_at_its_exec_unless_delayed)
{
	FAKE_RECORDING(run, FAKE_VM);

	run.scope.waits_for_exec = true;
	for (int delayed = 0; delayed <= 1; delayed++) {
		run.scope.delayed = delayed;
		assert_ok(fake_record(&run, NULL));
		assert_true(attr_at(&run, 0)->enable_on_exec);
		assert_int_equal(attr_at(&run, 1)->enable_on_exec, !delayed);
		assert_ok(counters_start_tracking(run.counters));
		assert_ok(counters_start_sampling(run.counters));
		assert_false(first_of_stream(&run, 0)->is_enabled);
		assert_int_equal(first_of_stream(&run, 1)->is_enabled, delayed);
	}
}

TEST(losses_count_once_each_even_in_groups_that_are_read)
{
	FAKE_RECORDING(run, FAKE_SAPPHIRE_RAPIDS);
	uint64_t total = 0;

	assert_ok(fake_record(&run, "{mem-loads,cycles}:S,{cs,faults}"));
	assert_has_bits(attr_at(&run, 2)->read_format, PERF_FORMAT_GROUP);
	vector_each(counter, &run.counters->open) {
		run.fake->events.at[counter->fd].lost = counter->fd * counter->fd;
		total += counter->fd * counter->fd;
	}
	assert_int_equal(counters_read_lost(run.counters).own, total);
}

TEST(missed_ticks_are_losses_only_if_every_tick_would_have_been_kept)
{
	static const struct {
		const char *events;
		const char *filter;
		bool keeps_all;
	} cases[] = {
		{ "cpu-clock", NULL, true },
		{ "cpu-clock:u", NULL, false },
		{ "cpu-clock:k", NULL, false },
		{ "cpu-clock", "cpu == 1", false },
		{ "mem-loads,mem-stores", NULL, false },
	};

	/* The last needs a machine whose code can be decoded. */
	for (size_t i = 0; i < ARRAY_SIZE(cases) - !arch_of_host()->decode; i++) {
		FAKE_RECORDING(run, FAKE_VM);
		struct typed_filter filter = { .text = cases[i].filter };

		run.scope.pids.count = 0;
		run.request.filters.at = &filter;
		run.request.filters.count = filter.text != NULL;
		assert_ok(fake_record(&run, cases[i].events));
		fake_miss_ticks(run.fake, 10);
		struct loss_counts lost = counters_read_lost(run.counters);

		assert_int_equal(lost.own, cases[i].keeps_all ? 10 * FAKE_CPUS : 0);
		assert_int_equal(lost.own + lost.mixed, 10 * FAKE_CPUS);
	}
}

TEST(the_soft_file_limit_is_raised)
{
	FAKE_RECORDING(run, FAKE_VM);
	struct rlimit limit;

	assert_return_code(getrlimit(RLIMIT_NOFILE, &limit), 0);
	limit.rlim_cur = limit.rlim_max - 1;
	assert_return_code(setrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_ok(fake_record(&run, NULL));
	assert_return_code(getrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_int_equal(limit.rlim_cur, limit.rlim_max);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cpu_is_tracked_whichever_are_sampled),
		cmocka_unit_test(processes_inherit_and_threads_do_not),
		cmocka_unit_test(a_thread_that_exits_midway_leaves_nothing_behind),
		cmocka_unit_test(a_thread_born_midway_is_counted_once),
		cmocka_unit_test(endless_births_end_in_a_note),
		cmocka_unit_test(starting_and_stopping_touch_leaders_only),
		cmocka_unit_test(a_held_command_starts_at_its_exec_unless_delayed),
		cmocka_unit_test(losses_count_once_each_even_in_groups_that_are_read),
		cmocka_unit_test(missed_ticks_are_losses_only_if_every_tick_would_have_been_kept),
		cmocka_unit_test(the_soft_file_limit_is_raised),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
