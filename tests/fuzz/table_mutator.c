/*
 * Changes the values in one column of a prec.data, and keeps the sizes around it right. Changing
 * bytes at random seldom gets past zstd and the nested sizes to what uses the values.
 */
#include "format/prec/column.h"
#include "format/prec/layout.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/random_batch.h"

enum {
	MOST_ROWS = 1 << 14
};

struct column_place {
	const uint8_t *chunk;
	const uint8_t *start; /* of the column's size */
	struct cursor keys;
	struct cursor contents;
	size_t rows;
};

typedef VECTOR(struct column_place) place_vector;

static void find_in_payload(const uint8_t *chunk, struct cursor in, place_vector *places)
{
	while (cursor_left(&in)) {
		struct column_place place = { .chunk = chunk, .rows = cursor_varint(&in) };

		for (uint64_t column = 0, count = cursor_varint(&in); column < count; column++) {
			place.start = in.at;
			place.contents = cursor_block(&in);
			if (in.failed)
				return;
			place.keys = column ? place.keys : place.contents;
			if (place.rows && place.rows <= MOST_ROWS)
				vector_push(places, place);
		}
	}
}

static void find_columns(const uint8_t *at, const uint8_t *end, place_vector *places)
{
	struct chunk_header header;

	for (; (at = memmem(at, end - at, CHUNK_MARKER, MAGIC_SIZE)) && at + sizeof(header) <= end;
	     at += sizeof(header)) {
		memcpy(&header, at, sizeof(header));
		if (header.payload_size <= end - at - sizeof(header))
			find_in_payload(at, cursor_over(at + sizeof(header), header.payload_size),
					places);
	}
}

static uint64_t changed_number(const u64_vector *values, uint64_t old, uint64_t *seed)
{
	uint64_t any = random_next(seed);
	const uint64_t choices[] = { old + any % 9 - 4,
				     any % 12,
				     BIT(any % 64),
				     BIT(8 * (any % 8)) * 256 - 1,
				     old ^ BIT(any % 64),
				     0 - any % 64,
				     values->at[any % values->count] };

	return choices[random_next(seed) % ARRAY_SIZE(choices)];
}

static void change_numbers(struct column_codec *codec, struct column_place place, uint64_t *seed,
			   byte_buffer *out)
{
	AUTO_VECTOR u64_vector keys = { 0 }, values = { 0 };

	vector_resize(&keys, place.rows);
	vector_resize(&values, place.rows);
	column_decode_numbers(codec, &place.keys, NULL, &keys);
	column_decode_numbers(codec, &place.contents, &keys, &values);
	size_t first = random_next(seed) % place.rows;
	size_t end = random_next(seed) % 4 ? first + 1 : place.rows;
	uint64_t value = changed_number(&values, values.at[first], seed);

	for (size_t row = first; row < end; row++)
		values.at[row] = value;
	column_encode_numbers(codec, ENCODING_OFFSET, &values, NULL, out);
}

static void change_text(struct column_codec *codec, struct column_place place, byte_buffer *out)
{
	struct cursor old = column_decode_text(codec, &place.contents);
	AUTO_VECTOR byte_buffer text = { 0 };

	buffer_append(&text, old.at, cursor_left(&old));
	vector_reserve(&text, text.count + 256);
	text.count = LLVMFuzzerMutate((uint8_t *)text.at, text.count, text.count + 256);
	column_encode_text(codec, &text, out);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
	AUTO(column_codec_free) struct column_codec codec = { 0 };
	AUTO_VECTOR place_vector places = { 0 };
	AUTO_VECTOR byte_buffer column = { 0 }, file = { 0 };
	uint64_t state = (uint64_t)seed << 32;
	struct chunk_header header;

	find_columns(data, data + size, &places);
	if (!places.count || seed % 4 == 0)
		return LLVMFuzzerMutate(data, size, most);
	if (seed % 16 == 1) {
		*data = random_next(&state); /* another view */
		return size;
	}
	struct column_place place = places.at[random_next(&state) % places.count];
	struct cursor old = cursor_over(place.start, data + size - place.start);

	if (cursor_left(&place.contents) && *place.contents.at == ENCODING_TEXT)
		change_text(&codec, place, &column);
	else
		change_numbers(&codec, place, &state, &column);
	cursor_block(&old);
	buffer_append(&file, data, place.start - data);
	buffer_append_varint(&file, column.count);
	buffer_append(&file, column.at, column.count);
	buffer_append(&file, old.at, cursor_left(&old));
	if (file.count > most)
		return size;
	memcpy(&header, place.chunk, sizeof(header));
	header.payload_size += file.count - size;
	memcpy(file.at + (place.chunk - data), &header, sizeof(header));
	memcpy(data, file.at, file.count);
	return file.count;
}
