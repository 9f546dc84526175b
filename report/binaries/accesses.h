/* accesses: runs type recovery once for each function, and keeps its answer for each instruction.
 */
#pragma once

#include "report/binaries/binary_set.h"
#include "report/recovery/recovery.h"

struct access_cache;
struct caller_cache;

struct access_cache *access_cache_create(struct binary_set *binaries, struct string_table *strings);
void access_cache_destroy(struct access_cache *cache);
/* Once any instruction is expected, answers are worked out for those alone. */
void access_cache_expect(struct access_cache *cache, uint32_t binary, uint64_t address);
/* A call that some sample was to return to. */
void access_cache_expect_call(struct access_cache *cache, uint32_t binary, uint64_t address);
/* Takes back all expectations. */
void access_cache_expect_any(struct access_cache *cache);
/* Works out on all cores what is expected in the `wanted` binaries, which were read ahead. */
void access_cache_work_ahead(struct access_cache *cache, const bool *wanted,
			     struct caller_cache *callers);
struct recovered_access access_cache_find(struct access_cache *cache, uint32_t binary,
					  uint64_t address, enum access access);
/* Appends printable lines. Fast only if a function's accesses are asked about together. */
void access_cache_explain(struct access_cache *cache, uint32_t binary, uint64_t address,
			  string_vector *lines);
