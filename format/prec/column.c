#include "format/prec/column.h"

#include "format/prec/prediction.h"

enum {
	PLANE_LEVEL = 1,
	TEXT_LEVEL = 6,
	THOROUGH_LEVEL = 11,
	STEP_PROBES = 63,
};

static uint64_t zigzag(uint64_t difference)
{
	return difference << 1 ^ (0 - (difference >> 63));
}

void column_codec_free(struct column_codec *codec)
{
	ZSTD_freeCCtx(codec->compressor);
	ZSTD_freeDCtx(codec->decompressor);
	vector_free(&codec->plane);
	vector_free(&codec->packed);
	vector_free(&codec->differences);
	vector_free(&codec->last_by_key);
}

bool column_is_constant(const u64_vector *values)
{
	return !memcmp(values->at, values->at + 1, (values->count - 1) * sizeof(*values->at));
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
		uint64_t *last = column_start_keyed(codec, keys, base = 0);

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
