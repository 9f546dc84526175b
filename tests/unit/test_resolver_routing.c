/* Which instruction the resolver blames for each kind of sample, and which event it counts for. */
#include <linux/hw_breakpoint.h>

#include "tests/support/scripted_resolver.h"
#include "tests/support/unit.h"

#define BIAS UINT64_C(0x550000000000)
#define SAMPLE(offset, ...)                                                                        \
	script_sample(&script,                                                                     \
		      (struct scripted_sample){ 2, BIAS + TINY_CODE + (offset), __VA_ARGS__ })
#define MEMORY_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC)
#define POINTERS                                                                                   \
	.registers = { [REG_BIT_DI] = 0x7000, [REG_BIT_SI] = 0x8000, [REG_BIT_DX] = 0x9000 }

enum {
	LOADS,
	STORES,
	OTHER,
};

static void load_program(struct script *script)
{
	script_load(script, 1, SCRIPT_PID, BIAS, "/bin/program");
}

static struct stream *add_timer(struct script *script, uint64_t registers)
{
	struct stream *timer = script_add_stream(script, PERF_TYPE_SOFTWARE,
						 PERF_COUNT_SW_CPU_CLOCK, PERF_SAMPLE_REGS_USER);

	timer->attr.sample_regs_user = registers;
	return timer;
}

static void route_accesses(struct stream *stream, enum stream_routing routing)
{
	stream->routing = routing;
	stream->load_event = LOADS;
	stream->store_event = STORES;
	stream->event = OTHER;
}

#define assert_blames(sample, why, offset)                                                         \
	do {                                                                                       \
		assert_int_equal((sample).site.blame, why);                                        \
		assert_int_equal((sample).ip + (sample).site.blame_offset, TINY_CODE + (offset));  \
	} while (0)

#define assert_counts(sample, for_event, column, value)                                            \
	do {                                                                                       \
		assert_int_equal((sample).site.event, for_event);                                  \
		assert_int_equal((sample).values[column], value);                                  \
	} while (0)

TEST(the_timer_source_routes_by_the_instruction_before)
{
	AUTO(script_free) struct script script = { 0 };

	route_accesses(add_timer(&script, REGS_FOR_ADDRESSES), ROUTE_BY_INSTRUCTION);
	load_program(&script);
	SAMPLE(AT_STORE, POINTERS);
	SAMPLE(AT_UPDATE, POINTERS);
	SAMPLE(AT_ARITHMETIC, POINTERS);
	SAMPLE(AT_RETURN, POINTERS);
	SAMPLE(0x800, POINTERS);
	const struct resolved_sample *got = script_finish(&script, 6);

	assert_counts(got[0], LOADS, COLUMN_ADDRESS, 0x7008);
	assert_blames(got[0], BLAME_PREVIOUS, AT_LOAD);
	assert_int_equal(got[0].ip, TINY_CODE + AT_STORE);
	assert_counts(got[1], STORES, COLUMN_ADDRESS, 0x8000);
	assert_counts(got[2], LOADS, COLUMN_ADDRESS, 0x9000);
	assert_counts(got[3], STORES, COLUMN_ADDRESS, 0x9000);
	assert_counts(got[4], OTHER, COLUMN_ADDRESS, 0);
	assert_counts(got[5], OTHER, COLUMN_PERIOD, SCRIPT_PERIOD);
	assert_int_equal(got[5].site.blame, BLAME_NO_CODE);
}

TEST(a_timer_with_no_skid_routes_by_the_sampled_instruction)
{
	AUTO(script_free) struct script script = { 0 };

	vector_push(&script.properties, { PROPERTY_SKID, "stalled" });
	route_accesses(add_timer(&script, REGS_FOR_ADDRESSES), ROUTE_BY_INSTRUCTION);
	load_program(&script);
	SAMPLE(AT_LOAD, POINTERS);
	SAMPLE(AT_STORE, POINTERS);
	SAMPLE(AT_UPDATE, POINTERS);
	SAMPLE(AT_ARITHMETIC, POINTERS);
	SAMPLE(AT_STORE, .registers[REG_BIT_FLAGS] = BIT(16));
	const struct resolved_sample *got = script_finish(&script, 6);

	assert_counts(got[0], LOADS, COLUMN_ADDRESS, 0x7008);
	assert_blames(got[0], BLAME_EXACT, AT_LOAD);
	assert_int_equal(got[0].site.flags, SITE_AFTER_BRANCH);
	assert_counts(got[1], STORES, COLUMN_ADDRESS, 0x8000);
	assert_counts(got[2], LOADS, COLUMN_ADDRESS, 0x9000);
	assert_counts(got[3], STORES, COLUMN_ADDRESS, 0x9000);
	assert_true(got[3].site.flags & SITE_ALSO_STORES);
	assert_counts(got[4], OTHER, COLUMN_ADDRESS, 0);
	assert_blames(got[5], BLAME_RETRIED, AT_STORE);
}

