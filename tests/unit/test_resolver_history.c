/* The resolver's account of time order, tasks and mappings. */
#include "common/resolver/module.h"
#include "tests/support/scripted_resolver.h"
#include "tests/support/unit.h"

#define BIAS UINT64_C(0x550000000000)
#define IP (BIAS + TINY_CODE)
#define SAMPLE(when, ...)                                                                          \
	script_sample(&script, (struct scripted_sample){ .time = when, .ip = __VA_ARGS__ })

enum {
	PARENT = SCRIPT_PID,
	CHILD,
	THREAD,
};

/* The process PARENT runs /bin/shell from time 1. */
static void start_shell(struct script *script)
{
	script_add_stream(script, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, PERF_SAMPLE_ADDR);
	script_comm(script, 1, PARENT, PARENT, "shell", true);
	script_load(script, 1, PARENT, BIAS, "/bin/shell");
}

TEST(a_record_from_a_ring_that_is_read_later_still_comes_first)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	SAMPLE(10, IP);
	SAMPLE(30, IP);
	assert_ok(resolver_end_round(script.resolver));
	assert_int_equal(resolver_counts(script.resolver).samples, 0);
	script_load(&script, 20, PARENT, BIAS, "/lib/plugin");
	SAMPLE(25, IP, .cpu = 1);
	SAMPLE(40, IP, .cpu = 1);
	assert_ok(resolver_end_round(script.resolver));
	assert_int_equal(resolver_counts(script.resolver).samples, 3);
	const struct resolved_sample *got = script_finish(&script, 4);

	assert_string_equal(got[0].function, "shell");
	assert_int_equal(got[1].values[COLUMN_TIME], 25);
	assert_int_equal(got[1].values[COLUMN_CPU], 1);
	assert_int_equal(got[2].values[COLUMN_TIME], 30);
	assert_string_equal(got[2].function, "plugin");
}

TEST(many_rings_merge_into_batches_that_each_carry_their_names)
{
	enum {
		ROUNDS = 50,
		RINGS = 7,
		EACH = 400,
		COUNT = ROUNDS * RINGS * EACH
	};
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	for (int round = 0; round < ROUNDS; round++) {
		for (int ring = RINGS - 1; ring >= 0; ring--)
			for (int i = 0; i < EACH; i++)
				SAMPLE(2 + (round * EACH + i) * RINGS + ring, IP, .cpu = ring);
		assert_ok(resolver_end_round(script.resolver));
	}
	const struct resolved_sample *got = script_finish(&script, COUNT);

	assert_int_equal(script.batches, 2);
	for (size_t i = 0; i < COUNT; i++)
		assert_int_equal(got[i].values[COLUMN_TIME], 2 + i);
	assert_string_equal(got[COUNT - 1].function, "shell");
	assert_string_equal(got[COUNT - 1].task.comm, "shell");
}

static void flush(struct script *script)
{
	assert_ok(resolver_end_round(script->resolver));
	assert_ok(resolver_end_round(script->resolver));
	assert_ok(resolver_flush(script->resolver));
}

TEST(a_child_with_its_parents_thread_id_takes_over_its_mappings)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_load(&script, 2, PARENT, BIAS, "/lib/plugin");
	script_fork(&script, 3, CHILD, PARENT, PARENT);
	SAMPLE(4, IP, .pid = CHILD, .tid = PARENT);
	assert_string_equal(script_finish(&script, 1)->path, "/lib/plugin");
}

TEST(a_batch_has_only_the_rows_of_its_own_samples)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_fork(&script, 2, CHILD, CHILD, PARENT);
	script_load(&script, 3, CHILD, BIAS, "/lib/plugin");
	SAMPLE(4, IP);
	SAMPLE(5, IP + AT_STORE, .pid = CHILD);
	flush(&script);
	assert_int_equal(script.rows, 12);
	SAMPLE(6, IP + AT_STORE, .pid = CHILD);
	flush(&script);
	assert_int_equal(script.rows, 6);
	flush(&script);
	assert_int_equal(script.rows, 0);
	SAMPLE(7, IP);
	const struct resolved_sample *got = script_finish(&script, 4);

	assert_string_equal(got[2].path, "/lib/plugin");
	assert_int_equal(got[2].ip, TINY_CODE + AT_STORE);
	assert_int_equal(got[2].task.pid, CHILD);
	assert_string_equal(got[3].path, "/bin/shell");
	assert_int_equal(got[3].task.pid, PARENT);
}

