#include "report/output/series.h"

#include "common/base/buffer.h"
#include "common/base/numbers.h"
#include "common/base/radix_sort.h"
#include "report/output/json.h"

enum {
	DIGIT_BITS = 5
};

void series_add(struct series *series, uint32_t node, uint32_t slice, const uint64_t *values)
{
	size_t first = key_table_intern(&series->keys, { node, slice }) * series->width;

	while (series->values.count < first + series->width)
		vector_push(&series->values, 0);
	for (size_t i = 0; i < series->width; i++)
		series->values.at[first + i] += values[i];
}

struct series series_mapped(const struct series *series, const uint32_t *nodes)
{
	struct series mapped = { .width = series->width };

	vector_each(entry, &series->keys)
		if (nodes[entry->key.node] != NO_ID)
			series_add(&mapped, nodes[entry->key.node], entry->key.slice,
				   series_values(series, entry - series->keys.at));
	return mapped;
}

uint64_t *series_scales(const struct series *series)
{
	uint64_t *scales = must_calloc(series->width, sizeof(*scales));

	for (size_t id = 0; id < series->keys.count; id++)
		for (size_t i = 0; i < series->width; i++)
			if (scales[i] != 1)
				scales[i] = gcd(series_values(series, id)[i], scales[i]);
	for (size_t i = 0; i < series->width; i++)
		scales[i] = scales[i] ?: 1;
	return scales;
}

size_t series_entry_size(const struct series *series, const uint64_t *scales, size_t id)
{
	size_t size = 1;

	for (size_t i = 0; i < series->width; i++)
		size += 1 + (63 - __builtin_clzll(series_values(series, id)[i] / scales[i] | 1)) /
				    DIGIT_BITS;
	return size;
}

/* A variable-length quantity in base64url, low bits first. The upper 32 digits have more to follow.
 */
static void append_number(byte_buffer *text, uint64_t number)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

	for (; number >> DIGIT_BITS; number >>= DIGIT_BITS)
		vector_push(text, digits[BIT(DIGIT_BITS) + number % BIT(DIGIT_BITS)]);
	vector_push(text, digits[number]);
}

/* Each entry is how far its place, node * slice_count + slice, is from the last; then its values.
 */
json_object *series_to_json(const struct series *series, size_t slice_count)
{
	size_t count = series->keys.count;
	AUTO_FREE struct keyed_index *order = must_calloc(2 * count, sizeof(*order));
	AUTO_FREE uint64_t *scales = series_scales(series);
	json_object *object = json_object_new_object();
	json_object *list = json_put(object, "scales", json_object_new_array());
	AUTO_VECTOR byte_buffer text = { 0 };

	for (size_t id = 0; id < count; id++) {
		struct series_key key = series->keys.at[id].key;

		order[id] = (struct keyed_index){ key.node * slice_count + key.slice, id };
	}
	radix_sort(order, order + count, count);
	for (size_t i = 0; i < count; i++) {
		append_number(&text, order[i].key - (i ? order[i - 1].key : 0));
		for (size_t column = 0; column < series->width; column++)
			append_number(&text, series_values(series, order[i].index)[column] /
						     scales[column]);
	}
	for (size_t column = 0; column < series->width; column++)
		json_object_array_add(list, json_object_new_uint64(scales[column]));
	json_put_number(object, "slices", slice_count);
	json_put_text(object, "text", buffer_string(&text));
	return object;
}

void series_free(struct series *series)
{
	key_table_free(&series->keys);
	vector_free(&series->values);
}