TEST(a_skid_in_doubt_blames_nothing_for_a_timer_and_leaves_other_events_alone)
{
	static const char *const doubts[] = { "inconclusive", "from a later version" };

	for (size_t i = 0; i < ARRAY_SIZE(doubts); i++) {
		AUTO(script_free) struct script script = { 0 };

		vector_push(&script.properties, { PROPERTY_SKID, doubts[i] });
		route_accesses(add_timer(&script, REGS_FOR_ADDRESSES), ROUTE_BY_INSTRUCTION);
		script_add_stream(&script, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
		script_add_stream(&script, PERF_TYPE_RAW, 0, 0)->attr.precise_ip = 1;
		load_program(&script);
		SAMPLE(AT_STORE, POINTERS);
		SAMPLE(AT_STORE, .stream = 1);
		SAMPLE(AT_STORE, .stream = 2);
		const struct resolved_sample *got = script_finish(&script, 3);

		assert_counts(got[0], OTHER, COLUMN_ADDRESS, 0);
		assert_int_equal(got[0].site.blame, BLAME_IMPRECISE);
		assert_blames(got[1], BLAME_EXACT, AT_STORE);
		assert_blames(got[2], BLAME_PREVIOUS, AT_LOAD);
	}
}

TEST(a_store_counts_as_other_when_only_loads_were_asked_for)
{
	AUTO(script_free) struct script script = { 0 };

	route_accesses(add_timer(&script, REGS_FOR_ADDRESSES), ROUTE_BY_INSTRUCTION);
	script.streams.at->store_event = NO_ID;
	load_program(&script);
	SAMPLE(AT_UPDATE, POINTERS);
	SAMPLE(AT_ARITHMETIC, POINTERS);
	const struct resolved_sample *got = script_finish(&script, 2);

	assert_int_equal(got[0].site.event, OTHER);
	assert_int_equal(got[1].site.event, LOADS);
}

TEST(a_plain_timer_steps_back_by_its_flags_and_has_no_address)
{
	AUTO(script_free) struct script script = { 0 };

	add_timer(&script, REGS_FOR_BLAME);
	load_program(&script);
	SAMPLE(AT_STORE, POINTERS);
	SAMPLE(AT_STORE, .registers[REG_BIT_FLAGS] = BIT(16));
	const struct resolved_sample *got = script_finish(&script, 2);

	assert_blames(got[0], BLAME_PREVIOUS, AT_LOAD);
	assert_int_equal(got[0].values[COLUMN_ADDRESS], 0);
	assert_blames(got[1], BLAME_RETRIED, AT_STORE);
}

TEST(ibs_routes_by_data_source_and_drops_other_operations)
{
	AUTO(script_free) struct script script = { 0 };
	struct stream *ibs = script_add_stream(&script, 11, 0, MEMORY_FIELDS);
	uint64_t load = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, L3), store = PERF_MEM_S(OP, STORE);
	uint16_t exact = PERF_RECORD_MISC_EXACT_IP;

	route_accesses(ibs, ROUTE_BY_DATA_SOURCE);
	ibs->is_ibs = true;
	ibs->attr.precise_ip = 1;
	load_program(&script);
	SAMPLE(AT_LOAD, .misc = exact, .data_source = load, .weight = BIT(32) | 300);
	SAMPLE(AT_ARITHMETIC, .misc = exact, .data_source = PERF_MEM_S(OP, NA));
	SAMPLE(AT_STORE, .misc = exact, .data_source = store, .address = 0x8000);
	SAMPLE(AT_STORE, .data_source = store);
	const struct resolved_sample *got = script_finish(&script, 3);

	assert_counts(got[0], LOADS, COLUMN_DATA_SOURCE, load);
	assert_counts(got[0], LOADS, COLUMN_WEIGHT, 300);
	assert_counts(got[1], STORES, COLUMN_ADDRESS, 0x8000);
	assert_blames(got[1], BLAME_EXACT, AT_STORE);
	assert_int_equal(got[2].site.blame, BLAME_IMPRECISE);
}

