/* When a recording measures its timer's skid, and what it makes of the ticks. */
#include <sched.h>

#include "common/arch/arch.h"
#include "record/skid/recorded_skid.h"
#include "tests/support/fake_recording.h"

#define TIMER_MEMORY "{mem-loads,mem-stores}"

struct settled {
	struct arena strings;
	property_vector properties;
};

static void settled_free(struct settled *settled)
{
	arena_free(&settled->strings);
	vector_free(&settled->properties);
}

/* Returns the property "skid", or "absent". */
static const char *settle(struct fake_recording *run, const char *events, struct settled *settled)
{
	settled->properties.count = 0;
	assert_ok(fake_record(run, events));
	recorded_skid_settle(run->counters, &settled->strings, &settled->properties);
	return property_find(&settled->properties, PROPERTY_SKID) ?: "absent";
}

static const char *evidence_of(const struct settled *settled)
{
	return property_find(&settled->properties, PROPERTY_SKID_EVIDENCE) ?: "absent";
}

TEST(only_a_clear_majority_is_an_answer)
{
	static const struct {
		struct fake_ticks ticks;
		const char *skid;
	} cases[] = {
		{ { 2, 95, 3 }, "next" },	   { { 25, 75, 0 }, "next" },
		{ { 90, 10, 0 }, "stalled" },	   { { 26, 74, 0 }, "inconclusive" },
		{ { 50, 50, 0 }, "inconclusive" }, { { 0, 30, 70 }, "inconclusive" },
		{ { 0, 60, 0 }, "next" },	   { { 0, 0, 100 }, "inconclusive" },
	};
	AUTO(settled_free) struct settled settled = { 0 };
	FAKE_RECORDING(run, FAKE_VM);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		run.fake->ticks = cases[i].ticks;
		assert_string_equal(settle(&run, TIMER_MEMORY, &settled), cases[i].skid);
		assert_int_equal(run.counters->notes.count, !strcmp(cases[i].skid, "inconclusive"));
	}
	assert_one_note(&run, "0 were on a stalled load and 0 just after it\nno member is named");
}

TEST(a_timer_that_hardly_ticks_is_inconclusive)
{
	AUTO(settled_free) struct settled settled = { 0 };
	FAKE_RECORDING(run, FAKE_VM);

	run.fake->ticks = (struct fake_ticks){ .on_next = 3 };
	assert_string_equal(settle(&run, TIMER_MEMORY, &settled), "inconclusive");
	assert_string_equal(evidence_of(&settled), "only 3 of 100 ticks came");
}

TEST(only_a_timer_that_is_about_memory_is_probed)
{
	AUTO(settled_free) struct settled settled = { 0 };
	FAKE_RECORDING(run, FAKE_SKYLAKE);

	assert_string_equal(settle(&run, TIMER_MEMORY, &settled), "absent");
	assert_string_equal(settle(&run, "page-faults", &settled), "absent");
	assert_string_equal(settle(&run, "cpu-clock", &settled), "unmeasured");
	run.request.data_addresses = true;
	assert_string_equal(settle(&run, "cpu-clock", &settled), "next");
}

TEST(only_zen_3_and_zen_5_are_known)
{
	static const struct {
		const char *vendor;
		int family, model;
		bool is_known;
	} cases[] = {
		{ "AuthenticAMD", 25, 1, true },    { "AuthenticAMD", 25, 33, true },
		{ "AuthenticAMD", 26, 2, true },    { "AuthenticAMD", 23, 49, false },
		{ "AuthenticAMD", 25, 17, false },  { "AuthenticAMD", 26, 80, false },
		{ "AuthenticAMD", 15, 107, false }, { "GenuineIntel", 25, 1, false },
	};
	AUTO(settled_free) struct settled settled = { 0 };
	FAKE_RECORDING(run, FAKE_VM);

	run.fake->ticks = (struct fake_ticks){ .on_load = 100 };
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *info = must_format(
			"vendor_id\t: %s\ncpu family\t: %d\nmodel name\t: 1\nmodel\t\t: %d",
			cases[i].vendor, cases[i].family, cases[i].model);
		bool is_known = cases[i].is_known && arch_of_host()->has_usual_skid;

		fake_write(run.fake, info, "proc/cpuinfo");
		assert_string_equal(settle(&run, TIMER_MEMORY, &settled),
				    is_known ? "next" : "stalled");
		assert_int_equal(!strcmp(evidence_of(&settled), "absent"), is_known);
	}
}

static struct fake_kernel *hybrid;
static struct fake_ticks on_big_cores, on_small_cores;
static int cpus_allowed;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *allowed)
{
	(void)pid;
	CPU_ZERO_S(size, allowed);
	for (int cpu = 0; cpu < FAKE_CPUS; cpu++)
		CPU_SET_S(cpu, size, allowed);
	return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *allowed)
{
	(void)pid;
	hybrid->ticks = CPU_ISSET_S(0, size, allowed) ? on_big_cores : on_small_cores;
	cpus_allowed = CPU_COUNT_S(size, allowed);
	return 0;
}

TEST(the_cores_of_a_hybrid_cpu_must_agree)
{
	AUTO(settled_free) struct settled settled = { 0 };
	FAKE_RECORDING(run, FAKE_ALDER_LAKE);

	hybrid = run.fake;
	run.request.memory_source = SOURCE_TIMER;
	on_big_cores = on_small_cores = (struct fake_ticks){ .on_load = 100 };
	assert_string_equal(settle(&run, TIMER_MEMORY, &settled), "stalled");
	on_big_cores = (struct fake_ticks){ .on_next = 100 };
	assert_string_equal(settle(&run, TIMER_MEMORY, &settled), "inconclusive");
	assert_contains(evidence_of(&settled), "cpu_atom: of 100 ticks, 100 were on");
	assert_contains(evidence_of(&settled), "; cpu_core: of 100 ticks, 0 were on");
	assert_int_equal(cpus_allowed, FAKE_CPUS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_clear_majority_is_an_answer),
		cmocka_unit_test(a_timer_that_hardly_ticks_is_inconclusive),
		cmocka_unit_test(only_a_timer_that_is_about_memory_is_probed),
		cmocka_unit_test(only_zen_3_and_zen_5_are_known),
		cmocka_unit_test(the_cores_of_a_hybrid_cpu_must_agree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