TEST(a_site_from_an_earlier_batch_does_not_outlast_a_change)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_fork(&script, 2, PARENT, THREAD, PARENT);
	SAMPLE(3, IP, .tid = THREAD);
	flush(&script);
	script_load(&script, 4, PARENT, BIAS, "/lib/plugin");
	SAMPLE(5, IP, .tid = THREAD);
	flush(&script);
	script_comm(&script, 6, PARENT, THREAD, "worker", false);
	SAMPLE(7, IP, .tid = THREAD);
	flush(&script);
	script_fork(&script, 8, PARENT, THREAD, PARENT);
	SAMPLE(9, IP, .tid = THREAD);
	const struct resolved_sample *got = script_finish(&script, 4);

	assert_string_equal(got[0].function, "shell");
	assert_string_equal(got[1].function, "plugin");
	assert_string_equal(got[1].task.comm, "shell");
	assert_string_equal(got[2].task.comm, "worker");
	assert_string_equal(got[3].task.comm, "shell");
}

TEST(sites_stay_right_when_the_dictionary_starts_anew)
{
	enum {
		THREADS = 40000
	};
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	for (uint32_t i = 0; i < THREADS; i++)
		SAMPLE(2, IP, .tid = THREAD + i);
	flush(&script);
	for (uint32_t i = THREADS; i--;)
		SAMPLE(3, IP, .tid = THREAD + i);
	const struct resolved_sample *got = script_finish(&script, 2 * (size_t)THREADS);

	for (uint32_t i = 0; i < THREADS; i++)
		assert_int_equal(got[2 * THREADS - 1 - i].task.tid, THREAD + i);
}

TEST(a_child_gets_a_copy_of_the_mappings_and_a_thread_shares_them)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_fork(&script, 2, CHILD, CHILD, PARENT);
	script_fork(&script, 3, PARENT, THREAD, PARENT);
	script_load(&script, 4, PARENT, BIAS, "/lib/plugin");
	script_comm(&script, 5, PARENT, THREAD, "worker", false);
	SAMPLE(6, IP, .pid = CHILD);
	SAMPLE(7, IP, .tid = THREAD);
	const struct resolved_sample *got = script_finish(&script, 2);

	assert_string_equal(got[0].function, "shell");
	assert_string_equal(got[0].task.comm, "shell");
	assert_string_equal(got[1].function, "plugin");
	assert_string_equal(got[1].task.comm, "worker");
	assert_string_equal(got[1].task.process_name, "shell");
}

TEST(an_exec_drops_the_mappings_and_a_new_name_does_not)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_comm(&script, 2, PARENT, PARENT, "renamed", false);
	SAMPLE(3, IP);
	script_comm(&script, 4, PARENT, PARENT, "make", true);
	SAMPLE(5, IP);
	const struct resolved_sample *got = script_finish(&script, 2);

	assert_string_equal(got[0].task.comm, "renamed");
	assert_string_equal(got[0].function, "shell");
	assert_string_equal(got[1].task.comm, "make");
	assert_string_equal(got[1].path, "[unknown]");
	assert_int_equal(got[1].task.execs, got[0].task.execs + 1);
	assert_int_equal(got[1].task.generation, got[0].task.generation);
}

TEST(a_reused_pid_is_another_process)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_fork(&script, 2, CHILD, CHILD, PARENT);
	script_comm(&script, 3, CHILD, CHILD, "first", true);
	script_load(&script, 4, CHILD, BIAS, "/bin/first");
	script_exit(&script, 5, CHILD, CHILD);
	SAMPLE(6, IP, .pid = CHILD);
	script_fork(&script, 7, CHILD, CHILD, PARENT);
	SAMPLE(8, IP, .pid = CHILD);
	const struct resolved_sample *got = script_finish(&script, 2);

	assert_string_equal(got[0].task.comm, "first");
	/* Only a setuid program, whose mappings were never reported, runs on in user space. */
	assert_string_equal(got[0].function, "");
	assert_string_equal(got[1].function, "shell");
	assert_string_equal(got[1].task.comm, "shell");
	assert_int_not_equal(got[0].task.generation, got[1].task.generation);
}

TEST(a_module_forgets_its_addresses_only_if_new_ones_keep_coming)
{
	struct module *module = module_create(binary_create(BINARY_UNKNOWN, "", "", NULL));
	uint64_t next = 0;

	module_point(module, next++);
	for (int sweep = 0; sweep < 100; sweep++) {
		module_grow_older(module);
		assert_int_equal(module->points.count, 1);
	}
	for (int sweep = 0; sweep < 100; sweep++) {
		module_point(module, next++);
		module_grow_older(module);
		assert_in_range(module->points.count, 0, 12);
	}
	module_destroy(module);
}

