/* callers: asks a function's recorded caller what an access through an argument went to. */
#pragma once

#include "report/binaries/code_source.h"

enum {
	LARGE_CALLER = 16384 /* bytes */
};

struct caller_cache;

struct caller_cache *caller_cache_create(struct binary_set *binaries, struct string_table *strings);
void caller_cache_destroy(struct caller_cache *cache);
/* `own` is what the function itself knows. It is returned, unless the caller knows more. */
struct recovered_access caller_cache_improve(struct caller_cache *cache, struct code_address at,
					     const struct call_query *query,
					     struct recovered_access own);
/* Spares it the analysis of that function. `analysis` must have solved calls. */
void caller_cache_take(struct caller_cache *cache, struct code_address entry,
		       struct analysis *analysis);
/* Between these two, answers are not to be used: callers are only noted, to be analysed on all
 * cores. */
void caller_cache_defer(struct caller_cache *cache);
void caller_cache_catch_up(struct caller_cache *cache);
