#include "format/prec/column.h"

#include "format/prec/number_list.h"
#include "format/prec/prediction.h"

enum {
	PLANE_LEVEL = 1,
	TEXT_LEVEL = 6,
	THOROUGH_LEVEL = 7,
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
	vector_free(&codec->list);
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

static size_t planes_for(uint64_t all_bits)
{
	return all_bits ? 8 - __builtin_clzll(all_bits) / 8 : 0;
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
	return (struct prediction){ encoding, base, step, .planes = planes_for(all_bits) };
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

static void write_planes(struct column_codec *codec, const u64_vector *numbers, size_t planes,
			 byte_buffer *out)
{
	const uint64_t *number = numbers->at;

	vector_resize(&codec->plane, numbers->count);
	for (unsigned plane = 0; plane < planes; plane++) {
		char *bytes = codec->plane.at;

		for (size_t i = 0, count = numbers->count; i < count; i++)
			bytes[i] = number[i] >> 8 * plane;
		write_block(codec, &codec->plane, PLANE_LEVEL, out);
	}
}

static void write_list(struct column_codec *codec, byte_buffer *out)
{
	u64_vector *list = &codec->list;
	uint64_t all_bits = list->at[0];

	for (size_t i = list->count - 1; i; i--)
		all_bits |= list->at[i] -= list->at[i - 1];
	buffer_append_varint(out, list->count);
	buffer_append_varint(out, planes_for(all_bits));
	write_planes(codec, list, planes_for(all_bits), out);
}

void column_encode_numbers(struct column_codec *codec, enum column_encoding encoding,
			   const u64_vector *values, const u64_vector *keys, byte_buffer *out)
{
	struct prediction prediction = take_differences(
		codec, encoding == ENCODING_LISTED ? ENCODING_DELTA : encoding, values, keys);

	prediction.is_listed = encoding == ENCODING_LISTED && prediction.planes > 1 &&
			       number_list_make(&codec->differences, &codec->list);
	if (prediction.is_listed)
		prediction.planes = planes_for(codec->list.count - 1);
	buffer_append_varint(out, prediction.encoding | prediction.planes << 2 |
					  (prediction.is_listed ? FORM_IS_LISTED : 0));
	buffer_append_varint(out, prediction.base);
	if (prediction.encoding == ENCODING_DELTA)
		buffer_append_varint(out, zigzag(prediction.step));
	if (prediction.is_listed)
		write_list(codec, out);
	write_planes(codec, &codec->differences, prediction.planes, out);
}

void column_encode_text(struct column_codec *codec, const byte_buffer *text, byte_buffer *out)
{
	buffer_append_varint(out, ENCODING_TEXT);
	buffer_append_varint(out, text->count);
	write_block(codec, text, TEXT_LEVEL, out);
}
