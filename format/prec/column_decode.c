#include "common/model/batch.h"
#include "format/prec/prediction.h"

enum {
	MOST_PLANES = 8,
	NARROW_PLANES = 2,
};

struct planes {
	struct prediction prediction;
	const uint8_t *at[MOST_PLANES];
};

static uint64_t unzigzag(uint64_t stored)
{
	return stored >> 1 ^ (0 - (stored & 1));
}

static uint64_t largest_of(const u64_vector *values)
{
	uint64_t largest = 0;

	vector_each(value, values)
		largest = MAX(largest, *value);
	return largest;
}

uint64_t *column_start_keyed(struct column_codec *codec, const u64_vector *keys, uint64_t base)
{
	uint64_t largest = largest_of(keys);

	if (largest > BATCH_MAX_ROWS)
		return NULL;
	vector_resize(&codec->last_by_key, largest + 1);
	vector_each(last, &codec->last_by_key)
		*last = base;
	return codec->last_by_key.at;
}

/* `room` has `size` bytes, for a block that is compressed. */
static const uint8_t *read_block(struct column_codec *codec, struct cursor *in, size_t size,
				 char *room)
{
	uint64_t stored_size = cursor_varint(in);
	const uint8_t *stored = cursor_bytes(in, stored_size);

	if (in->failed)
		return NULL;
	if (stored_size == size)
		return stored;
	if (!codec->decompressor)
		codec->decompressor = must_have(ZSTD_createDCtx());
	if (ZSTD_decompressDCtx(codec->decompressor, room, size, stored, stored_size) == size)
		return (const uint8_t *)room;
	cursor_fail(in);
	return NULL;
}

/* A column of no bytes is all zero. */
static struct prediction read_prediction(struct cursor *in)
{
	if (!cursor_left(in))
		return (struct prediction){ .encoding = ENCODING_OFFSET };
	uint64_t form = cursor_varint(in);
	struct prediction prediction = { form & 3, cursor_varint(in),
					 .planes = (form & ~FORM_IS_LISTED) >> 2,
					 .is_listed = form & FORM_IS_LISTED };

	if (prediction.encoding == ENCODING_DELTA)
		prediction.step = unzigzag(cursor_varint(in));
	if (prediction.encoding == ENCODING_TEXT || prediction.planes > MOST_PLANES ||
	    (prediction.is_listed &&
	     (prediction.encoding != ENCODING_DELTA || prediction.planes > NARROW_PLANES)))
		cursor_fail(in);
	/* Most columns of periods are one number throughout. */
	if (prediction.encoding == ENCODING_DELTA && !prediction.planes && !prediction.step &&
	    !prediction.is_listed)
		prediction.encoding = ENCODING_OFFSET;
	return prediction;
}

/* Adds planes of zeros, to make `least`. */
static bool read_planes(struct column_codec *codec, struct cursor *in, size_t count, size_t least,
			struct planes *planes)
{
	size_t stored = planes->prediction.planes;

	if (in->failed)
		return false;
	vector_reserve(&codec->plane, MAX(stored, least) * count + 1);
	for (size_t i = 0; i < MAX(stored, least); i++) {
		char *room = codec->plane.at + i * count;

		planes->at[i] =
			i < stored ? read_block(codec, in, count, room) : memset(room, 0, count);
	}
	return !in->failed;
}

static bool is_narrow(struct prediction prediction)
{
	return prediction.encoding == ENCODING_OFFSET && prediction.planes <= NARROW_PLANES;
}

static struct narrow_column narrow_part(const struct planes *planes, size_t count)
{
	struct narrow_column narrow = { .low = planes->at[0], .high = planes->at[1] };

	if (planes->prediction.encoding == ENCODING_OFFSET)
		narrow.base = planes->prediction.base;
	for (size_t i = 0; i < count; i++)
		narrow.largest = MAX(narrow.largest, narrow_number(narrow, i));
	return narrow;
}

bool column_decode_narrow(struct column_codec *codec, struct cursor in, size_t count,
			  struct narrow_column *ret)
{
	struct planes planes = { .prediction = read_prediction(&in) };

	if (!is_narrow(planes.prediction) ||
	    !read_planes(codec, &in, count, NARROW_PLANES, &planes))
		return false;
	*ret = narrow_part(&planes, count);
	return true;
}

/* From row 1 on. */
static void mark_changes(uint8_t *restrict changes, const uint8_t *plane, size_t count,
			 bool has_differences)
{
	if (has_differences)
		for (size_t i = 1; i < count; i++)
			changes[i] |= plane[i] != 0;
	else
		for (size_t i = 1; i < count; i++)
			changes[i] |= plane[i] != plane[i - 1];
}

