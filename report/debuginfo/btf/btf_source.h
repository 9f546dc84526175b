/*
 * btf_source: debug_info's answers, from BTF. debug_info.h describes the functions.
 * BTF has types and names but no addresses, so the binary's symbols say where things are.
 */
#pragma once

#include "report/debuginfo/debug_info.h"

struct btf_source;

/* NULL if neither the binary nor its debug file has a readable .BTF section. */
struct btf_source *btf_source_open(struct binary *binary, uint32_t origin);
struct btf_source *btf_source_open_raw(struct binary *binary, uint32_t origin, const char *path,
				       const char *base_path);
void btf_source_destroy(struct btf_source *source);
/* Must be held for all that follows. */
pthread_mutex_t *btf_source_lock(struct btf_source *source);
void btf_source_index(struct btf_source *source);

bool btf_source_function_entry(struct btf_source *source, uint64_t address, uint64_t *entry);
void btf_source_read_function(struct btf_source *source, uint64_t address,
			      struct function_info *function);
const struct prototype *btf_source_prototype_at(struct btf_source *source, uint64_t entry);
const struct prototype *btf_source_prototype_named(struct btf_source *source, const char *symbol);

struct static_variable btf_source_global_at(struct btf_source *source, uint64_t address);
struct static_variable btf_source_thread_local_at(struct btf_source *source, uint64_t offset);
struct static_variable btf_source_per_cpu_at(struct btf_source *source, uint64_t address);
struct type *btf_source_global_named(struct btf_source *source, const char *symbol);

void btf_source_list_names(struct btf_source *source, const struct name_query *query);
