/* What holds for the report of any recording, tried on seeded random ones. */
#include <json-c/json.h>

#include "common/base/files.h"
#include "format/prec/writer.h"
#include "tests/support/fake_cores.h"
#include "tests/support/random_batch.h"
#include "tests/support/run_prep.h"
#include "tests/support/unit.h"

enum {
	BATCHES = 12,
	SAMPLES_A_BATCH = 60,
	EVENTS = 3,
};

/* Draws the names from a few, so that batches share rows, and rows tie. */
static void make_alike(struct batch *batch, uint64_t seed)
{
	static const char *const names[] = { "a", "b", "c", "" };
	static const char *const paths[] = { "/none/a", "/none/b", "/none/more/a" };

	batch->events.count = batch->properties.count = 0;
	for (int event = 0; event < EVENTS; event++)
		vector_push(&batch->events, { .name = names[event], .flags = EVENT_HAS_STACKS });
	vector_push(&batch->properties, { "host", names[random_next(&seed) % 2] });
	vector_each(binary, &batch->binaries)
		*binary = (struct batch_binary){ paths[random_next(&seed) % ARRAY_SIZE(paths)], "",
						 BINARY_FILE, false, false };
	vector_each(function, &batch->functions) {
		function->name = names[random_next(&seed) % ARRAY_SIZE(names)];
		function->start %= 4;
	}
	/* The last name wins, so a name that changed would make the order of batches matter. */
	vector_each(task, &batch->tasks)
		*task = (struct batch_task){ task->pid % 3,
					     task->tid % 4,
					     task->generation % 2,
					     0,
					     names[task->pid % 3 / 2],
					     names[task->tid % 4] };
	vector_each(site, &batch->sites)
		site->event %= EVENTS;
	vector_each(period, &batch->columns[COLUMN_PERIOD])
		*period = 1 + *period % 3;
}

static byte_buffer random_recording(uint64_t seed, bool backwards)
{
	AUTO(close_fd) int fd = file_from_memory("", 0);
	AUTO(writer_free) struct writer writer = { .fd = fd, .name = "memory" };
	AUTO(batch_free) struct batch batch = { 0 };
	byte_buffer file = { 0 };

	for (int i = 0; i < BATCHES; i++) {
		uint64_t own_seed = seed * BATCHES + (backwards ? BATCHES - 1 - i : i);

		random_batch(own_seed, SAMPLES_A_BATCH, &batch);
		make_alike(&batch, own_seed << 16);
		*batch.totals.at = (struct batch_totals){ .samples_before = i * SAMPLES_A_BATCH };
		AUTO_VECTOR byte_buffer payload = { 0 };

		batch_encode(&writer.codec, &batch, &payload);
		assert_ok(writer_add_chunk(&writer, i == BATCHES - 1 ? CHUNK_END : CHUNK_BATCH,
					   payload.at, payload.count));
	}
	assert_true(file_read_at(fd, buffer_extend(&file, writer.bytes), writer.bytes, 0));
	return file;
}

/* Up to three distinct keys, in a table that may be flat. */
static char *random_table(uint64_t seed)
{
	const char *keys[] = { "cpu",	  "pid",  "tid",    "comm",	 "dso", "sym",	"srcline",
			       "srcfile", "type", "member", "cacheline", "mem", "host", "time" };
	byte_buffer text = { 0 };

	seed <<= 16;
	buffer_printf(&text, "--format json %s --sort ", random_next(&seed) % 4 ? "" : "--flat");
	for (size_t i = 0, count = 1 + random_next(&seed) % 3; i < count; i++) {
		size_t left = ARRAY_SIZE(keys) - i, chosen = random_next(&seed) % left;

		buffer_printf(&text, "%s%s", i ? "," : "", keys[chosen]);
		keys[chosen] = keys[left - 1];
	}
	return buffer_string(&text);
}

static uint64_t figure(json_object *row, const char *name, size_t event)
{
	return json_object_get_uint64(
		json_object_array_get_idx(json_object_object_get(row, name), event));
}

static void assert_rows_sum_to(json_object *parent, const char *name, size_t event, uint64_t whole)
{
	json_object *rows = json_object_object_get(parent, "rows");
	uint64_t sum = 0;

	for (size_t i = 0; rows && i < json_object_array_length(rows); i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		sum += figure(row, name, event);
		if (json_object_object_get(row, "rows"))
			assert_rows_sum_to(row, name, event, figure(row, name, event));
	}
	assert_int_equal(sum, whole);
}

static void assert_sums(const char *text)
{
	json_object *report = json_tokener_parse(text);
	uint64_t samples = 0;

	assert_non_null(report);
	for (size_t i = 0; i < EVENTS; i++) {
		json_object *event =
			json_object_array_get_idx(json_object_object_get(report, "events"), i);
		uint64_t own = json_object_get_uint64(json_object_object_get(event, "samples"));

		assert_rows_sum_to(report, "samples", i, own);
		assert_rows_sum_to(report, "period", i,
				   json_object_get_uint64(json_object_object_get(event, "period")));
		samples += own;
	}
	assert_int_equal(samples, BATCHES * SAMPLES_A_BATCH);
	json_object_put(report);
}

TEST(rows_sum_to_their_parent)
{
	fake_cores_set(2);
	for (uint64_t seed = 0; seed < 60; seed++) {
		AUTO_VECTOR byte_buffer file = random_recording(seed, false);
		AUTO_FREE char *view = random_table(seed);
		AUTO(prep_outcome_free)
		struct prep_outcome got = run_prep(file.at, file.count, view);

		assert_int_equal(got.status, 0);
		assert_sums(got.report);
	}
}

static void assert_same_report(const struct prep_outcome *expected, const byte_buffer *file,
			       const char *view, int threads)
{
	fake_cores_set(threads);
	AUTO(prep_outcome_free) struct prep_outcome got = run_prep(file->at, file->count, view);

	if (got.report_size != expected->report_size ||
	    memcmp(got.report, expected->report, got.report_size))
		fail_msg("%s differs on %d threads", view, threads);
}

/* On a busy machine one thread may do all the batches, so their order is also changed outright. */
static void assert_same_on_any_threads(uint64_t seed, const char *view)
{
	AUTO_VECTOR byte_buffer file = random_recording(seed, false);
	AUTO_VECTOR byte_buffer backwards = random_recording(seed, true);

	fake_cores_set(1);
	AUTO(prep_outcome_free) struct prep_outcome alone = run_prep(file.at, file.count, view);

	assert_int_equal(alone.status, 0);
	assert_same_report(&alone, &backwards, view, 1);
	assert_same_report(&alone, &file, view, 2);
	assert_same_report(&alone, &file, view, 16);
}

TEST(the_thread_count_does_not_change_the_output)
{
	static const char *const views[] = {
		"--sort sym --children -g --format json",
		"--format folded",
		"--format pprof",
		"--format html",
		"--summary --format json",
		"--data-type --format json",
		"--annotate --format json",
		"--contention --format json",
		"--format csv",
	};

	for (uint64_t seed = 0; seed < 2 * ARRAY_SIZE(views); seed++)
		assert_same_on_any_threads(seed, views[seed % ARRAY_SIZE(views)]);
	for (uint64_t seed = 0; seed < 30; seed++) {
		AUTO_FREE char *table = random_table(seed);

		assert_same_on_any_threads(seed, table);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_sum_to_their_parent),
		cmocka_unit_test(the_thread_count_does_not_change_the_output),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
