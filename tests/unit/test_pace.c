#include "record/capture/pace.h"
#include "tests/support/unit.h"

struct tally {
	uint64_t drains;
	uint64_t longest_between_flushes;
};

/* A minute in which no program starts. A ring that fills up ends a wait after `fill_ms`. */
static struct tally pass_a_minute(struct pace *pace, uint64_t *time, uint64_t fill_ms)
{
	struct tally tally = { 0 };

	for (uint64_t end = *time + 60 * NS_PER_SECOND, flushed = *time; *time < end;) {
		tally.drains++;
		if (pace_after_drain(pace, *time, false) && pace_end_round(pace, *time))
			flushed = *time;
		*time += MIN(pace->wait_ms, fill_ms) * NS_PER_MS + 1000;
		tally.longest_between_flushes = MAX(tally.longest_between_flushes, *time - flushed);
	}
	return tally;
}

TEST(a_steady_program_is_looked_at_twenty_times_a_second_and_written_each_second)
{
	for (uint64_t fill_ms = 50; fill_ms < 100; fill_ms += 10) {
		struct pace pace = { .wait_ms = SHORTEST_WAIT_MS };
		uint64_t time = 1000 * NS_PER_SECOND;
		struct tally tally = pass_a_minute(&pace, &time, fill_ms);

		assert_in_range(tally.drains, 1150, 1300);
		assert_in_range(tally.longest_between_flushes, FLUSH_MS * NS_PER_MS, NS_PER_SECOND);
		pace_after_drain(&pace, time, true);
		assert_int_equal(pace.wait_ms, SHORTEST_WAIT_MS);
	}
}

TEST(a_prompt_recorder_never_slows_down)
{
	struct pace pace = { .wait_ms = SHORTEST_WAIT_MS, .is_always_prompt = true };

	assert_true(pass_a_minute(&pace, &(uint64_t){ NS_PER_SECOND }, 1000).drains > 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_steady_program_is_looked_at_twenty_times_a_second_and_written_each_second),
		cmocka_unit_test(a_prompt_recorder_never_slows_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