bool column_decode_runs(struct column_codec *codec, struct cursor in, size_t count,
			size_t most_runs, column_run_vector *runs)
{
	struct planes planes = { .prediction = read_prediction(&in) };
	struct prediction prediction = planes.prediction;
	bool has_differences = prediction.encoding == ENCODING_DELTA;
	uint64_t value = prediction.base;

	if (prediction.encoding == ENCODING_KEYED || prediction.step || prediction.is_listed ||
	    !read_planes(codec, &in, count, 0, &planes))
		return false;
	vector_reserve(&codec->packed, count + 1);
	uint8_t *changes = memset(codec->packed.at, false, count);

	changes[count] = true;
	for (size_t i = 0; i < prediction.planes; i++)
		mark_changes(changes, planes.at[i], count, has_differences);
	for (size_t row = 0; row < count; row = vector_last(runs).end) {
		uint64_t number = 0;

		if (runs->count == most_runs)
			return false;
		for (size_t i = 0; i < prediction.planes; i++)
			number |= (uint64_t)planes.at[i][row] << 8 * i;
		value = has_differences ? value + unzigzag(number) : prediction.base + number;
		vector_push(runs,
			    { (uint8_t *)rawmemchr(changes + row + 1, true) - changes, value });
	}
	return true;
}

static void fill(uint64_t *values, size_t count, uint64_t value)
{
	for (size_t i = 0; i < count; i++)
		values[i] = value;
}

static void widen(uint64_t *restrict values, struct narrow_column narrow, size_t count)
{
	for (size_t i = 0; i < count; i++)
		values[i] = narrow.base + narrow_number(narrow, i);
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
	uint64_t *last = keys && keys->count == count
				 ? column_start_keyed(codec, keys, prediction.base)
				 : NULL;

	for (size_t i = 0; last && i < count; i++)
		value[i] = last[keys->at[i]] += unzigzag(value[i]);
	return last;
}

static void read_list(struct column_codec *codec, struct cursor *in, size_t rows)
{
	u64_vector *list = &codec->list;
	uint64_t count = cursor_varint(in);
	struct planes gaps = { .prediction.planes = cursor_varint(in) };

	if (count > rows || gaps.prediction.planes > MOST_PLANES)
		cursor_fail(in);
	if (!read_planes(codec, in, count, 0, &gaps))
		return;
	vector_resize(list, count);
	fill(list->at, count, 0);
	for (unsigned plane = 0; plane < gaps.prediction.planes; plane++)
		add_plane(list->at, gaps.at[plane], count, plane);
	for (size_t i = 1; i < count; i++)
		list->at[i] += list->at[i - 1];
}

static void look_up(uint64_t *restrict values, struct narrow_column places, size_t count,
		    const uint64_t *restrict list)
{
	for (size_t i = 0; i < count; i++)
		values[i] = list[narrow_number(places, i)];
}

uint64_t column_decode_numbers(struct column_codec *codec, struct cursor *in,
			       const u64_vector *keys, u64_vector *values)
{
	struct planes planes = { .prediction = read_prediction(in) };
	struct prediction prediction = planes.prediction;
	size_t count = values->count;

	if (prediction.encoding == ENCODING_OFFSET && !prediction.planes) {
		fill(values->at, count, prediction.base);
		return prediction.base;
	}
	if (prediction.is_listed)
		read_list(codec, in, count);
	if (!read_planes(codec, in, count, NARROW_PLANES, &planes)) {
		fill(values->at, count, 0);
		return 0;
	}
	struct narrow_column narrow = narrow_part(&planes, count);

	if (prediction.is_listed && narrow.largest >= codec->list.count)
		cursor_fail(in);
	if (prediction.is_listed && !in->failed)
		look_up(values->at, narrow, count, codec->list.at);
	else
		widen(values->at, narrow, count);
	if (is_narrow(prediction) && narrow.base + narrow.largest >= narrow.base)
		return narrow.base + narrow.largest;
	for (unsigned plane = NARROW_PLANES; plane < prediction.planes; plane++)
		add_plane(values->at, planes.at[plane], count, plane);
	if (!undo_differences(codec, prediction, keys, values))
		cursor_fail(in);
	return largest_of(values);
}

struct cursor column_decode_text(struct column_codec *codec, struct cursor *in)
{
	bool is_text = cursor_varint(in) == ENCODING_TEXT;
	uint64_t size = cursor_varint(in);

	if (!is_text || size > BATCH_MAX_TEXT)
		cursor_fail(in);
	else
		vector_reserve(&codec->plane, size);
	const uint8_t *text = read_block(codec, in, size, codec->plane.at);

	return cursor_over(text, text ? size : 0);
}
