/*
 * vector: a growable array of any type. A zeroed vector is empty and ready for use.
 * Growing moves the items, so pointers into a vector last only until the next push.
 * The macros evaluate their vector argument more than once.
 */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/cleanup.h"

#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		type *at;                                                                          \
		size_t count;                                                                      \
		size_t capacity;                                                                   \
	}

/* For a local vector, which is freed when it goes out of scope. */
#define AUTO_VECTOR AUTO(free_pointer)

typedef VECTOR(uint32_t) u32_vector;
typedef VECTOR(uint64_t) u64_vector;
typedef VECTOR(char *) string_vector;

static inline RETURNS_NONNULL void *vector_grown(void *items, size_t *capacity, size_t needed,
						 size_t item_size)
{
	if (items && needed <= *capacity)
		return items;
	*capacity = MAX(MAX(needed, 2 * *capacity), 4);
	return must_realloc(items, *capacity, item_size);
}

#define vector_reserve(vector, needed)                                                             \
	((vector)->at =                                                                            \
		 vector_grown((vector)->at, &(vector)->capacity, needed, sizeof(*(vector)->at)))

/* New items are not initialised. */
#define vector_resize(vector, new_count)                                                           \
	do {                                                                                       \
		size_t count_ = (new_count);                                                       \
		vector_reserve(vector, count_);                                                    \
		(vector)->count = count_;                                                          \
	} while (0)

/* Appends a value, and yields a pointer to it. */
#define vector_push(vector, ...)                                                                   \
	({                                                                                         \
		__typeof__(*(vector)->at) pushed_ = __VA_ARGS__;                                   \
		vector_reserve(vector, (vector)->count + 1);                                       \
		(vector)->at[(vector)->count] = pushed_;                                           \
		&(vector)->at[(vector)->count++];                                                  \
	})

/* Puts a value before the item at `index`, which may be the count. */
#define vector_insert(vector, index, ...)                                                          \
	do {                                                                                       \
		size_t place_ = (index);                                                           \
		__typeof__(*(vector)->at) inserted_ = __VA_ARGS__;                                 \
		vector_push(vector, inserted_);                                                    \
		memmove((vector)->at + place_ + 1, (vector)->at + place_,                          \
			((vector)->count - place_ - 1) * sizeof(inserted_));                       \
		(vector)->at[place_] = inserted_;                                                  \
	} while (0)

#define vector_last(vector) ((vector)->at[(vector)->count - 1])

#define vector_each(item, vector)                                                                  \
	for (__typeof__(*(vector)->at) *item = (vector)->at;                                       \
	     item && item < (vector)->at + (vector)->count; item++)

#define vector_sort(vector, compare)                                                               \
	do {                                                                                       \
		if ((vector)->count > 1)                                                           \
			qsort((vector)->at, (vector)->count, sizeof(*(vector)->at), compare);      \
	} while (0)

/* The index of the first item for which `is_before`, an expression in `item`, is false. */
#define vector_partition_point(item, vector, is_before)                                            \
	({                                                                                         \
		size_t low_ = 0, high_ = (vector)->count;                                          \
		while (low_ < high_) {                                                             \
			size_t middle_ = (low_ + high_) / 2;                                       \
			__typeof__((vector)->at) item = &(vector)->at[middle_];                    \
			if (is_before)                                                             \
				low_ = middle_ + 1;                                                \
			else                                                                       \
				high_ = middle_;                                                   \
		}                                                                                  \
		low_;                                                                              \
	})

#define vector_free(vector)                                                                        \
	do {                                                                                       \
		free((vector)->at);                                                                \
		memset(vector, 0, sizeof(*(vector)));                                              \
	} while (0)

/* Frees the strings too. */
static inline void string_vector_free(string_vector *strings)
{
	vector_each(string, strings)
		free(*string);
	vector_free(strings);
}

static inline int compare_u32(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static inline int compare_u64(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
