#include "common/base/key_table.h"
#include "format/prec/batch_codec.h"
#include "format/prec/batch_order.h"
#include "tests/support/random_batch.h"
#include "tests/support/unit.h"

struct trip {
	struct table_codec codec;
	struct batch sent;
	struct batch received;
	byte_buffer payload;
};

static void trip_free(struct trip *trip)
{
	table_codec_free(&trip->codec);
	batch_free(&trip->sent);
	batch_free(&trip->received);
	vector_free(&trip->payload);
}

static struct error *travel(struct trip *trip, unsigned columns)
{
	trip->payload.count = 0;
	batch_encode(&trip->codec, &trip->sent, &trip->payload);
	return batch_decode(&trip->codec, trip->payload.at, trip->payload.count, columns,
			    &trip->received);
}

static void assert_same_column(const struct trip *trip, enum sample_column column)
{
	assert_int_equal(trip->received.columns[column].count, trip->sent.sample_count);
	assert_memory_equal(trip->received.columns[column].at, trip->sent.columns[column].at,
			    trip->sent.sample_count * sizeof(uint64_t));
}

TEST(random_batches_come_back_as_they_were)
{
	static const size_t sizes[] = { 0, 1, 2, 63, 64, 65, 1000 };
	AUTO(trip_free) struct trip trip = { 0 };

	for (uint64_t seed = 0; seed < 210; seed++) {
		random_batch(seed, sizes[seed % ARRAY_SIZE(sizes)], &trip.sent);
		assert_ok(travel(&trip, ALL_COLUMNS));
		assert_int_equal(batch_meaning(&trip.received), batch_meaning(&trip.sent));
		for (int column = 0; column < COLUMN_COUNT; column++)
			assert_same_column(&trip, column);
	}
}

TEST(ordering_keeps_the_meaning_and_sorts_samples_by_cpu)
{
	AUTO(trip_free) struct trip trip = { 0 };

	for (uint64_t seed = 0; seed < 100; seed++) {
		random_batch(seed, seed == 99 ? BATCH_MAX_SAMPLES : 7 * seed, &trip.sent);
		uint64_t meaning = batch_meaning(&trip.sent);

		batch_order(&trip.sent);
		assert_ok(travel(&trip, ALL_COLUMNS));
		assert_int_equal(batch_meaning(&trip.received), meaning);
		const u64_vector *cpus = &trip.received.columns[COLUMN_CPU];

		for (size_t i = 1; i < cpus->count; i++)
			assert_true(cpus->at[i - 1] <= cpus->at[i]);
	}
}

TEST(the_ticks_of_a_coarse_clock_take_no_bits_for_its_steps)
{
	AUTO(column_codec_free) struct column_codec codec = { 0 };
	AUTO_VECTOR u64_vector times = { 0 }, decoded = { 0 };
	AUTO_VECTOR byte_buffer column = { 0 };

	for (uint64_t i = 0, seed = 0, time = 0; i < 20000; i++)
		vector_push(&times, time += i % 500 ? 24000 + random_next(&seed) % 128 * 19
						    : random_next(&seed) >> i % 3 * 20);
	column_encode_numbers(&codec, ENCODING_LISTED, &times, NULL, &column);
	assert_in_range(column.count, 1, times.count);
	struct cursor in = cursor_over(column.at, column.count);

	vector_resize(&decoded, times.count);
	column_decode_numbers(&codec, &in, NULL, &decoded);
	assert_false(in.failed);
	assert_memory_equal(decoded.at, times.at, times.count * sizeof(*times.at));
}

static bool decodes_as_two_rows(const uint8_t *column, size_t size)
{
	AUTO(column_codec_free) struct column_codec codec = { 0 };
	struct cursor in = cursor_over(column, size);

	column_decode_numbers(&codec, &in, NULL, &(u64_vector){ (uint64_t[2]){ 0 }, 2, 2 });
	return !in.failed;
}

TEST(a_list_must_have_each_place_and_fit_its_column)
{
	/* Form, base, step; the list's length, planes and block; the block of places. */
	uint8_t column[] = { 64 | 1 << 2 | ENCODING_DELTA, 0, 0, 2, 1, 2, 4, 6, 2, 0, 1 };
	static const uint8_t faults[][2] = {
		{ 0, 64 | 1 << 2 | ENCODING_OFFSET }, { 3, 3 }, { 4, 9 }, { 10, 2 }
	};

	assert_true(decodes_as_two_rows(column, sizeof(column)));
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		AUTO_FREE uint8_t *altered = must_copy(column, sizeof(column));

		altered[faults[i][0]] = faults[i][1];
		assert_false(decodes_as_two_rows(altered, sizeof(column)));
	}
}

TEST(only_the_columns_that_were_asked_for_are_decoded)
{
	AUTO(trip_free) struct trip trip = { 0 };

	random_batch(1, 100, &trip.sent);
	assert_ok(travel(&trip, ALL_COLUMNS));
	assert_ok(travel(&trip, BIT(COLUMN_ADDRESS)));
	assert_same_column(&trip, COLUMN_SITE);
	assert_same_column(&trip, COLUMN_ADDRESS);
	assert_int_equal(trip.received.columns[COLUMN_TIME].count, 0);
}