TEST(hardware_samples_are_blamed_by_their_precision)
{
	AUTO(script_free) struct script script = { 0 };

	for (int precise = 0; precise < 3; precise++)
		script_add_stream(&script, PERF_TYPE_RAW, 0x1cd, MEMORY_FIELDS)->attr.precise_ip =
			precise;
	load_program(&script);
	SAMPLE(AT_STORE, .stream = 0);
	SAMPLE(AT_STORE, .stream = 1, .address = 0x7008);
	SAMPLE(AT_STORE, .stream = 2, .misc = PERF_RECORD_MISC_EXACT_IP);
	SAMPLE(AT_STORE, .stream = 2);
	const struct resolved_sample *got = script_finish(&script, 4);

	assert_int_equal(got[0].site.blame, BLAME_IMPRECISE);
	assert_blames(got[1], BLAME_PREVIOUS, AT_LOAD);
	assert_counts(got[1], 1, COLUMN_ADDRESS, 0x7008);
	assert_blames(got[2], BLAME_EXACT, AT_STORE);
	assert_int_equal(got[2].site.event, 2);
	assert_int_equal(got[3].site.blame, BLAME_IMPRECISE);
}

TEST(faults_are_exact_and_data_breakpoints_trap_afterwards)
{
	AUTO(script_free) struct script script = { 0 };

	script_add_stream(&script, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, PERF_SAMPLE_ADDR);
	script_add_stream(&script, PERF_TYPE_BREAKPOINT, 0, 0)->attr.bp_type = HW_BREAKPOINT_W;
	script_add_stream(&script, PERF_TYPE_BREAKPOINT, 0, 0)->attr.bp_type = HW_BREAKPOINT_X;
	load_program(&script);
	SAMPLE(AT_STORE, .address = 0x8000);
	SAMPLE(AT_STORE, .address = BIAS + TINY_CODE + AT_STORE);
	SAMPLE(AT_UPDATE, .stream = 1);
	SAMPLE(AT_UPDATE, .stream = 2);
	const struct resolved_sample *got = script_finish(&script, 4);

	assert_blames(got[0], BLAME_EXACT, AT_STORE);
	assert_int_equal(got[1].site.blame, BLAME_NOT_MEMORY);
	assert_blames(got[2], BLAME_PREVIOUS, AT_STORE);
	assert_blames(got[3], BLAME_EXACT, AT_UPDATE);
}

TEST(a_leader_that_reads_its_group_gives_each_member_its_growth)
{
	AUTO(script_free) struct script script = { 0 };
	struct perf_event_attr *leader = &add_timer(&script, REGS_FOR_BLAME)->attr;

	leader->sample_type |= PERF_SAMPLE_READ;
	leader->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	leader->inherit = 1;
	script_add_stream(&script, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
	load_program(&script);
	SAMPLE(AT_STORE, .counts = { 1000, 7 });
	SAMPLE(AT_STORE, .counts = { 2100, 7 });
	SAMPLE(AT_STORE, .counts = { 5000, 20 }, .tid = SCRIPT_PID + 1);
	SAMPLE(AT_STORE, .counts = { 3000, 10 });
	const struct resolved_sample *got = script_finish(&script, 7);

	assert_counts(got[0], 0, COLUMN_PERIOD, 1000);
	assert_counts(got[1], 1, COLUMN_PERIOD, 7);
	assert_int_equal(got[1].site.blame, BLAME_IMPRECISE);
	assert_counts(got[2], 0, COLUMN_PERIOD, 1100);
	assert_counts(got[3], 0, COLUMN_PERIOD, 5000);
	assert_counts(got[4], 1, COLUMN_PERIOD, 20);
	assert_counts(got[5], 0, COLUMN_PERIOD, 900);
	assert_counts(got[6], 1, COLUMN_PERIOD, 3);
}

TEST(an_auxiliary_leader_counts_for_nothing)
{
	AUTO(script_free) struct script script = { 0 };

	script_add_stream(&script, PERF_TYPE_RAW, 0x8203, 0)->routing = ROUTE_NOWHERE;
	script_add_stream(&script, PERF_TYPE_RAW, 0x1cd, MEMORY_FIELDS);
	load_program(&script);
	SAMPLE(AT_LOAD, .stream = 0);
	SAMPLE(AT_LOAD, .stream = 1);
	assert_int_equal(script_finish(&script, 1)->site.event, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_timer_source_routes_by_the_instruction_before),
		cmocka_unit_test(a_timer_with_no_skid_routes_by_the_sampled_instruction),
		cmocka_unit_test(
			a_skid_in_doubt_blames_nothing_for_a_timer_and_leaves_other_events_alone),
		cmocka_unit_test(a_store_counts_as_other_when_only_loads_were_asked_for),
		cmocka_unit_test(a_plain_timer_steps_back_by_its_flags_and_has_no_address),
		cmocka_unit_test(ibs_routes_by_data_source_and_drops_other_operations),
		cmocka_unit_test(hardware_samples_are_blamed_by_their_precision),
		cmocka_unit_test(faults_are_exact_and_data_breakpoints_trap_afterwards),
		cmocka_unit_test(a_leader_that_reads_its_group_gives_each_member_its_growth),
		cmocka_unit_test(an_auxiliary_leader_counts_for_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
