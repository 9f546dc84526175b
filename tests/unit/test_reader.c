/* What the reader makes of the writer's files, whole and damaged. */
#include "common/base/files.h"
#include "format/prec/reader.h"
#include "format/prec/writer.h"
#include "tests/support/unit.h"

enum {
	PAYLOAD = 40,
	CHUNK = sizeof(struct chunk_header) + PAYLOAD,
	FIRST = sizeof(struct file_header),
	WHOLE = FIRST + 4 * CHUNK,
};

/* Four chunks, each filled with one letter from "abcd". The second is of `second_type`. */
static byte_buffer four_chunks(enum chunk_type second_type)
{
	const enum chunk_type types[] = { CHUNK_BATCH, second_type, CHUNK_BATCH, CHUNK_END };
	AUTO(close_fd) int fd = file_from_memory("", 0);
	AUTO(writer_free) struct writer writer = { .fd = fd, .name = "memory" };
	byte_buffer file = { 0 };
	char payload[PAYLOAD];

	for (int i = 0; i < 4; i++)
		assert_ok(writer_add_chunk(&writer, types[i], memset(payload, 'a' + i, PAYLOAD),
					   PAYLOAD));
	assert_int_equal(writer.bytes, WHOLE);
	assert_true(file_read_at(fd, buffer_extend(&file, WHOLE), WHOLE, 0));
	return file;
}

struct reading {
	char letters[8]; /* of the chunks that were found */
	struct reader reader;
};

static struct error *read_file(const char *bytes, size_t size, struct reading *reading)
{
	AUTO(input_close) struct input input = { .fd = file_from_memory(bytes, size), .name = "F" };
	struct chunk chunk = { 0 };

	*reading = (struct reading){ 0 };
	lseek(input.fd, 0, SEEK_SET);
	struct error *error = reader_start(&reading->reader, &input);

	for (size_t i = 0; !error && i < 7 && reader_next(&reading->reader, &chunk); i++) {
		assert_int_equal(chunk.payload.count, PAYLOAD);
		assert_memory_equal(chunk.payload.at, chunk.payload.at + 1, PAYLOAD - 1);
		reading->letters[i] = *chunk.payload.at;
	}
	vector_free(&chunk.payload);
	reading->reader.input = NULL;
	return error;
}

/* The file with `removed` bytes at `at` replaced by `added`. */
static struct reading read_spliced(size_t at, size_t removed, const void *added, size_t added_size)
{
	AUTO_VECTOR byte_buffer file = four_chunks(CHUNK_BATCH);
	AUTO_VECTOR byte_buffer spliced = { 0 };
	struct reading reading;

	buffer_append(&spliced, file.at, at);
	buffer_append(&spliced, added, added_size);
	buffer_append(&spliced, file.at + at + removed, WHOLE - at - removed);
	assert_ok(read_file(spliced.at, spliced.count, &reading));
	return reading;
}

TEST(a_chunk_of_unknown_type_is_no_damage)
{
	AUTO_VECTOR byte_buffer file = four_chunks(999);
	struct reading got;

	assert_ok(read_file(file.at, WHOLE, &got));
	assert_string_equal(got.letters, "abcd");
	assert_true(got.reader.ended);
	assert_int_equal(got.reader.damaged_bytes + got.reader.missing_chunks, 0);
}

TEST(a_cut_anywhere_keeps_the_whole_chunks_before_it)
{
	for (size_t size = FIRST; size < WHOLE; size++) {
		struct reading got = read_spliced(size, WHOLE - size, "", 0);

		assert_int_equal(strlen(got.letters), (size - FIRST) / CHUNK);
		assert_false(got.reader.ended);
		assert_int_equal(got.reader.damaged_bytes, 0);
	}
}

TEST(a_flipped_bit_anywhere_is_noticed_and_costs_only_its_chunk)
{
	static const char *const survivors[] = { "bcd", "acd", "abd", "abc" };
	AUTO_VECTOR byte_buffer file = four_chunks(CHUNK_BATCH);

	for (size_t bit = 0; bit < 8 * WHOLE; bit++) {
		size_t at = bit / 8;
		struct reading got = read_spliced(at, 1, &(char){ file.at[at] ^ BIT(bit % 8) }, 1);

		assert_string_equal(got.letters,
				    at < FIRST ? "abcd" : survivors[(at - FIRST) / CHUNK]);
		assert_true(got.reader.damaged_bytes);
	}
}

TEST(garbage_between_chunks_is_skipped_and_measured)
{
	/* Some of these sizes put the next marker across the end of the reader's buffer. */
	enum {
		BUFFER = 128 << 10
	};
	AUTO_FREE char *garbage = must_calloc(BUFFER, 1);

	memcpy(garbage + 5, CHUNK_MARKER, sizeof(CHUNK_MARKER));
	for (size_t size = BUFFER - FIRST - CHUNK - 40; size < BUFFER - FIRST - CHUNK + 8; size++) {
		struct reading got = read_spliced(FIRST + CHUNK, 0, garbage, size);

		assert_string_equal(got.letters, "abcd");
		assert_int_equal(got.reader.damaged_bytes, size);
	}
}

TEST(missing_bytes_and_missing_chunks_are_noticed)
{
	struct reading got = read_spliced(FIRST + 2 * CHUNK - 10, 5, "", 0);

	assert_string_equal(got.letters, "acd");
	got = read_spliced(FIRST + CHUNK, 2 * CHUNK, "", 0);
	assert_string_equal(got.letters, "ad");
	assert_int_equal(got.reader.missing_chunks, 2);
}

TEST(no_chunk_counts_twice)
{
	AUTO_VECTOR byte_buffer file = four_chunks(CHUNK_BATCH);
	struct reading got = read_spliced(FIRST + 2 * CHUNK, 0, file.at + FIRST, CHUNK);

	assert_string_equal(got.letters, "abcd");
	got = read_spliced(WHOLE, 0, file.at, WHOLE);
	assert_string_equal(got.letters, "abcd");
	assert_int_equal(got.reader.trailing_bytes, WHOLE);
}

TEST(a_newer_version_is_refused_by_name)
{
	AUTO_VECTOR byte_buffer file = four_chunks(CHUNK_BATCH);
	struct file_header *header = (struct file_header *)file.at;
	struct chunk_header *first = (struct chunk_header *)(file.at + FIRST);
	struct reading got;

	header->version = first->version = 77;
	first->check = HEADER_CHECK(first);
	assert_fails(read_file(file.at, WHOLE, &got), "F has format version 77");
	header->check = HEADER_CHECK(header);
	assert_fails(read_file(file.at, FIRST, &got), "F has format version 77");
}

TEST(what_is_no_recording_is_called_so)
{
	struct reading got;

	assert_fails(read_file("", 0, &got), "F is empty");
	assert_fails(read_file("hello", 5, &got), "F is not a recording");
	assert_fails(read_file(FILE_MAGIC, MAGIC_SIZE, &got), "cut short");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_chunk_of_unknown_type_is_no_damage),
		cmocka_unit_test(a_cut_anywhere_keeps_the_whole_chunks_before_it),
		cmocka_unit_test(a_flipped_bit_anywhere_is_noticed_and_costs_only_its_chunk),
		cmocka_unit_test(garbage_between_chunks_is_skipped_and_measured),
		cmocka_unit_test(missing_bytes_and_missing_chunks_are_noticed),
		cmocka_unit_test(no_chunk_counts_twice),
		cmocka_unit_test(a_newer_version_is_refused_by_name),
		cmocka_unit_test(what_is_no_recording_is_called_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