TEST(a_long_run_forgets_only_what_has_exited)
{
	AUTO(script_free) struct script script = { 0 };
	uint64_t time = 10;

	start_shell(&script);
	script_fork(&script, 2, CHILD, CHILD, PARENT);
	script_load(&script, 3, CHILD, BIAS, "/bin/brief");
	script_exit(&script, 4, CHILD, CHILD);
	script_fork(&script, 5, PARENT, THREAD, PARENT);
	script_exit(&script, 6, PARENT, PARENT);
	for (int minute = 0; minute < 5; minute++, time += 60 * NS_PER_SECOND) {
		SAMPLE(time, IP, .tid = THREAD);
		assert_ok(resolver_end_round(script.resolver));
		assert_ok(resolver_flush(script.resolver));
	}
	script_load(&script, time, PARENT, 2 * BIAS, "/bin/shell");
	assert_int_equal(script.files_opened, 2);
	script_load(&script, time, PARENT, 2 * BIAS, "/bin/brief");
	assert_int_equal(script.files_opened, 3);
	assert_string_equal(script_finish(&script, 5)[4].function, "shell");
}

TEST(shared_memory_outlasts_sweeps_and_keeps_its_offsets_when_cut)
{
	AUTO(script_free) struct script script = { 0 };
	struct mapping_record ring = { PARENT,		 PARENT,	  .time = 1,
				       .start = 0x10000, .size = 0x10000, .offset = 0x5000,
				       .device = 1,	 .inode = 7,	  .path = "/dev/shm/ring",
				       .is_shared = true };
	struct mapping_record brief = ring;

	brief.start = 0x30000;
	brief.path = "/dev/zero (deleted)";
	script_add_stream(&script, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, PERF_SAMPLE_ADDR);
	script_load(&script, 1, PARENT, BIAS, "/bin/shell");
	resolver_add_mapping(script.resolver, &ring);
	script_map(&script, 2, PARENT, 0x14000, 0x15000, 0, "//anon", false);
	for (brief.inode = 8; brief.inode < 5000; brief.inode++)
		resolver_add_mapping(script.resolver, &brief);
	SAMPLE(3, IP, .address = 0x14008);
	SAMPLE(4, IP, .address = 0x15008);
	SAMPLE(5, IP, .address = 0x30000);
	const struct resolved_sample *samples = script_finish(&script, 3);

	assert_string_equal(samples[0].data_path, "");
	assert_string_equal(samples[1].data_path, "/dev/shm/ring");
	assert_string_equal(samples[2].data_path, "[shared:4999]");
	assert_int_equal(samples[1].data_in_binary, 0xa008);
}

TEST(a_mapping_replaces_only_what_it_covers)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_map(&script, 2, PARENT, 0x10000, 0x20000, 0x5000, "/gone/wide", true);
	script_map(&script, 3, PARENT, 0x14000, 0x15000, 0, "//anon", true);
	script_map(&script, 4, PARENT, 0x1f000, 0x21000, 0, "/gone/data", false);
	SAMPLE(5, 0x13fff);
	SAMPLE(6, 0x14000);
	SAMPLE(7, 0x15000);
	SAMPLE(8, 0x1f000);
	script_map(&script, 9, PARENT, 0x11000, 0x30000, 0, "/gone/wider (deleted)", true);
	SAMPLE(10, 0x14000);
	SAMPLE(11, 0x10fff);
	const struct resolved_sample *got = script_finish(&script, 6);

	assert_string_equal(got[0].path, "/gone/wide");
	assert_int_equal(got[0].ip, 0x8fff);
	assert_string_equal(got[1].path, "[jit:100]");
	assert_string_equal(got[2].path, "/gone/wide");
	assert_int_equal(got[2].ip, 0xa000);
	assert_string_equal(got[3].path, "[unknown]");
	assert_string_equal(got[4].path, "/gone/wider");
	assert_string_equal(got[5].path, "/gone/wide");
}

TEST(static_data_is_traced_to_its_binary_and_the_heap_is_not)
{
	static const uint64_t addresses[] = { TINY_DATA + 8, TINY_BSS, TINY_END - 1, TINY_END };
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_map(&script, 2, PARENT, BIAS + TINY_DATA, BIAS + TINY_BSS, TINY_DATA, "/bin/shell",
		   false);
	/* The kernel merges .bss with a heap that follows it. */
	script_map(&script, 3, PARENT, BIAS + TINY_BSS, BIAS + 2 * TINY_END, 0, "[heap]", false);
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		SAMPLE(4, IP, .address = BIAS + addresses[i]);
	/* As mprotect() would, cut .bss into three. */
	script_map(&script, 5, PARENT, BIAS + 0x4000, BIAS + 0x5000, 0, "//anon", false);
	SAMPLE(6, IP, .address = BIAS + TINY_END - 1);
	const struct resolved_sample *got = script_finish(&script, 5);

	for (size_t i = 0; i < 3; i++) {
		assert_string_equal(got[i].data_path, "/bin/shell");
		assert_int_equal(got[i].data_in_binary, addresses[i]);
	}
	assert_string_equal(got[3].data_path, "");
	assert_string_equal(got[4].data_path, "/bin/shell");
}

