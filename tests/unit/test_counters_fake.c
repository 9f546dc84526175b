/* The other tests prove something only if the fake kernel refuses what the real one does. */
#include <errno.h>

#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

static struct perf_event_attr sampled(uint32_t type, uint64_t config, unsigned precise)
{
	return (struct perf_event_attr){
		.type = type,
		.config = config,
		.precise_ip = precise,
		.sample_period = 1600,
		.sample_type = PERF_SAMPLE_DATA_SRC,
	};
}

TEST(sapphire_rapids_needs_the_helper_and_counter_0)
{
	FAKE_KERNEL(fake, FAKE_SAPPHIRE_RAPIDS);
	int aux = fake_open(fake, sampled(4, 0x8203, 3), 0, 0, -1);

	assert_true(aux >= 0);
	assert_int_equal(fake_open(fake, sampled(4, 0x1cd, 2), 0, 0, -1), -ENODATA);
	assert_int_equal(fake_open(fake, sampled(4, 0x1cd, 3), 0, 0, aux), -EINVAL);
	assert_true(fake_open(fake, sampled(4, 0x1cd, 2), 0, 0, aux) >= 0);
	assert_int_equal(fake_open(fake, sampled(4, 0x2cd, 2), 0, 0, aux), -EINVAL);
	fake_close_all(fake);
}

TEST(hybrid_pmus_keep_to_their_cpus)
{
	FAKE_KERNEL(fake, FAKE_ALDER_LAKE);
	int loads = fake_open(fake, sampled(FAKE_ATOM_TYPE, 0x5d0, 3), 0, 2, -1);

	assert_true(loads >= 0);
	assert_int_equal(fake_open(fake, sampled(FAKE_ATOM_TYPE, 0x6d0, 3), 0, 2, loads), -EINVAL);
	assert_int_equal(fake_open(fake, sampled(FAKE_ATOM_TYPE, 0x5d0, 2), 0, 0, -1), -ENOENT);
	assert_int_equal(fake_open(fake, sampled(PERF_TYPE_HARDWARE, 0, 0), 0, 2, -1), -ENOENT);
	fake_close_all(fake);
}

TEST(ibs_takes_no_exclusions_partners_or_odd_periods)
{
	FAKE_KERNEL(fake, FAKE_ZEN4);
	struct perf_event_attr plain = sampled(FAKE_IBS_TYPE, 0, 0), user = plain, odd = plain;
	int leader = fake_open(fake, plain, 0, 0, -1);

	user.exclude_kernel = 1;
	user.config2 = 1;
	odd.sample_period = 1601;
	assert_true(leader >= 0);
	assert_int_equal(fake_open(fake, plain, 0, 0, leader), -EINVAL);
	assert_int_equal(fake_open(fake, user, 0, 0, -1), -EINVAL);
	assert_int_equal(fake_open(fake, odd, 0, 0, -1), -EINVAL);
	fake_close_all(fake);
}

TEST(limits_of_the_kernel_and_the_user_hold)
{
	FAKE_KERNEL(fake, FAKE_VM_WITH_PMU);
	struct perf_event_attr attr = sampled(PERF_TYPE_SOFTWARE, 0, 0);

	assert_int_equal(fake_open(fake, sampled(PERF_TYPE_HARDWARE, 0, 1), 0, 0, -1), -EOPNOTSUPP);
	fake_become_user(fake, 2);
	attr.exclude_kernel = 1;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	assert_int_equal(fake_open(fake, attr, 0, 0, -1), -EACCES);
	attr.exclude_callchain_kernel = 1;
	assert_int_equal(fake_open(fake, attr, -1, 0, -1), -EACCES);
	attr.freq = 1;
	attr.read_format = PERF_FORMAT_LOST;
	assert_true(fake_open(fake, attr, 0, 0, -1) >= 0);
	fake->version = 515;
	assert_int_equal(fake_open(fake, attr, 0, 0, -1), -EINVAL);
	attr.read_format = 0;
	fake_set_max_rate(fake, 1000);
	assert_int_equal(fake_open(fake, attr, 0, 0, -1), -EINVAL);
	fake_close_all(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sapphire_rapids_needs_the_helper_and_counter_0),
		cmocka_unit_test(hybrid_pmus_keep_to_their_cpus),
		cmocka_unit_test(ibs_takes_no_exclusions_partners_or_odd_periods),
		cmocka_unit_test(limits_of_the_kernel_and_the_user_hold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
