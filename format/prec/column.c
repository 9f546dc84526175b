#include "format/prec/column.h"

#include "common/model/batch.h"

enum {
	PLANE_LEVEL = 1,
	TEXT_LEVEL = 6,
	THOROUGH_LEVEL = 11,
	STEP_PROBES = 63,
};

struct prediction {
	enum column_encoding encoding;
	uint64_t base;
	uint64_t step;
	uint64_t planes; /* bytes in the largest difference */
};

static uint64_t zigzag(uint64_t difference)
{
	return difference << 1 ^ (0 - (difference >> 63));
}

static uint64_t unzigzag(uint64_t stored)
{
	return stored >> 1 ^ (0 - (stored & 1));
}

void column_codec_free(struct column_codec *codec)
{
	ZSTD_freeCCtx(codec->compressor);
	ZSTD_freeDCtx(codec->decompressor);
	vector_free(&codec->plane);
	vector_free(&codec->low_plane);
	vector_free(&codec->packed);
	vector_free(&codec->differences);
	vector_free(&codec->last_by_key);
}

bool column_is_constant(const u64_vector *values)
{
	return !memcmp(values->at, values->at + 1, (values->count - 1) * sizeof(*values->at));
}

static uint64_t largest_of(const u64_vector *values)
{
	uint64_t largest = 0;

	vector_each(value, values)
		largest = MAX(largest, *value);
	return largest;
}

/* Sets every key's last value to `base`. NULL if the keys can't be row numbers. */
static uint64_t *start_keyed(struct column_codec *codec, const u64_vector *keys, uint64_t base)
{
	uint64_t largest = largest_of(keys);

	if (largest > BATCH_MAX_ROWS)
		return NULL;
	vector_resize(&codec->last_by_key, largest + 1);
	vector_each(last, &codec->last_by_key)
		*last = base;
	return codec->last_by_key.at;
}

/* The median of some of the steps: one long pause must not spoil the prediction. */
static uint64_t usual_step(const u64_vector *values)
{
	uint64_t steps[STEP_PROBES];
	size_t count = MIN(STEP_PROBES, values->count - 1);

	for (size_t i = 0; i < count; i++) {
		size_t at = i * (values->count - 1) / count;

		steps[i] = values->at[at + 1] - values->at[at] + BIT(63);
	}
	qsort(steps, count, sizeof(*steps), compare_u64);
	return count ? steps[count / 2] - BIT(63) : 0;
}

static struct prediction take_differences(struct column_codec *codec, enum column_encoding encoding,
					  const u64_vector *values, const u64_vector *keys)
{
	const uint64_t *value = values->at;
	size_t count = values->count;

	if (encoding != ENCODING_KEYED && column_is_constant(values))
		return (struct prediction){ encoding, .base = *value };
	vector_resize(&codec->differences, count);
	uint64_t *out = codec->differences.at, base = UINT64_MAX, step = 0, all_bits = 0;

	if (encoding == ENCODING_OFFSET) {
		for (size_t i = 0; i < count && base; i++)
			base = MIN(base, value[i]);
		for (size_t i = 0; i < count; i++)
			all_bits |= out[i] = value[i] - base;
	} else if (encoding == ENCODING_DELTA) {
		step = usual_step(values);
		base = value[0] - step;
		out[0] = 0;
		for (size_t i = 1; i < count; i++)
			all_bits |= out[i] = zigzag(value[i] - value[i - 1] - step);
	} else {
		uint64_t *last = start_keyed(codec, keys, base = 0);

		for (size_t i = 0; last && i < count; i++) {
			all_bits |= out[i] = zigzag(value[i] - last[keys->at[i]]);
			last[keys->at[i]] = value[i];
		}
	}
	return (struct prediction){ encoding, base, step,
				    all_bits ? 8 - __builtin_clzll(all_bits) / 8 : 0 };
}

/* Bytes that zstd can't shrink, or fails on, are stored as they are. */
static void write_block(struct column_codec *codec, const byte_buffer *bytes, int level,
			byte_buffer *out)
{
	if (!codec->compressor)
		codec->compressor = must_have(ZSTD_createCCtx());
	vector_reserve(&codec->packed, ZSTD_compressBound(bytes->count));
	size_t size = ZSTD_compressCCtx(codec->compressor, codec->packed.at, codec->packed.capacity,
					bytes->at, bytes->count,
					codec->thorough ? THOROUGH_LEVEL : level);

	codec->packed.count = size;
	if (!ZSTD_isError(size) && size < bytes->count)
		bytes = &codec->packed;
	buffer_append_varint(out, bytes->count);
	buffer_append(out, bytes->at, bytes->count);
}

static const uint8_t *read_block(struct column_codec *codec, struct cursor *in, size_t size,
				 byte_buffer *room)
{
	uint64_t stored_size = cursor_varint(in);
	const uint8_t *stored = cursor_bytes(in, stored_size);

	if (in->failed)
		return NULL;
	if (stored_size == size)
		return stored;
	if (!codec->decompressor)
		codec->decompressor = must_have(ZSTD_createDCtx());
	vector_reserve(room, size);
	if (ZSTD_decompressDCtx(codec->decompressor, room->at, size, stored, stored_size) == size)
		return (const uint8_t *)room->at;
	cursor_fail(in);
	return NULL;
}