TEST(kernel_and_guest_addresses_are_not_looked_up_in_the_process)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	SAMPLE(2, KERNEL_TEXT + 0x180, .misc = PERF_RECORD_MISC_KERNEL);
	SAMPLE(3, IP, .misc = PERF_RECORD_MISC_KERNEL);
	SAMPLE(4, IP, .misc = PERF_RECORD_MISC_GUEST_USER);
	const struct resolved_sample *got = script_finish(&script, 3);

	assert_string_equal(got[0].function, "schedule");
	assert_int_equal(got[0].site.mode, MODE_KERNEL);
	assert_string_equal(got[1].path, KERNEL_NAME);
	assert_string_equal(got[1].function, "");
	assert_string_equal(got[2].path, "[unknown]");
	assert_int_equal(got[2].site.mode, MODE_GUEST);
}

TEST(losses_and_throttling_are_counted_once)
{
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	script_record(&script, 2, PERF_RECORD_LOST, 0, (uint64_t[]){ 500, 30 }, 16);
	script_record(&script, 3, PERF_RECORD_LOST, 0, (uint64_t[]){ 500, 12 }, 16);
	script_record(&script, 4, PERF_RECORD_LOST_SAMPLES, 0, (uint64_t[]){ 100 }, 8);
	script_record(&script, 5, PERF_RECORD_THROTTLE, 0, (uint64_t[3]){ 5 }, 24);
	script_record(&script, 6, PERF_RECORD_UNTHROTTLE, 0, (uint64_t[3]){ 6 }, 24);
	script_finish(&script, 0);
	assert_int_equal(script.totals.lost, 142);
	assert_int_equal(script.totals.throttles, 1);
	/* The kernel's own count includes the 42 that it reported. */
	resolver_take_news(script.resolver, &(struct recorder_news){ .lost = 50 });
	assert_int_equal(resolver_counts(script.resolver).lost, 150);
}

TEST(records_that_are_cut_short_are_counted_and_skipped)
{
	static const uint32_t types[] = { PERF_RECORD_SAMPLE, PERF_RECORD_MMAP2, PERF_RECORD_COMM,
					  PERF_RECORD_FORK, PERF_RECORD_LOST };
	AUTO(script_free) struct script script = { 0 };

	start_shell(&script);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		script_raw_record(&script, types[i], 0, "12345678", 8);
	script_raw_record(&script, 9999, 0, "12345678", 8);
	SAMPLE(UINT64_MAX, IP);
	assert_string_equal(script_finish(&script, 1)->function, "shell");
	assert_int_equal(resolver_counts(script.resolver).malformed, ARRAY_SIZE(types));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_from_a_ring_that_is_read_later_still_comes_first),
		cmocka_unit_test(many_rings_merge_into_batches_that_each_carry_their_names),
		cmocka_unit_test(a_child_with_its_parents_thread_id_takes_over_its_mappings),
		cmocka_unit_test(a_batch_has_only_the_rows_of_its_own_samples),
		cmocka_unit_test(a_site_from_an_earlier_batch_does_not_outlast_a_change),
		cmocka_unit_test(sites_stay_right_when_the_dictionary_starts_anew),
		cmocka_unit_test(a_child_gets_a_copy_of_the_mappings_and_a_thread_shares_them),
		cmocka_unit_test(an_exec_drops_the_mappings_and_a_new_name_does_not),
		cmocka_unit_test(a_reused_pid_is_another_process),
		cmocka_unit_test(a_module_forgets_its_addresses_only_if_new_ones_keep_coming),
		cmocka_unit_test(a_long_run_forgets_only_what_has_exited),
		cmocka_unit_test(shared_memory_outlasts_sweeps_and_keeps_its_offsets_when_cut),
		cmocka_unit_test(a_mapping_replaces_only_what_it_covers),
		cmocka_unit_test(static_data_is_traced_to_its_binary_and_the_heap_is_not),
		cmocka_unit_test(kernel_and_guest_addresses_are_not_looked_up_in_the_process),
		cmocka_unit_test(losses_and_throttling_are_counted_once),
		cmocka_unit_test(records_that_are_cut_short_are_counted_and_skipped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
