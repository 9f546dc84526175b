/*
 * key_table: a hash table whose entries lie in one array, in the order that they were added, so an
 * entry's index is a dense 32-bit id. An entry is a struct whose first member is `key`. Keys are
 * compared as bytes: they must have no padding, and a size that is a multiple of four.
 * A zeroed table is empty. Adding moves the entries. Not thread-safe.
 */
#pragma once

#include "common/base/vector.h"

struct key_index {
	struct key_slot {
		uint32_t hash;
		uint32_t id_plus_one;
	} * slots;
	uint32_t mask;
};

/* Begins like a vector, so vector_each() and `at` work on it. */
#define KEY_TABLE(type)                                                                            \
	struct {                                                                                   \
		type *at;                                                                          \
		size_t count;                                                                      \
		size_t capacity;                                                                   \
		struct key_index index;                                                            \
	}

/* A table of keys alone. */
#define KEY_SET(type) KEY_TABLE(struct { type key; })

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15U;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t key_hash(const void *key, size_t size)
{
	uint64_t hash = 0x243f6a8885a308d3U;

	for (size_t at = 0; at < size; at += 8) {
		uint64_t word = 0;

		memcpy(&word, (const char *)key + at, size - at < 8 ? 4 : 8);
		hash = hash_mix(hash, word);
	}
	return hash;
}

/* Makes room for one more than `count` entries. */
void key_index_grow(struct key_index *index, size_t count);

static inline void key_index_reserve(struct key_index *index, size_t count)
{
	if (2 * count >= index->mask)
		key_index_grow(index, count);
}

/* The slot that holds `key`, or the empty one where it belongs. */
static ALWAYS_INLINE struct key_slot *key_index_probe(const struct key_index *index,
						      const void *entries, size_t entry_size,
						      const void *key, size_t key_size,
						      uint32_t hash)
{
	for (uint32_t at = hash;; at++) {
		struct key_slot *slot = &index->slots[at & index->mask];

		if (!slot->id_plus_one)
			return slot;
		if (slot->hash == hash &&
		    !memcmp((const char *)entries + (slot->id_plus_one - 1) * entry_size, key,
			    key_size))
			return slot;
	}
}

#define KEY_TABLE_PROBE_(table, wanted, hash)                                                      \
	key_index_probe(&(table)->index, (table)->at, sizeof(*(table)->at), wanted,                \
			sizeof(*(wanted)), hash)

/* The entry with that key, or NULL. */
#define key_table_find(table, ...)                                                                 \
	({                                                                                         \
		__typeof__((table)->at->key) sought_ = __VA_ARGS__;                                \
		uint32_t found_ = 0;                                                               \
		if ((table)->count)                                                                \
			found_ = KEY_TABLE_PROBE_(table, &sought_,                                 \
						  key_hash(&sought_, sizeof(sought_)))             \
					 ->id_plus_one;                                            \
		found_ ? &(table)->at[found_ - 1] : NULL;                                          \
	})

/* The entry with that key. A new one is zero but for its key, and sets `*added`. */
#define key_table_add(table, added, ...)                                                           \
	({                                                                                         \
		__typeof__((table)->at->key) key_ = __VA_ARGS__;                                   \
		uint32_t hash_ = key_hash(&key_, sizeof(key_));                                    \
		key_index_reserve(&(table)->index, (table)->count);                                \
		vector_reserve(table, (table)->count + 1);                                         \
		struct key_slot *slot_ = KEY_TABLE_PROBE_(table, &key_, hash_);                    \
		*(added) = !slot_->id_plus_one;                                                    \
		if (!slot_->id_plus_one) {                                                         \
			memset(&(table)->at[(table)->count], 0, sizeof(*(table)->at));             \
			(table)->at[(table)->count++].key = key_;                                  \
			*slot_ = (struct key_slot){ hash_, (table)->count };                       \
		}                                                                                  \
		&(table)->at[slot_->id_plus_one - 1];                                              \
	})

/* key_table_add() for callers that can tell a new entry by its zeros. */
#define key_table_get(table, ...)                                                                  \
	({                                                                                         \
		bool ignored_;                                                                     \
		key_table_add(table, &ignored_, __VA_ARGS__);                                      \
	})

/* The id of the entry with that key, which is added if need be. */
#define key_table_intern(table, ...)                                                               \
	({                                                                                         \
		__typeof__((table)->at) interned_ = key_table_get(table, __VA_ARGS__);             \
		(uint32_t)(interned_ - (table)->at);                                               \
	})

/* Drops the entries for which `keep`, an expression in `item`, is false. Changes the ids. */
#define key_table_retain(item, table, keep)                                                        \
	do {                                                                                       \
		__typeof__(*(table)) all_ = *(table);                                              \
		memset(table, 0, sizeof(all_));                                                    \
		vector_each(item, &all_)                                                           \
			if (keep)                                                                  \
				*key_table_get(table, item->key) = *item;                          \
		key_table_free(&all_);                                                             \
	} while (0)

/* Makes room for that many entries. */
#define key_table_reserve(table, entries)                                                          \
	do {                                                                                       \
		key_index_reserve(&(table)->index, entries);                                       \
		vector_reserve(table, entries);                                                    \
	} while (0)

/* Empties the table but keeps its memory. */
#define key_table_clear(table)                                                                     \
	do {                                                                                       \
		if ((table)->count)                                                                \
			memset((table)->index.slots, 0,                                            \
			       ((size_t)(table)->index.mask + 1) * sizeof(struct key_slot));       \
		(table)->count = 0;                                                                \
	} while (0)

#define key_table_free(table)                                                                      \
	do {                                                                                       \
		free((table)->index.slots);                                                        \
		vector_free(table);                                                                \
	} while (0)