void column_encode_numbers(struct column_codec *codec, enum column_encoding encoding,
			   const u64_vector *values, const u64_vector *keys, byte_buffer *out)
{
	struct prediction prediction = take_differences(codec, encoding, values, keys);
	const uint64_t *differences = codec->differences.at;

	buffer_append_varint(out, encoding | prediction.planes << 2);
	buffer_append_varint(out, prediction.base);
	if (encoding == ENCODING_DELTA)
		buffer_append_varint(out, zigzag(prediction.step));
	vector_resize(&codec->plane, values->count);
	for (unsigned plane = 0; plane < prediction.planes; plane++) {
		char *bytes = codec->plane.at;

		for (size_t i = 0, count = values->count; i < count; i++)
			bytes[i] = differences[i] >> 8 * plane;
		write_block(codec, &codec->plane, PLANE_LEVEL, out);
	}
}

void column_encode_text(struct column_codec *codec, const byte_buffer *text, byte_buffer *out)
{
	buffer_append_varint(out, ENCODING_TEXT);
	buffer_append_varint(out, text->count);
	write_block(codec, text, TEXT_LEVEL, out);
}

static void fill(uint64_t *values, size_t count, uint64_t value)
{
	for (size_t i = 0; i < count; i++)
		values[i] = value;
}

/* Most columns have one or two planes, and take this one pass. Returns their largest number. */
static uint16_t widen(uint64_t *restrict values, const uint8_t *low, const uint8_t *high,
		      size_t count, uint64_t base)
{
	const uint8_t *second = high ?: low;
	uint16_t mask = high ? 0xffff : 0xff, largest = 0;

	for (size_t i = 0; i < count; i++) {
		uint16_t number = (low[i] | second[i] << 8) & mask;

		largest = number > largest ? number : largest;
		values[i] = base + number;
	}
	return largest;
}

static void add_plane(uint64_t *restrict values, const uint8_t *restrict bytes, size_t count,
		      unsigned plane)
{
	for (size_t i = 0; i < count; i++)
		values[i] += (uint64_t)bytes[i] << 8 * plane;
}

static bool undo_differences(struct column_codec *codec, struct prediction prediction,
			     const u64_vector *keys, u64_vector *values)
{
	uint64_t *value = values->at, previous = prediction.base;
	size_t count = values->count;

	if (prediction.encoding == ENCODING_OFFSET)
		return true;
	if (prediction.encoding == ENCODING_DELTA) {
		for (size_t i = 0; i < count; i++)
			value[i] = previous += prediction.step + unzigzag(value[i]);
		return true;
	}
	uint64_t *last =
		keys && keys->count == count ? start_keyed(codec, keys, prediction.base) : NULL;

	for (size_t i = 0; last && i < count; i++)
		value[i] = last[keys->at[i]] += unzigzag(value[i]);
	return last;
}

static struct prediction read_prediction(struct cursor *in)
{
	uint64_t form = cursor_varint(in);
	struct prediction prediction = { form & 3, cursor_varint(in), .planes = form >> 2 };

	if (prediction.encoding == ENCODING_DELTA)
		prediction.step = unzigzag(cursor_varint(in));
	if (prediction.encoding == ENCODING_TEXT || prediction.planes > 8)
		cursor_fail(in);
	/* Most columns of periods are one number throughout. */
	if (prediction.encoding == ENCODING_DELTA && !prediction.planes && !prediction.step)
		prediction.encoding = ENCODING_OFFSET;
	return prediction;
}

uint64_t column_decode_numbers(struct column_codec *codec, struct cursor *in,
			       const u64_vector *keys, u64_vector *values)
{
	struct prediction prediction = read_prediction(in);
	bool is_offset = prediction.encoding == ENCODING_OFFSET;
	uint64_t base = is_offset ? prediction.base : 0;
	size_t count = values->count;
	const uint8_t *low =
		prediction.planes > 0 ? read_block(codec, in, count, &codec->low_plane) : NULL;
	const uint8_t *high =
		prediction.planes > 1 ? read_block(codec, in, count, &codec->plane) : NULL;
	uint64_t largest = base;

	if (low)
		largest += widen(values->at, low, high, count, base);
	else
		fill(values->at, count, base);
	for (unsigned plane = 2; plane < prediction.planes && !in->failed; plane++) {
		const uint8_t *bytes = read_block(codec, in, count, &codec->plane);

		if (!in->failed)
			add_plane(values->at, bytes, count, plane);
	}
	if (!in->failed && !undo_differences(codec, prediction, keys, values))
		cursor_fail(in);
	return is_offset && prediction.planes <= 2 && largest >= base ? largest
								      : largest_of(values);
}

struct cursor column_decode_text(struct column_codec *codec, struct cursor *in)
{
	bool is_text = cursor_varint(in) == ENCODING_TEXT;
	uint64_t size = cursor_varint(in);

	if (!is_text || size > BATCH_MAX_TEXT)
		cursor_fail(in);
	const uint8_t *text = read_block(codec, in, size, &codec->plane);

	return cursor_over(text, text ? size : 0);
}
