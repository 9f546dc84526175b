/* What prep reports of a recording that is cut, or has a byte changed, at every place in turn. */
#include "common/base/files.h"
#include "format/prec/reader.h"
#include "format/prec/writer.h"
#include "tests/support/fake_cores.h"
#include "tests/support/run_prep.h"
#include "tests/support/unit.h"

#define TABLE_VIEW "--sort cpu,tid,sym --format csv"

enum {
	MOST_CHUNKS = 8
};

struct specimen {
	byte_buffer file;
	size_t count;
	size_t ends[MOST_CHUNKS];
	uint64_t samples[MOST_CHUNKS];
	uint64_t total;
};

static void specimen_free(struct specimen *specimen)
{
	vector_free(&specimen->file);
}

static void add_excerpt(struct writer *writer)
{
	AUTO(excerpt_free) struct excerpt excerpt = { 0 };

	vector_push(&excerpt.subjects, { "[kernel.kallsyms]", "abcd", 0x1000, 0 });
	vector_push(&excerpt.pieces, { 0x1000, 1 });
	vector_push(&excerpt.bytes, { 0xc3 });
	vector_push(&excerpt.symbols, { .start = 0x1000, .size = 1, .name = "nothing" });
	AUTO_VECTOR byte_buffer payload = { 0 };

	excerpt_encode(&writer->codec, &excerpt, &payload);
	assert_ok(writer_add_chunk(writer, CHUNK_EXCERPT, payload.at, payload.count));
}

static uint64_t samples_in(const struct chunk *chunk)
{
	AUTO(table_codec_free) struct table_codec codec = { 0 };
	AUTO(batch_free) struct batch batch = { 0 };

	if (chunk->type != CHUNK_PACK)
		assert_ok(batch_decode(&codec, chunk->payload.at, chunk->payload.count, 0, &batch));
	return batch.sample_count;
}

/* A golden file with a pack and two batches of samples, and an excerpt added before its end. */
static struct specimen make_specimen(void)
{
	AUTO(input_close) struct input input = { .fd = -1 };
	AUTO(close_fd) int fd = file_from_memory("", 0);
	AUTO(writer_free) struct writer writer = { .fd = fd, .name = "memory" };
	struct specimen specimen = { 0 };
	struct chunk chunk = { 0 };
	struct reader reader;

	fake_cores_set(1);
	assert_ok(input_open(&input, GOLDEN_FOLDER "/version-1-packed.data"));
	assert_ok(reader_start(&reader, &input));
	while (reader_next(&reader, &chunk)) {
		if (chunk.type == CHUNK_END) {
			add_excerpt(&writer);
			specimen.ends[specimen.count++] = writer.bytes;
		}
		assert_ok(writer_add_chunk(&writer, chunk.type, chunk.payload.at,
					   chunk.payload.count));
		specimen.total += specimen.samples[specimen.count] = samples_in(&chunk);
		specimen.ends[specimen.count++] = writer.bytes;
	}
	vector_free(&chunk.payload);
	assert_true(file_read_at(fd, buffer_extend(&specimen.file, writer.bytes), writer.bytes, 0));
	AUTO(prep_outcome_free)
	struct prep_outcome whole = run_prep(specimen.file.at, specimen.file.count, TABLE_VIEW);

	assert_int_equal(whole.status, 0);
	assert_int_equal(whole.samples, specimen.total);
	return specimen;
}

TEST(a_cut_anywhere_is_stated_and_keeps_the_chunks_before_it)
{
	AUTO(specimen_free) struct specimen specimen = make_specimen();

	for (size_t size = 0; size < specimen.file.count; size++) {
		AUTO(prep_outcome_free)
		struct prep_outcome cut = run_prep(specimen.file.at, size, TABLE_VIEW);
		bool has_header = size >= sizeof(struct file_header);
		uint64_t kept = 0;

		for (size_t i = 0; specimen.ends[i] <= size; i++)
			kept += specimen.samples[i];
		assert_int_equal(cut.status, has_header ? 3 : 2);
		assert_int_equal(cut.samples, kept);
		assert_contains(cut.complaint, has_header ? "is unfinished" : " is ");
	}
}

/* The report on the file less its bytes from `start` to `end`. */
static struct prep_outcome without(const byte_buffer *file, size_t start, size_t end,
				   const char *view)
{
	AUTO_VECTOR byte_buffer rest = { 0 };

	buffer_append(&rest, file->at, start);
	buffer_append(&rest, file->at + end, file->count - end);
	return run_prep(rest.at, rest.count, view);
}

static void flip_each_byte(struct specimen *specimen, size_t start, size_t end, uint64_t lost,
			   const char *view)
{
	byte_buffer *file = &specimen->file;
	AUTO(prep_outcome_free) struct prep_outcome expected = without(file, start, end, view);
	AUTO_FREE char *loss = end == file->count ? must_strdup("its last samples are missing")
						  : must_format(": %lu samples are missing", lost);

	for (size_t at = start; at < end; at++) {
		uint8_t change = at % 9 == 8 ? UINT8_MAX : BIT(at % 9);

		file->at[at] ^= change;
		AUTO(prep_outcome_free)
		struct prep_outcome flipped = run_prep(file->at, file->count, view);

		file->at[at] ^= change;
		assert_int_equal(flipped.status, 3);
		assert_int_equal(flipped.samples, specimen->total - lost);
		assert_contains(flipped.complaint, loss);
		assert_string_equal(flipped.report, expected.report);
	}
}

TEST(a_flip_anywhere_is_stated_and_costs_only_its_chunk)
{
	static const char *const views[] = { TABLE_VIEW, "--data-type --format csv" };
	AUTO(specimen_free) struct specimen specimen = make_specimen();

	for (size_t view = 0; view < ARRAY_SIZE(views); view++) {
		size_t start = sizeof(struct file_header);

		flip_each_byte(&specimen, 0, start, 0, views[view]);
		for (size_t i = 0; i < specimen.count; start = specimen.ends[i++])
			flip_each_byte(&specimen, start, specimen.ends[i], specimen.samples[i],
				       views[view]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cut_anywhere_is_stated_and_keeps_the_chunks_before_it),
		cmocka_unit_test(a_flip_anywhere_is_stated_and_costs_only_its_chunk),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