/* Weighted, so that a sample counted for another site or CPU shows. */
static uint64_t weighted_sum(const struct batch *batch, bool of_periods)
{
	const u64_vector *columns = batch->columns;
	uint64_t sum = 0;

	for (size_t i = 0; i < columns[COLUMN_SITE].count; i++) {
		uint64_t samples = batch->repeats.count ? batch->repeats.at[i] : 1;

		sum += hash_mix(columns[COLUMN_SITE].at[i] << 32, columns[COLUMN_CPU].at[i] + 1) *
		       (of_periods ? columns[COLUMN_PERIOD].at[i] : samples);
	}
	return sum;
}

TEST(merged_samples_add_up_to_the_same)
{
	AUTO(trip_free) struct trip trip = { 0 };
	u64_vector *columns = trip.sent.columns;

	for (uint64_t seed = 1; seed < 40; seed++) {
		random_batch(seed, 20000, &trip.sent);
		trip.sent.sites.count = MIN(trip.sent.sites.count, seed * seed);
		for (size_t i = 0; i < trip.sent.sample_count; i++) {
			columns[COLUMN_SITE].at[i] %= trip.sent.sites.count;
			columns[COLUMN_CPU].at[i] = seed + i * (seed % 4) / 20000 * 300;
			if (seed % 2 || i % 97 > 1)
				columns[COLUMN_PERIOD].at[i] = 25000;
		}
		assert_ok(travel(&trip, SUMMED_COLUMNS | MAY_MERGE));
		assert_in_range(trip.received.repeats.count, 1, 3 * trip.sent.sites.count);
		assert_int_equal(trip.received.sample_count, trip.sent.sample_count);
		for (int of_periods = 0; of_periods < 2; of_periods++)
			assert_int_equal(weighted_sum(&trip.received, of_periods),
					 weighted_sum(&trip.sent, of_periods));
	}
	columns[COLUMN_SITE].at[5] = trip.sent.sites.count;
	assert_fails(travel(&trip, SUMMED_COLUMNS | MAY_MERGE), "of the samples is malformed");
}

TEST(a_batch_that_compresses_too_well_is_padded_to_stay_within_the_limit)
{
	AUTO(trip_free) struct trip trip = { 0 };

	random_batch(1, 0, &trip.sent);
	while (trip.sent.tasks.count < BATCH_MAX_ROWS)
		vector_push(&trip.sent.tasks, { .process_name = "the same name", .comm = "" });
	assert_ok(travel(&trip, ALL_COLUMNS));
	while (!vector_last(&trip.payload))
		trip.payload.count--;
	assert_fails(
		batch_decode(&trip.codec, trip.payload.at, trip.payload.count, 0, &trip.received),
		"times the chunk's size");
}

#define assert_refused(change, message)                                                            \
	do {                                                                                       \
		random_batch(1, 10, batch);                                                        \
		change;                                                                            \
		assert_fails(travel(&trip, ALL_COLUMNS), message);                                 \
	} while (0)

TEST(values_out_of_range_are_refused)
{
	AUTO(trip_free) struct trip trip = { 0 };
	struct batch *batch = &trip.sent;

	assert_refused(batch->columns[COLUMN_SITE].at[3] = batch->sites.count, "of the samples");
	assert_refused(batch->columns[COLUMN_CPU].at[3] = MAX_CPUS + 1, "of the samples");
	assert_refused(batch->sites.at->task = batch->tasks.count, "of the sites");
	assert_refused(batch->sites.at->mapping = batch->mappings.count, "of the sites");
	assert_refused(batch->sites.at->blame = BLAME_COUNT, "of the sites");
	assert_refused(batch->events.at->source = SOURCE_COUNT, "of the events");
	assert_refused(batch->functions.at->binary = NO_ID, "of the functions");
	assert_refused(batch->frames.at->parent = 0, "a stack contains itself");
	assert_refused(batch->totals.count = 0, "no totals");
}

/* Checksums stop accidents, but not a file that was made to mislead. */
TEST(a_payload_that_is_cut_fails_and_one_that_is_altered_stays_in_bounds)
{
	AUTO(trip_free) struct trip trip = { 0 };
	uint64_t seed = 0;
	size_t accepted = 0, attempts = 1500;

	random_batch(2, 200, &trip.sent);
	assert_ok(travel(&trip, ALL_COLUMNS));
	for (size_t attempt = 0; attempt < attempts; attempt++) {
		size_t size = trip.payload.count, at = random_next(&seed) % size;
		AUTO_FREE char *cut = must_copy(trip.payload.at, at);
		AUTO_FREE char *altered = must_copy(trip.payload.at, size);

		assert_fails(batch_decode(&trip.codec, cut, at, ALL_COLUMNS, &trip.received),
			     "malformed");
		altered[at] ^= BIT(attempt % 8);
		if (error_discard(
			    batch_decode(&trip.codec, altered, size, ALL_COLUMNS, &trip.received)))
			continue;
		batch_meaning(&trip.received); /* follows every index */
		accepted++;
	}
	assert_in_range(accepted, 1, attempts - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_batches_come_back_as_they_were),
		cmocka_unit_test(ordering_keeps_the_meaning_and_sorts_samples_by_cpu),
		cmocka_unit_test(the_ticks_of_a_coarse_clock_take_no_bits_for_its_steps),
		cmocka_unit_test(a_list_must_have_each_place_and_fit_its_column),
		cmocka_unit_test(only_the_columns_that_were_asked_for_are_decoded),
		cmocka_unit_test(
			a_batch_that_compresses_too_well_is_padded_to_stay_within_the_limit),
		cmocka_unit_test(merged_samples_add_up_to_the_same),
		cmocka_unit_test(values_out_of_range_are_refused),
		cmocka_unit_test(
			a_payload_that_is_cut_fails_and_one_that_is_altered_stays_in_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
